// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <errno.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/kernel_tcp.h"

/*
 * An adapter's sockets and interrupts must always find this many descriptors
 * free.
 */
#define FILES_PER_ADAPTER 64
#define SILENCE_SECONDS 30
#define KEEPALIVE_SECONDS 10
#define MAX_MSS 32767
/* What a socket has in flight must fit the relay's buffer. */
#define SEND_BUFFER (96 << 10)
#define LAST_SEGMENT_TIME (100 * NSEC_PER_MSEC)
#define DISCARDED_PER_TURN (1 << 30)

/**
 * struct bytes - Bytes that wait outside the socket.
 * @data: The memory that holds them.
 * @start: The offset of the first.
 * @end: The offset after the last.
 */
struct bytes {
	u8 *data;
	size_t start, end;
};

/**
 * struct tcp_stream - One TCP connection.
 * @tcp: The TCP that it belongs to.
 * @route: The connection as the network sees it.
 * @watch: Its socket. The descriptor is -1 if there is none.
 * @owner: The task to queue when there is news.
 * @timer: Limits its life once the owner has gone.
 * @unread: The bytes that had arrived before the hand-over.
 * @unsent: The bytes that the socket has had no room for.
 * @finished: The peer had closed its side before the hand-over.
 * @readable: The socket may have bytes to read.
 * @listed: The relay knows @route.
 */
struct tcp_stream {
	struct kernel_tcp *tcp;
	struct route route;
	struct watch watch;
	struct task *owner;
	struct timer timer;
	struct bytes unread, unsent;
	bool finished;
	bool readable;
	bool listed;
};

static bool append(struct bytes *bytes, const u8 *data, size_t size)
{
	u8 *grown = size ? realloc(bytes->data, bytes->end + size) : NULL;

	if (!grown)
		return !size;
	memcpy(grown + bytes->end, data, size);
	bytes->data = grown;
	bytes->end += size;
	return true;
}

static void consume(struct bytes *bytes, size_t size)
{
	bytes->start += size;
	if (bytes->start < bytes->end)
		return;
	free(bytes->data);
	*bytes = (struct bytes){};
}

static bool set(int fd, int level, int option, int value)
{
	return !setsockopt(fd, level, option, &value, sizeof(value));
}

static struct sched *sched_of(const struct tcp_stream *stream)
{
	return stream->tcp->loop->sched;
}

/* The end. Only a timer frees a stream, because the loop may hold its watch. */

static void close_socket(struct tcp_stream *stream)
{
	const struct linger abortive = { 1, 0 };

	if (stream->watch.fd >= 0) {
		setsockopt(stream->watch.fd, SOL_SOCKET, SO_LINGER, &abortive,
			   sizeof(abortive));
		close(stream->watch.fd);
	}
	stream->watch.fd = -1;
	timer_start(sched_of(stream), &stream->timer, LAST_SEGMENT_TIME);
}

static void unlist(struct tcp_stream *stream)
{
	if (stream->listed)
		relay_remove(&stream->tcp->relay, &stream->route);
	stream->listed = false;
}

static void give_way(struct tcp_stream *stream)
{
	unlist(stream);
	close_socket(stream);
}

static void expire(struct timer *timer)
{
	struct tcp_stream *stream =
		container_of(timer, struct tcp_stream, timer);

	if (stream->watch.fd >= 0) {
		close_socket(stream);
		return;
	}
	unlist(stream);
	stream->tcp->counts[stream->route.ends.port->number]--;
	free(stream->unread.data);
	free(stream->unsent.data);
	free(stream);
}

/* A broken socket takes everything. Reading it tells the owner. */
static size_t send_some(struct tcp_stream *stream, const u8 *bytes, size_t size)
{
	ssize_t sent =
		send(stream->watch.fd, bytes, size, MSG_EOR | MSG_NOSIGNAL);

	if (sent < 0)
		return errno == EAGAIN ? 0 : size;
	return sent;
}

static void stream_write(struct tcp_stream *stream, const u8 *bytes,
			 size_t size)
{
	size_t sent = stream->unsent.end ? 0 : send_some(stream, bytes, size);

	if (!append(&stream->unsent, bytes + sent, size - sent))
		shutdown(stream->watch.fd, SHUT_RDWR);
}

