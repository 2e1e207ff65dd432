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

/* Descriptors that came with a message. Take one by replacing it with -1. */
struct passed_fds {
	int fds[ENDPOINT_MAX_FDS];
	unsigned int count;
};

struct endpoint;

struct endpoint_ops {
	size_t header_size;
	/* The size of the whole message. */
	size_t (*message_size)(const u8 *header);
	/* Returning false drops the client. */
	bool (*receive)(struct endpoint *endpoint, const u8 *message,
			size_t size, struct passed_fds *fds);
	void (*disconnected)(struct endpoint *endpoint);
};

struct endpoint {
	const struct endpoint_ops *ops;
	struct loop *loop;
	struct sockaddr_un address;
	struct watch listener, client;
	struct task flush;
	struct passed_fds fds;
	size_t fds_end; /* they belong to the message that reaches this far */
	u8 *input, *output;
	size_t input_used;
	size_t output_start, output_end;
	struct backlog *backlog; /* if set, it follows the output */
	bool blocked;
};

/* Returns 0 or a negative errno. */
int endpoint_open(struct endpoint *endpoint, const struct endpoint_ops *ops,
		  struct loop *loop, const char *path);
void endpoint_close(struct endpoint *endpoint);
/* Room for @size bytes of output, or NULL if nobody is reading. */
u8 *endpoint_reserve(struct endpoint *endpoint, size_t size);
/* These two serve protocols in which each message follows its length, a be32. */
size_t endpoint_prefixed_size(const u8 *bytes);
bool endpoint_send_prefixed(void *endpoint, const u8 *bytes, size_t length);

#endif
