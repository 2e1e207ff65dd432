// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The TCP sockets of the connection manager, and the work that serves them. */
#include <linux/inet.h>
#include <linux/tcp.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/sock.h>
#include <net/tcp.h>
#include <rdma/ib_addr.h>

#include "iwarp_socket.h"

#define TERN_KEEPALIVE_SECONDS 1

static void tern_socket_free(struct kref *refs)
{
	struct tern_socket *socket =
		container_of(refs, struct tern_socket, refs);

	mutex_destroy(&socket->lock);
	socket->ops->free(socket);
}

/**
 * tern_socket_put() - Drop a reference to a socket and its owner.
 * @socket: the socket, whose mutex the caller holds only if it has another
 *	reference too
 */
void tern_socket_put(struct tern_socket *socket)
{
	kref_put(&socket->refs, tern_socket_free);
}

/**
 * tern_socket_schedule() - Have a socket's owner called soon.
 * @socket: a socket that is open, or to which the caller has a reference
 *
 * Context: any.
 */
void tern_socket_schedule(struct tern_socket *socket)
{
	tern_socket_get(socket);
	if (!queue_work(socket->iwarp->wq, &socket->work))
		tern_socket_put(socket);
}

static void tern_socket_work(struct work_struct *work)
{
	struct tern_socket *socket =
		container_of(work, struct tern_socket, work);

	socket->ops->advance(socket);
	tern_socket_put(socket);
}

static int tern_socket_woken(wait_queue_entry_t *wait, unsigned int mode,
			     int flags, void *key)
{
	tern_socket_schedule(container_of(wait, struct tern_socket, wait));
	return 0;
}

static void tern_socket_expired(struct timer_list *timer)
{
	tern_socket_schedule(container_of(timer, struct tern_socket, timer));
}

/**
 * tern_socket_init() - Prepare a socket that has no TCP socket yet.
 * @socket: zeroed memory
 * @iwarp: the connection manager
 * @ops: the owner's operations
 *
 * The socket gets two references. One is the caller's, and tern_socket_close()
 * drops the other.
 */
void tern_socket_init(struct tern_socket *socket, struct tern_iwarp *iwarp,
		      const struct tern_socket_ops *ops)
{
	socket->iwarp = iwarp;
	socket->ops = ops;
	kref_init(&socket->refs);
	tern_socket_get(socket);
	INIT_WORK(&socket->work, tern_socket_work);
	init_waitqueue_func_entry(&socket->wait, tern_socket_woken);
	timer_setup(&socket->timer, tern_socket_expired, 0);
}

/**
 * tern_socket_release() - End the TCP socket, if there is one.
 * @socket: the socket, which can then listen or connect again
 */
void tern_socket_release(struct tern_socket *socket)
{
	lockdep_assert_held(&socket->lock);
	if (!socket->sock)
		return;
	remove_wait_queue(&socket->sock->wq.wait, &socket->wait);
	sock_release(socket->sock);
	socket->sock = NULL;
}

/* Unlike replaced callbacks, a waiter is not inherited by accepted sockets. */
static void tern_socket_adopt(struct tern_socket *socket, struct socket *sock)
{
	lockdep_assert_held(&socket->lock);
	socket->sock = sock;
	add_wait_queue(&sock->wq.wait, &socket->wait);
}

/**
 * tern_socket_close() - End a socket for good.
 * @socket: the socket, to which the caller has a reference of its own
 *
 * Neither the network nor the timer queues the socket's work afterwards.
 */
