// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The TCP sockets of the connection manager, and the work that serves them. */
#include <linux/tcp.h>
#include <net/ip.h>
#include <net/sock.h>
#include <net/tcp_states.h>

#include "iwarp.h"

/* Sockets served before other work gets the worker. */
#define TERN_SOCKET_BUDGET 64

/* Have the socket's owner called soon. Any context. */
void tern_socket_poke(struct tern_socket *socket)
{
	struct tern_iwarp *iwarp = socket->iwarp;

	guard(spinlock_irqsave)(&iwarp->ready_lock);
	if (list_empty(&socket->ready))
		list_add_tail(&socket->ready, &iwarp->ready);
	queue_work(iwarp->dev->wq, &iwarp->work);
}

static struct tern_socket *tern_next_ready(struct tern_iwarp *iwarp)
{
	struct tern_socket *socket;

	guard(spinlock_irqsave)(&iwarp->ready_lock);
	socket = list_first_entry_or_null(&iwarp->ready, struct tern_socket,
					  ready);
	if (socket)
		list_del_init(&socket->ready);
	return socket;
}

void tern_socket_work(struct work_struct *work)
{
	struct tern_iwarp *iwarp = container_of(work, struct tern_iwarp, work);

	for (int i = 0; i < TERN_SOCKET_BUDGET; i++) {
		struct tern_socket *socket;

		/* Closing takes the mutex too, so the socket stays. */
		guard(mutex)(&iwarp->lock);
		socket = tern_next_ready(iwarp);
		if (!socket)
			return;
		socket->advance(socket);
	}
	queue_work(iwarp->dev->wq, work);
}

static int tern_socket_woken(wait_queue_entry_t *wait, unsigned int mode,
			     int flags, void *key)
{
	tern_socket_poke(container_of(wait, struct tern_socket, wait));
	return 0;
}

static void tern_socket_expired(struct timer_list *timer)
{
	tern_socket_poke(container_of(timer, struct tern_socket, timer));
}

void tern_socket_init(struct tern_socket *socket, struct tern_iwarp *iwarp,
		      void (*advance)(struct tern_socket *socket))
{
	socket->iwarp = iwarp;
	socket->advance = advance;
	INIT_LIST_HEAD(&socket->ready);
	init_waitqueue_func_entry(&socket->wait, tern_socket_woken);
	timer_setup(&socket->timer, tern_socket_expired, 0);
}

/* Unlike replaced callbacks, a waiter is not inherited by accepted sockets. */
static void tern_socket_adopt(struct tern_socket *socket, struct socket *sock)
{
	socket->sock = sock;
	add_wait_queue(&sock->wq.wait, &socket->wait);
	tern_socket_poke(socket);
}

/* Afterwards the owner is not called again, and may be freed. */
void tern_socket_close(struct tern_socket *socket)
{
	lockdep_assert_held(&socket->iwarp->lock);
	if (socket->sock) {
		remove_wait_queue(&socket->sock->wq.wait, &socket->wait);
		sock_release(socket->sock);
	}
	timer_shutdown_sync(&socket->timer);
	scoped_guard(spinlock_irqsave, &socket->iwarp->ready_lock)
		list_del(&socket->ready);
}

static struct socket *tern_bound_socket(struct sockaddr_in local, int ifindex)
{
	struct socket *sock;
	int err;

	err = sock_create_kern(&init_net, AF_INET, SOCK_STREAM, IPPROTO_TCP,
			       &sock);
	if (err)
		return ERR_PTR(err);
	sock_set_reuseaddr(sock->sk);
	if (ifindex)
		err = sock_bindtoindex(sock->sk, ifindex, true);
	if (!err)
		err = kernel_bind(sock, (struct sockaddr_unsized *)&local,
				  sizeof(local));
	if (err) {
		sock_release(sock);
		return ERR_PTR(err);
	}
	return sock;
}

int tern_socket_listen(struct tern_socket *socket,
		       const struct sockaddr_in *local)
{
	/* rdma_cm puts a wildcard listener on every adapter. */
	int ifindex = local->sin_addr.s_addr ?
			      0 :
			      socket->iwarp->dev->netdev->ifindex;
	struct socket *sock = tern_bound_socket(*local, ifindex);
	int err;

	if (IS_ERR(sock))
		return PTR_ERR(sock);
	err = kernel_listen(sock, SOMAXCONN);
	if (err) {
		sock_release(sock);
		return err;
	}
	tern_socket_adopt(socket, sock);
	return 0;
}

