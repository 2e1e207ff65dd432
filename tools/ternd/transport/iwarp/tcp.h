/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the iWARP path needs of a TCP. Tests bring their own. */
#ifndef TERND_TRANSPORT_IWARP_TCP_H
#define TERND_TRANSPORT_IWARP_TCP_H

#include <sys/types.h>

#include <tern/cmd.h>

#include "net/port.h"

struct tcp_stream;

/**
 * struct tcp - The operations of a TCP. None of them waits.
 * @open: Continues a connection, whose unsent and unread bytes are given. It
 *        returns NULL on failure. The owner's task is queued whenever the
 *        stream has news.
 * @read: Returns the bytes read, 0 if none have come, or -1 once no more will.
 * @has_room: Returns false if only one last write may follow.
 * @write: Takes all the bytes, and starts a segment with them.
 * @is_acknowledged: Returns whether the peer has acknowledged all that was
 *                   written.
 * @close: Ends the stream. What has been written is still delivered.
 * @claims: Returns whether a frame belongs to a stream, and so must not pass
 *          between the link and the netdev. It takes in such a frame from the
 *          link.
 */
struct tcp {
	struct tcp_stream *(*open)(struct tcp *tcp, struct port *port,
				   const struct tern_cmd_stream *connection,
				   const u8 *bytes, struct task *owner);
	ssize_t (*read)(struct tcp_stream *stream, u8 *bytes, size_t size);
	bool (*has_room)(struct tcp_stream *stream);
	void (*write)(struct tcp_stream *stream, const u8 *bytes, size_t size);
	bool (*is_acknowledged)(struct tcp_stream *stream);
	void (*close)(struct tcp_stream *stream);
	bool (*claims)(struct tcp *tcp, struct port *port, const u8 *frame,
		       size_t length, enum direction direction);
};

#endif
