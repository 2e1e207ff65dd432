// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The TCP sockets of the connection manager, and the work that serves them. */
#include <linux/inet.h>
#include <linux/tcp.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/sock.h>
#include <net/tcp.h>
#include <rdma/ib_addr.h>

#include "iwarp.h"

/* Sockets served before other work gets the worker. */
#define TERN_SOCKET_BUDGET 64
#define TERN_PROBE_SECONDS 1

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

/* End the TCP socket, if there is one. @socket can then get another. */
void tern_socket_release(struct tern_socket *socket)
{
	if (!socket->sock)
		return;
	remove_wait_queue(&socket->sock->wq.wait, &socket->wait);
	sock_release(socket->sock);
	socket->sock = NULL;
}

/* Unlike replaced callbacks, a waiter is not inherited by accepted sockets. */
static void tern_socket_adopt(struct tern_socket *socket, struct socket *sock)
{
	socket->sock = sock;
	add_wait_queue(&sock->wq.wait, &socket->wait);
}

/* Afterwards the owner is not called again, and may be freed. */
void tern_socket_close(struct tern_socket *socket)
{
	lockdep_assert_held(&socket->iwarp->lock);
	tern_socket_release(socket);
	timer_shutdown_sync(&socket->timer);
	scoped_guard(spinlock_irqsave, &socket->iwarp->ready_lock)
		list_del(&socket->ready);
}

/* rdma_cm puts a wildcard listener on every adapter, so each keeps to its netdev. */
static struct socket *tern_bound_socket(struct tern_socket *socket,
					struct net *net,
					struct sockaddr_storage local,
					bool ipv6_only)
{
	struct net_device *netdev = socket->iwarp->dev->netdev;
	struct socket *sock;
	int err;

	err = sock_create_kern(net, local.ss_family, SOCK_STREAM, IPPROTO_TCP,
			       &sock);
	if (err)
		return ERR_PTR(err);
	/* TCP's timers outlive the consumer, and need the namespace. */
	sk_net_refcnt_upgrade(sock->sk);
	sock_set_reuseaddr(sock->sk);
	if (local.ss_family == AF_INET6 && ipv6_only)
		err = ip6_sock_set_v6only(sock->sk);
	if (!err && inet_addr_is_any(&local))
		err = sock_bindtoindex(sock->sk, netdev->ifindex, true);
	if (!err)
		err = kernel_bind(sock, (struct sockaddr_unsized *)&local,
				  rdma_addr_size_kss(&local));
	if (err) {
		sock_release(sock);
		return ERR_PTR(err);
	}
	return sock;
}

int tern_socket_listen(struct tern_socket *socket, struct net *net,
		       const struct sockaddr_storage *local, bool ipv6_only)
{
	struct socket *sock = tern_bound_socket(socket, net, *local, ipv6_only);
	int err;

	if (IS_ERR(sock))
		return PTR_ERR(sock);
	tern_socket_adopt(socket, sock);
	err = kernel_listen(sock, SOMAXCONN);
	if (err)
		tern_socket_release(socket);
	return err;
}

int tern_socket_accept(struct tern_socket *socket, struct tern_socket *listener)
{
	struct socket *sock;
	int err = kernel_accept(listener->sock, &sock, O_NONBLOCK);

	if (err)
		return err;
	tern_socket_adopt(socket, sock);
	/* Its request may have come already. */
	tern_socket_poke(socket);
	/* Asking is far cheaper than an accept that finds nobody. */
	if (inet_csk_listen_poll(listener->sock->sk))
		tern_socket_poke(listener);
	return 0;
}

static int tern_connect_from(struct tern_socket *socket, struct net *net,
			     struct sockaddr_storage local,
			     struct sockaddr_storage remote, u8 tos)
{
	struct socket *sock = tern_bound_socket(socket, net, local, false);
	int err;

	if (IS_ERR(sock))
		return PTR_ERR(sock);
	tern_socket_adopt(socket, sock);
	ip_sock_set_tos(sock->sk, tos);
	err = kernel_connect(sock, (struct sockaddr_unsized *)&remote,
			     rdma_addr_size_kss(&remote), O_NONBLOCK);
	if (!err || err == -EINPROGRESS)
		return 0;
	tern_socket_release(socket);
	return err;
}

/* This ends any earlier connection of @socket. */
int tern_socket_connect(struct tern_socket *socket, struct net *net,
			const struct sockaddr_storage *local,
			const struct sockaddr_storage *remote, u8 tos)
{
	struct sockaddr_storage any_port = *local;
	int err;

	tern_socket_release(socket);
	if (!tern_reaches_net(socket->iwarp, net))
		return -ENETUNREACH;
	err = tern_connect_from(socket, net, *local, *remote, tos);
	if (err != -EADDRINUSE && err != -EADDRNOTAVAIL)
		return err;
	/* rdma_cm chose the port without asking TCP, which may be using it. */
	static_assert(offsetof(struct sockaddr_in, sin_port) ==
		      offsetof(struct sockaddr_in6, sin6_port));
	((struct sockaddr_in *)&any_port)->sin_port = 0;
	return tern_connect_from(socket, net, any_port, *remote, tos);
}

/*
 * TCP never repeats a reset, so a side that only waits can miss that its peer
 * has hung up. Keep-alive probes draw the reset again. The owner's timeout, and
 * not their count, decides when a silent peer is given up.
 */
void tern_socket_probe_peer(struct tern_socket *socket, bool on)
{
	struct sock *sk = socket->sock->sk;

	if (on) {
		tcp_sock_set_keepidle(sk, TERN_PROBE_SECONDS);
		tcp_sock_set_keepintvl(sk, TERN_PROBE_SECONDS);
		tcp_sock_set_keepcnt(sk, MAX_TCP_KEEPCNT);
		sock_set_keepalive(sk);
	} else {
		lock_sock(sk);
		sock_reset_flag(sk, SOCK_KEEPOPEN);
		release_sock(sk);
	}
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

	while (err == -EAGAIN) {
		struct kvec room = { (void *)input + input->received,
				     tern_mpa_room(input, kind) };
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

/* Unlike the socket's names, these outlast its connection. */
void tern_socket_addresses(struct tern_socket *socket,
			   struct tern_addresses *addresses)
{
	struct sock *sk = socket->sock->sk;

	addresses->local_port = inet_sk(sk)->inet_sport;
	addresses->remote_port = inet_sk(sk)->inet_dport;
	ipv6_addr_set_v4mapped(inet_sk(sk)->inet_saddr, &addresses->local);
	ipv6_addr_set_v4mapped(inet_sk(sk)->inet_daddr, &addresses->remote);
#if IS_ENABLED(CONFIG_IPV6)
	if (sk->sk_family == AF_INET6) {
		addresses->local = sk->sk_v6_rcv_saddr;
		addresses->remote = sk->sk_v6_daddr;
	}
#endif
}