void tern_socket_close(struct tern_socket *socket)
{
	tern_socket_release(socket);
	timer_shutdown_sync(&socket->timer);
	socket->closed = true;
	tern_socket_put(socket);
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

/**
 * tern_socket_listen() - Listen for clients.
 * @socket: a socket that has no TCP socket
 * @net: the network namespace
 * @local: the address and port, or a wildcard and a port
 * @ipv6_only: whether an IPv6 wildcard leaves IPv4 to others
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_socket_accept() - Take one client from a listening socket.
 * @socket: receives the client's connection
 * @listener: the listening socket, whose mutex the caller holds too
 *
 * Return: 0, -EAGAIN if no client waits, or another negative errno.
 */
int tern_socket_accept(struct tern_socket *socket, struct tern_socket *listener)
{
	struct socket *sock;
	int err;

	lockdep_assert_held(&listener->lock);
	err = kernel_accept(listener->sock, &sock, O_NONBLOCK);
	if (err)
		return err;
	tern_socket_adopt(socket, sock);
	/* The client's request may have come already. */
	tern_socket_schedule(socket);
	/* Asking is far cheaper than an accept that finds nobody. */
	if (inet_csk_listen_poll(listener->sock->sk))
		tern_socket_schedule(listener);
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

/**
 * tern_socket_connect() - Start to connect, and end any earlier connection.
 * @socket: the socket
 * @net: the consumer's network namespace
 * @local: the source address, and the source port that is preferred
 * @remote: the destination
 * @tos: the IP type of service
 *
 * Return: 0 if TCP's handshake has begun, or a negative errno.
 */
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

/**
 * tern_socket_set_keepalive() - Turn frequent keep-alive probes on or off.
 * @socket: a connected socket
 * @on: whether to probe
 *
 * TCP never repeats a reset, so a side that only waits can miss that its peer
 * has hung up. Keep-alive probes draw the reset again. The owner's timeout, and
 * not their count, decides when a silent peer is given up.
 */
void tern_socket_set_keepalive(struct tern_socket *socket, bool on)
{
	struct sock *sk = socket->sock->sk;

	if (on) {
		tcp_sock_set_keepidle(sk, TERN_KEEPALIVE_SECONDS);
		tcp_sock_set_keepintvl(sk, TERN_KEEPALIVE_SECONDS);
		tcp_sock_set_keepcnt(sk, MAX_TCP_KEEPCNT);
		sock_set_keepalive(sk);
	} else {
		lock_sock(sk);
		sock_reset_flag(sk, SOCK_KEEPOPEN);
		release_sock(sk);
	}
}

/**
 * tern_socket_set_timeout() - Have the owner called after some time.
 * @socket: an open socket
 * @timeout: in jiffies from now, or 0 to cancel the earlier timeout
 */
void tern_socket_set_timeout(struct tern_socket *socket, unsigned long timeout)
{
	lockdep_assert_held(&socket->lock);
	socket->deadline = jiffies + timeout;
	if (timeout)
		mod_timer(&socket->timer, socket->deadline);
	else
		timer_delete(&socket->timer);
}

/**
 * tern_socket_timed_out() - Check the timeout that was set last.
 * @socket: the socket
 *
 * Return: whether that time has passed.
 */
bool tern_socket_timed_out(const struct tern_socket *socket)
{
	return time_after_eq(jiffies, socket->deadline);
}

/**
 * tern_socket_status() - Find out whether TCP is connected.
 * @socket: a socket that has connected or been accepted
 *
 * Return: 0 if it is, -EAGAIN during the handshake, or why the connection ended.
 */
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

/**
 * tern_socket_send() - Send an MPA frame.
 * @socket: a connected socket
 * @kind: whether the frame is a request or a reply
 * @frame: the frame. It is the only one on this socket, so it fits the buffer.
 *
 * Return: 0, or a negative errno other than -EAGAIN.
 */
int tern_socket_send(struct tern_socket *socket, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame)
{
	struct msghdr msg = { .msg_flags = MSG_DONTWAIT | MSG_NOSIGNAL };
	struct tern_mpa_bytes bytes;
	struct kvec data = { &bytes, tern_mpa_size(frame) };
	int sent;

	lockdep_assert_held(&socket->lock);
	tern_mpa_encode(&bytes, kind, frame);
	sent = kernel_sendmsg(socket->sock, &msg, &data, 1, data.iov_len);
	if (sent == data.iov_len)
		return 0;
	return sent < 0 && sent != -EAGAIN ? sent : -ENOBUFS;
}

/**
 * tern_socket_receive() - Read as much of an MPA frame as has arrived.
 * @socket: a connected socket
 * @input: collects the bytes from call to call
 * @kind: the frame that is expected
 * @frame: receives the frame once it is complete
 *
 * Return: as tern_mpa_parse(), or an error of the socket. That is -ECONNRESET if
 * the peer closed the connection before its first byte.
 */
int tern_socket_receive(struct tern_socket *socket,
			struct tern_mpa_input *input, enum tern_mpa_kind kind,
			struct tern_mpa_frame *frame)
{
	int err = -EAGAIN;

	lockdep_assert_held(&socket->lock);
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

/**
 * tern_socket_addresses() - Get both ends of a connection.
 * @socket: a socket that has been connected
 * @addresses: receives the ends
 *
 * Unlike kernel_getpeername(), this still works after the peer has hung up.
 */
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
