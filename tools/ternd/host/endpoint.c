// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/endpoint.h"

static void close_fds(struct passed_fds *fds)
{
	for (unsigned int i = 0; i < fds->count; i++)
		if (fds->fds[i] >= 0)
			close(fds->fds[i]);
	fds->count = 0;
}

static void consume_output(struct endpoint *endpoint, size_t size)
{
	endpoint->output_start += size;
	if (endpoint->output_start == endpoint->output_end) {
		endpoint->output_start = 0;
		endpoint->output_end = 0;
	}
	if (endpoint->backlog)
		backlog_drain(endpoint->backlog, size);
}

static void drop_client(struct endpoint *endpoint)
{
	if (endpoint->client.fd < 0)
		return;
	close(endpoint->client.fd);
	close_fds(&endpoint->fds);
	endpoint->client.fd = -1;
	endpoint->input_used = 0;
	consume_output(endpoint, endpoint->output_end - endpoint->output_start);
	endpoint->blocked = false;
	task_cancel(&endpoint->flush);
	if (endpoint->ops->disconnected)
		endpoint->ops->disconnected(endpoint);
	loop_change(endpoint->loop, &endpoint->listener, EPOLLIN);
}

static void write_output(struct endpoint *endpoint)
{
	size_t length = endpoint->output_end - endpoint->output_start;
	ssize_t sent;

	task_cancel(&endpoint->flush);
	if (!length)
		return;
	sent = write(endpoint->client.fd,
		     endpoint->output + endpoint->output_start, length);
	if (sent < 0 && errno != EAGAIN) {
		drop_client(endpoint);
		return;
	}
	consume_output(endpoint, MAX(sent, 0));
	if (endpoint->blocked != !!endpoint->output_end) {
		endpoint->blocked = !endpoint->blocked;
		loop_change(endpoint->loop, &endpoint->client,
			    EPOLLIN | (endpoint->blocked ? EPOLLOUT : 0));
	}
}

static void flush(struct task *task)
{
	write_output(container_of(task, struct endpoint, flush));
}

u8 *endpoint_reserve(struct endpoint *endpoint, size_t size)
{
	size_t used = endpoint->output_end - endpoint->output_start;

	if (endpoint->client.fd < 0)
		return NULL;
	/* Only half a buffer's worth of writing pays for moving the rest. */
	if (endpoint->output_start >= ENDPOINT_OUTPUT_SIZE / 2) {
		memmove(endpoint->output,
			endpoint->output + endpoint->output_start, used);
		endpoint->output_start = 0;
		endpoint->output_end = used;
	}
	if (size > ENDPOINT_OUTPUT_SIZE - endpoint->output_end)
		return NULL;
	if (!endpoint->blocked)
		task_queue(endpoint->loop->sched, &endpoint->flush);
	if (endpoint->backlog)
		endpoint->backlog->queued += size;
	endpoint->output_end += size;
	return endpoint->output + endpoint->output_end - size;
}

/* The kernel ends a read after a message that carries descriptors. */
static bool take_fds(struct endpoint *endpoint, const struct msghdr *header)
{
	const struct cmsghdr *control = CMSG_FIRSTHDR(header);
	bool orderly = !endpoint->fds.count;

	if (!control)
		return true;
	close_fds(&endpoint->fds);
	endpoint->fds.count = (control->cmsg_len - CMSG_LEN(0)) / sizeof(int);
	memcpy(endpoint->fds.fds, CMSG_DATA(control),
	       endpoint->fds.count * sizeof(int));
	endpoint->fds_end = endpoint->input_used;
	return orderly && !(header->msg_flags & MSG_CTRUNC);
}

static bool deliver_messages(struct endpoint *endpoint)
{
	const struct endpoint_ops *ops = endpoint->ops;
	struct passed_fds none = {};
	size_t done = 0;

	while (endpoint->input_used - done >= ops->header_size) {
		const u8 *message = endpoint->input + done;
		size_t size = ops->message_size(message);
		struct passed_fds *fds;

		if (size < ops->header_size || size > ENDPOINT_INPUT_SIZE)
			return false;
		if (size > endpoint->input_used - done)
			break;
		done += size;
		fds = done >= endpoint->fds_end ? &endpoint->fds : &none;
		if (!ops->receive(endpoint, message, size, fds))
			return false;
		close_fds(fds);
	}
	endpoint->input_used -= done;
	endpoint->fds_end -= MIN(done, endpoint->fds_end);
	memmove(endpoint->input, endpoint->input + done, endpoint->input_used);
	return true;
}

