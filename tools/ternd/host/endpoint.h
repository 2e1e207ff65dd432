/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A Unix socket that serves one client at a time, and never blocks. */
#ifndef TERND_HOST_ENDPOINT_H
#define TERND_HOST_ENDPOINT_H

#include <sys/un.h>

#include "host/loop.h"
#include "net/backlog.h"

#define ENDPOINT_MAX_FDS 16
#define ENDPOINT_INPUT_SIZE (256U << 10)
#define ENDPOINT_OUTPUT_SIZE (4U << 20)

/**
 * struct passed_fds - The descriptors that came with a message.
 * @fds: The descriptors. A receiver takes one by replacing it with -1.
 * @count: Their number.
 */
struct passed_fds {
	int fds[ENDPOINT_MAX_FDS];
	unsigned int count;
};

struct endpoint;

/**
 * struct endpoint_ops - The protocol of a socket.
 * @header_size: The bytes that @message_size needs.
 * @message_size: Returns the size of the whole message.
 * @receive: Takes a whole message. If it returns false, the client is dropped.
 * @disconnected: Is called when the client has gone.
 */
struct endpoint_ops {
	size_t header_size;
	size_t (*message_size)(const u8 *header);
	bool (*receive)(struct endpoint *endpoint, const u8 *message,
			size_t size, struct passed_fds *fds);
	void (*disconnected)(struct endpoint *endpoint);
};

/**
 * struct endpoint - A socket, and its one client.
 * @ops: Its protocol.
 * @loop: The loop that watches it.
 * @address: Its path.
 * @listener: The listening socket.
 * @client: The client's socket.
 * @flush: Sends @output.
 * @fds: The descriptors that have arrived.
 * @fds_end: They belong to the message that reaches this far into @input.
 * @input: The bytes that have arrived.
 * @output: The bytes that have yet to be sent.
 * @input_used: The length of @input.
 * @output_start: The first byte of @output that has not been sent.
 * @output_end: The end of @output.
 * @backlog: If it is set, it follows the level of @output.
 * @blocked: The client's socket has no room.
 */
struct endpoint {
	const struct endpoint_ops *ops;
	struct loop *loop;
	struct sockaddr_un address;
	struct watch listener, client;
	struct task flush;
	struct passed_fds fds;
	size_t fds_end;
	u8 *input, *output;
	size_t input_used;
	size_t output_start, output_end;
	struct backlog *backlog;
	bool blocked;
};

/* Return 0 or a negative errno. */
int endpoint_open(struct endpoint *endpoint, const struct endpoint_ops *ops,
		  struct loop *loop, const char *path);
void endpoint_close(struct endpoint *endpoint);
/* Return room for @size bytes of output, or NULL if nobody is reading. */
u8 *endpoint_reserve(struct endpoint *endpoint, size_t size);
/* These two serve protocols in which each message follows its length, a be32. */
size_t endpoint_prefixed_size(const u8 *bytes);
bool endpoint_send_prefixed(void *endpoint, const u8 *bytes, size_t length);

#endif
