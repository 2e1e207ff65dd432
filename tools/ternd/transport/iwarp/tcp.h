/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the iWARP path needs of a TCP. Tests bring their own. */
#ifndef TERND_TRANSPORT_IWARP_TCP_H
#define TERND_TRANSPORT_IWARP_TCP_H

#include <sys/types.h>

#include <tern/cmd.h>

#include "net/port.h"

struct tcp_stream;

/* No operation waits. The owner's task is queued when a stream has news. */
struct tcp {
	/* @bytes are those that @connection counts. NULL if it cannot be done. */
	struct tcp_stream *(*open)(struct tcp *tcp, struct port *port,
				   const struct tern_cmd_stream *connection,
				   const u8 *bytes, struct task *owner);
	/* Returns 0 if nothing has come, and less once nothing more will. */
	ssize_t (*read)(struct tcp_stream *stream, u8 *bytes, size_t size);
	/* Without room, only one last write may follow. */
	bool (*has_room)(struct tcp_stream *stream);
	/* It takes all, and starts a segment with it. */
	void (*write)(struct tcp_stream *stream, const u8 *bytes, size_t size);
	bool (*is_acknowledged)(struct tcp_stream *stream);
	/* What has been written is still delivered. */
	void (*close)(struct tcp_stream *stream);
	/*
	 * Whether a frame belongs to a stream, and so must not pass between the
	 * link and the netdev. One from the link is taken in.
	 */
	bool (*claims)(struct tcp *tcp, struct port *port, const u8 *frame,
		       size_t length, enum direction direction);
};

#endif