static void read_input(struct endpoint *endpoint)
{
	union {
		struct cmsghdr align;
		char bytes[CMSG_SPACE(sizeof(endpoint->fds.fds))];
	} control;
	struct iovec room = { endpoint->input + endpoint->input_used,
			      ENDPOINT_INPUT_SIZE - endpoint->input_used };
	struct msghdr header = {
		.msg_iov = &room,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t length;

	length = recvmsg(endpoint->client.fd, &header, MSG_CMSG_CLOEXEC);
	if (length < 0 && errno == EAGAIN)
		return;
	if (length > 0) {
		endpoint->input_used += length;
		if (take_fds(endpoint, &header) && deliver_messages(endpoint))
			return;
		warnx("%s: dropping a client that broke the protocol",
		      endpoint->address.sun_path);
	}
	drop_client(endpoint);
}

static void client_ready(struct watch *watch, u32 events)
{
	struct endpoint *endpoint =
		container_of(watch, struct endpoint, client);

	if (events & ~EPOLLOUT)
		read_input(endpoint);
	write_output(endpoint);
}

/* The next client waits in the backlog until this one has gone. */
static void listener_ready(struct watch *watch, u32 events)
{
	struct endpoint *endpoint =
		container_of(watch, struct endpoint, listener);

	/* The loop may still have held an event of a closed endpoint. */
	if (!endpoint->ops)
		return;
	endpoint->client.fd =
		accept4(watch->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (endpoint->client.fd < 0) {
		if (errno != EAGAIN && errno != ECONNABORTED)
			err(EXIT_FAILURE, "%s", endpoint->address.sun_path);
		return;
	}
	loop_add(endpoint->loop, &endpoint->client, EPOLLIN);
	loop_change(endpoint->loop, watch, 0);
}

/* A socket that a killed ternd left behind refuses connections. */
static void remove_if_stale(const struct sockaddr_un *address)
{
	int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	struct stat file;

	if (probe < 0)
		return;
	if (!lstat(address->sun_path, &file) && S_ISSOCK(file.st_mode) &&
	    connect(probe, (const struct sockaddr *)address,
		    sizeof(*address)) &&
	    errno == ECONNREFUSED)
		unlink(address->sun_path);
	close(probe);
}

int endpoint_open(struct endpoint *endpoint, const struct endpoint_ops *ops,
		  struct loop *loop, const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd;

	if (!memccpy(address.sun_path, path, 0, sizeof(address.sun_path)))
		return -ENAMETOOLONG;
	remove_if_stale(&address);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -errno;
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(fd, SOMAXCONN)) {
		int error = -errno;

		close(fd);
		return error;
	}
	*endpoint = (struct endpoint){
		.ops = ops,
		.loop = loop,
		.address = address,
		.listener = { fd, listener_ready },
		.client = { -1, client_ready },
		.flush.run = flush,
		.input = malloc(ENDPOINT_INPUT_SIZE + ENDPOINT_OUTPUT_SIZE),
	};
	if (!endpoint->input)
		return -ENOMEM;
	endpoint->output = endpoint->input + ENDPOINT_INPUT_SIZE;
	loop_add(loop, &endpoint->listener, EPOLLIN);
	return 0;
}

void endpoint_close(struct endpoint *endpoint)
{
	if (!endpoint->ops)
		return;
	drop_client(endpoint);
	close(endpoint->listener.fd);
	unlink(endpoint->address.sun_path);
	free(endpoint->input);
	endpoint->ops = NULL;
}

size_t endpoint_prefixed_size(const u8 *bytes)
{
	__be32 length;

	memcpy(&length, bytes, sizeof(length));
	return sizeof(length) + be32toh(length);
}

bool endpoint_send_prefixed(void *endpoint, const u8 *bytes, size_t length)
{
	__be32 prefix = htobe32(length);
	u8 *output = endpoint_reserve(endpoint, sizeof(prefix) + length);

	if (output)
		memcpy(mempcpy(output, &prefix, sizeof(prefix)), bytes, length);
	return output;
}