static bool stream_has_room(struct tcp_stream *stream)
{
	return !stream->unsent.end;
}

static bool stream_is_acknowledged(struct tcp_stream *stream)
{
	int queued;

	return stream_has_room(stream) &&
	       !ioctl(stream->watch.fd, SIOCOUTQ, &queued) && !queued;
}

static ssize_t stream_read(struct tcp_stream *stream, u8 *bytes, size_t size)
{
	struct bytes *unread = &stream->unread;
	ssize_t length;

	if (unread->end) {
		size = MIN(size, unread->end - unread->start);
		memcpy(bytes, unread->data + unread->start, size);
		consume(unread, size);
		return size;
	}
	if (stream->finished)
		return -1;
	if (!stream->readable)
		return 0;
	length = recv(stream->watch.fd, bytes, size, 0);
	stream->readable = length >= 0 || errno != EAGAIN;
	if (length > 0)
		return length;
	return stream->readable ? -1 : 0;
}

static void wind_down(struct tcp_stream *stream)
{
	int fd = stream->watch.fd;
	struct tcp_info info;

	if (stream_has_room(stream))
		shutdown(fd, SHUT_WR);
	recv(fd, NULL, DISCARDED_PER_TURN, MSG_TRUNC);
	if (getsockopt(fd, SOL_TCP, TCP_INFO, &info,
		       &(socklen_t){ sizeof(info) }) ||
	    info.tcpi_state == TCP_CLOSE)
		close_socket(stream);
}

static void stream_close(struct tcp_stream *stream)
{
	stream->owner = NULL;
	timer_start(sched_of(stream), &stream->timer,
		    SILENCE_SECONDS * NSEC_PER_SEC);
	wind_down(stream);
}

static void socket_ready(struct watch *watch, u32 events)
{
	struct tcp_stream *stream =
		container_of(watch, struct tcp_stream, watch);
	struct bytes *unsent = &stream->unsent;

	if (watch->fd < 0)
		return;
	if (unsent->end)
		consume(unsent, send_some(stream, unsent->data + unsent->start,
					  unsent->end - unsent->start));
	stream->readable |= !!(events & ~EPOLLOUT);
	if (stream->owner)
		task_queue(sched_of(stream), stream->owner);
	else
		wind_down(stream);
}

static bool set_sequence(int fd, int queue, __le32 sequence)
{
	return set(fd, SOL_TCP, TCP_REPAIR_QUEUE, queue) &&
	       set(fd, SOL_TCP, TCP_QUEUE_SEQ, le32toh(sequence));
}

static bool set_negotiated(int fd, const struct tern_cmd_stream *connection)
{
	u32 flags = le32toh(connection->flags);
	const struct tcp_repair_opt options[] = {
		{ TCPOPT_WINDOW,
		  connection->recv_scale << 16 | connection->send_scale },
		{ flags & TERN_STREAM_SACK ? TCPOPT_SACK_PERMITTED :
					     TCPOPT_NOP },
		{ flags & TERN_STREAM_TIMESTAMPS ? TCPOPT_TIMESTAMP :
						   TCPOPT_NOP },
	};
	const struct tcp_repair_window window = {
		.snd_wl1 = le32toh(connection->recv_seq) - 1,
		.snd_wnd = le32toh(connection->send_window),
		.max_window = le32toh(connection->send_window),
		.rcv_wnd = le32toh(connection->recv_window),
		.rcv_wup = le32toh(connection->recv_seq),
	};
	/* Its lowest bit would choose a clock of microseconds. */
	u32 timestamp = (le32toh(connection->timestamp) | 1) + 1;

	return !setsockopt(fd, SOL_TCP, TCP_REPAIR_OPTIONS, options,
			   sizeof(options)) &&
	       !setsockopt(fd, SOL_TCP, TCP_REPAIR_WINDOW, &window,
			   sizeof(window)) &&
	       set(fd, SOL_TCP, TCP_TIMESTAMP, timestamp);
}

