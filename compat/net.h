/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Netdevs, routes and sockets. */
#ifndef TERN_COMPAT_NET_H
#define TERN_COMPAT_NET_H

#include <linux/inet.h>
#include <linux/netdevice.h>
#include <net/tcp.h>
#include <net/udp_tunnel.h>

#ifdef TERN_LACKS_NETDEV_TRACKER
#define netdevice_tracker struct tern_no_tracker

struct tern_no_tracker {
};
#endif

#ifdef TERN_LACKS_NETDEV_HOLD
static inline void netdev_hold(struct net_device *netdev, void *tracker,
			       gfp_t gfp)
{
	if (netdev)
		dev_hold(netdev);
}

static inline void netdev_put(struct net_device *netdev, void *tracker)
{
	if (netdev)
		dev_put(netdev);
}
#endif

#ifdef TERN_LACKS_DST_DEV
static inline struct net_device *dst_dev(const struct dst_entry *dst)
{
	return READ_ONCE(dst->dev);
}
#endif

#ifdef TERN_LACKS_UNSIZED_SOCKADDR
#define sockaddr_unsized sockaddr
#endif

#ifdef TERN_LACKS_STORAGE_IS_ANY
static inline bool tern_addr_is_any(struct sockaddr_storage *address)
{
	return inet_addr_is_any((struct sockaddr *)address);
}

#define inet_addr_is_any tern_addr_is_any
#endif

#ifdef TERN_LACKS_TUNNEL_SOCK
static inline void tern_setup_tunnel(struct net *net, struct sock *sk,
				     struct udp_tunnel_sock_cfg *config)
{
	setup_udp_tunnel_sock(net, sk->sk_socket, config);
}

static inline void tern_release_tunnel(struct sock *sk)
{
	udp_tunnel_sock_release(sk->sk_socket);
}

#define setup_udp_tunnel_sock tern_setup_tunnel
#define udp_tunnel_sock_release tern_release_tunnel
#endif

/* These kernels count TCP's timestamps only in milliseconds. */
#ifdef TERN_LACKS_TCP_CLOCK_TS
static inline u32 tern_tcp_clock(const struct tcp_sock *tp)
{
	return tcp_time_stamp_raw();
}

#define tern_tcp_clock tern_tcp_clock
#endif

/*
 * A kernel's socket cannot be made to hold its namespace here. So it is created
 * as a user's socket, which holds it from the start, and is marked afterwards.
 */
#ifdef TERN_LACKS_NET_UPGRADE
static inline int tern_create_socket(struct net *net, int family, int type,
				     int protocol, struct socket **sock)
{
	return __sock_create(net, family, type, protocol, sock, 0);
}

#define sock_create_kern tern_create_socket

static inline void sk_net_refcnt_upgrade(struct sock *sk)
{
	sk->sk_kern_sock = 1;
}
#endif

#endif