int tern_socket_accept(struct tern_socket *socket, struct tern_socket *listener)
{
	struct socket *sock;
	int err = kernel_accept(listener->sock, &sock, O_NONBLOCK);

	if (!err)
		tern_socket_adopt(socket, sock);
	return err;
}

static int tern_connect_from(struct tern_socket *socket,
			     struct sockaddr_in local,
			     struct sockaddr_in remote, u8 tos)
{
	struct socket *sock = tern_bound_socket(local, 0);
	int err;

	if (IS_ERR(sock))
		return PTR_ERR(sock);
	ip_sock_set_tos(sock->sk, tos);
	err = kernel_connect(sock, (struct sockaddr_unsized *)&remote,
			     sizeof(remote), O_NONBLOCK);
	if (err && err != -EINPROGRESS) {
		sock_release(sock);
		return err;
	}
	tern_socket_adopt(socket, sock);
	return 0;
}

int tern_socket_connect(struct tern_socket *socket,
			const struct sockaddr_in *local,
			const struct sockaddr_in *remote, u8 tos)
{
	struct sockaddr_in any_port = *local;
	int err = tern_connect_from(socket, *local, *remote, tos);

	if (err != -EADDRINUSE && err != -EADDRNOTAVAIL)
		return err;
	/* rdma_cm chose the port without asking TCP, which may be using it. */
	any_port.sin_port = 0;
	return tern_connect_from(socket, any_port, *remote, tos);
}

/* A timeout of 0 is none. */
void tern_socket_set_timeout(struct tern_socket *socket, unsigned long timeout)
{
	socket->deadline = jiffies + timeout;
	if (timeout)
		mod_timer(&socket->timer, socket->deadline);
	else
		timer_delete(&socket->timer);
}

bool tern_socket_timed_out(const struct tern_socket *socket)
{
	return time_after_eq(jiffies, socket->deadline);
}

/* Returns 0 if connected, -EAGAIN if not yet, or why not any more. */
int tern_socket_status(struct tern_socket *socket)
{
	struct sock *sk = socket->sock->sk;

	switch (inet_sk_state_load(sk)) {
	case TCP_ESTABLISHED:
		return 0;
	case TCP_SYN_SENT:
	case TCP_SYN_RECV:
		return -EAGAIN;
	default:
		return sock_error(sk) ?: -ECONNRESET;
	}
}

/* The one frame that a socket sends always fits its buffer. */
int tern_socket_send(struct tern_socket *socket, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame)
{
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL };
	struct tern_mpa_bytes bytes;
	struct kvec data = { &bytes, tern_mpa_size(frame) };
	int sent;

	tern_mpa_encode(&bytes, kind, frame);
	sent = kernel_sendmsg(socket->sock, &msg, &data, 1, data.iov_len);
	if (sent == data.iov_len)
		return 0;
	return sent < 0 && sent != -EAGAIN ? sent : -ENOBUFS;
}

/* Returns as tern_mpa_parse() does, or an error of the socket. */
int tern_socket_receive(struct tern_socket *socket,
			struct tern_mpa_input *input, enum tern_mpa_kind kind,
			struct tern_mpa_frame *frame)
{
	int err = -EAGAIN;

	/* The parser fails before the room runs out. */
	while (err == -EAGAIN) {
		struct kvec room = { (void *)input + input->received,
				     TERN_MPA_INPUT_ROOM - input->received };
		struct msghdr msg = {};
		int got = kernel_recvmsg(socket->sock, &msg, &room, 1,
					 room.iov_len, MSG_DONTWAIT);

		if (got < 0)
			return got;
		if (!got)
			return input->received ? -EPROTO : -ECONNRESET;
		input->received += got;
		err = tern_mpa_parse(input, kind, frame);
	}
	return err;
}

/* Fill in all but the cookie: the stream as far as the host has used it. */
void tern_socket_describe(struct tern_socket *socket,
			  struct tern_connection *tcp)
{
	struct sock *sk = socket->sock->sk;

	tcp->local_addr = inet_sk(sk)->inet_saddr;
	tcp->local_port = inet_sk(sk)->inet_sport;
	tcp->remote_addr = inet_sk(sk)->inet_daddr;
	tcp->remote_port = inet_sk(sk)->inet_dport;
	tcp->send_seq = cpu_to_le32(READ_ONCE(tcp_sk(sk)->write_seq));
	tcp->recv_seq = cpu_to_le32(READ_ONCE(tcp_sk(sk)->copied_seq));
}