static bool resume(int fd, const struct sockaddr_in *local,
		   const struct tern_cmd_stream *connection)
{
	return set(fd, SOL_TCP, TCP_REPAIR, TCP_REPAIR_ON) &&
	       set(fd, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER) &&
	       set(fd, SOL_TCP, TCP_MAXSEG,
		   MIN(le16toh(connection->mss), MAX_MSS)) &&
	       set_sequence(fd, TCP_SEND_QUEUE, connection->send_seq) &&
	       set_sequence(fd, TCP_RECV_QUEUE, connection->recv_seq) &&
	       !bind(fd, (const struct sockaddr *)local, sizeof(*local)) &&
	       !connect(fd, (const struct sockaddr *)&relay_peer,
			sizeof(relay_peer)) &&
	       set_negotiated(fd, connection) &&
	       set(fd, SOL_TCP, TCP_NODELAY, 1) &&
	       set(fd, SOL_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS) &&
	       set(fd, SOL_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS / 4) &&
	       set(fd, SOL_SOCKET, SO_KEEPALIVE, 1) &&
	       set(fd, SOL_TCP, TCP_USER_TIMEOUT, SILENCE_SECONDS * 1000) &&
	       set(fd, SOL_TCP, TCP_REPAIR, TCP_REPAIR_OFF_NO_WP);
}

static struct tcp_stream *to_stream(struct route *route)
{
	return route ? container_of(route, struct tcp_stream, route) : NULL;
}

static unsigned int streams_allowed(const struct network *network)
{
	struct rlimit files;
	rlim_t share;

	getrlimit(RLIMIT_NOFILE, &files);
	share = files.rlim_cur / network->port_limit;
	return MIN(share - MIN(share, FILES_PER_ADAPTER), MAX_STREAMS);
}

static struct tcp_stream *stream_open(struct tcp *ops, struct port *port,
				      const struct tern_cmd_stream *connection,
				      const u8 *bytes, struct task *owner)
{
	struct kernel_tcp *tcp = container_of(ops, struct kernel_tcp, ops);
	size_t unsent = le16toh(connection->unsent);
	struct tcp_stream *stream, *old;
	struct route route;

	route_init(&route, port, connection);
	old = to_stream(relay_find(&tcp->relay, &route));
	if ((old && old->owner) ||
	    tcp->counts[port->number] >= streams_allowed(port->network))
		return NULL;
	if (old)
		give_way(old);
	stream = malloc(sizeof(*stream));
	if (!stream)
		return NULL;
	*stream = (struct tcp_stream){
		.tcp = tcp,
		.route = route,
		.watch = { socket(AF_INET,
				  SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
				  0),
			   socket_ready },
		.timer.expire = expire,
		.finished = le32toh(connection->flags) & TERN_STREAM_FINISHED,
	};
	tcp->counts[port->number]++;
	stream->listed = relay_add(&tcp->relay, &stream->route);
	if (!stream->listed ||
	    !append(&stream->unread, bytes + unsent,
		    le32toh(connection->unread)) ||
	    !resume(stream->watch.fd, &stream->route.inner, connection)) {
		give_way(stream);
		return NULL;
	}
	stream->owner = owner;
	loop_add(tcp->loop, &stream->watch, EPOLLIN | EPOLLOUT | EPOLLET);
	if (unsent)
		stream_write(stream, bytes, unsent);
	return stream;
}

static bool claims(struct tcp *ops, struct port *port, const u8 *frame,
		   size_t length, enum direction direction)
{
	struct relay *relay = &container_of(ops, struct kernel_tcp, ops)->relay;
	struct ip_packet packet;
	struct tcp_stream *stream = to_stream(
		relay_route_of(relay, port, frame, length, direction, &packet));

	if (!stream)
		return false;
	/* The hosts know nothing of a stream that lingers, and reuse its ports. */
	if (!stream->owner &&
	    packet.payload[offsetof(struct tcphdr, th_flags)] & TH_SYN) {
		give_way(stream);
		return false;
	}
	if (direction == FROM_LINK)
		relay_inject(relay, &stream->route, &packet);
	return true;
}

const char *kernel_tcp_open(struct kernel_tcp *tcp, struct fabric *fabric,
			    struct loop *loop)
{
	const char *failure = relay_open(&tcp->relay, loop);

	if (failure)
		return failure;
	tcp->loop = loop;
	tcp->ops = (struct tcp){ stream_open,
				 stream_read,
				 stream_has_room,
				 stream_write,
				 stream_is_acknowledged,
				 stream_close,
				 claims };
	fabric->tcp = &tcp->ops;
	return NULL;
}
