// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The software QP 1 on the host's IP stack. Its packets are not trusted. */
#include <net/ip.h>
#include <net/route.h>
#include <net/udp_tunnel.h>
#include <rdma/ib_cache.h>

#include "cq.h"
#include "gsi.h"

/* Either kind of membership matches the port's full membership. */
#define TERN_PKEY_BASE GENMASK(14, 0)

static bool tern_is_our_gid(struct tern_dev *dev, __be32 addr)
{
	const struct ib_gid_attr *entry;
	union ib_gid gid;

	ipv6_addr_set_v4mapped(addr, (struct in6_addr *)&gid);
	entry = rdma_find_gid_by_port(&dev->ibdev, &gid,
				      IB_GID_TYPE_ROCE_UDP_ENCAP, TERN_PORT,
				      dev->netdev);
	if (IS_ERR(entry))
		return false;
	rdma_put_gid_attr(entry);
	return true;
}

static bool tern_is_for_qp(const struct tern_qp *qp,
			   const struct tern_datagram *datagram)
{
	return datagram->dest_qpn == qp->qpn &&
	       datagram->qkey == READ_ONCE(qp->attr.qkey) &&
	       (datagram->pkey & TERN_PKEY_BASE) == TERN_PKEY_BASE &&
	       datagram->source_qpn <= qp->format->max_peer_qpn &&
	       tern_is_our_gid(qp->dev, datagram->destination);
}

/* Returns the counter of what has become of the packet. */
static enum tern_counter tern_gsi_deliver(struct tern_qp *qp,
					  struct sk_buff *skb)
{
	struct tern_datagram datagram;
	enum tern_counter outcome;
	int err;

	if (skb_linearize(skb))
		return TERN_GSI_NO_RECEIVE;
	err = tern_gsi_parse(skb_network_header(skb),
			     skb->len - skb_network_offset(skb), &datagram);
	if (err == -EPROTO)
		return TERN_GSI_MALFORMED;
	if (err == -EBADMSG)
		return TERN_GSI_BAD_ICRC;
	if (err || !tern_is_for_qp(qp, &datagram))
		return TERN_GSI_MISDIRECTED;
	outcome = tern_gsi_give_receive(qp, ip_hdr(skb), &datagram);
	if (outcome == TERN_GSI_RECEIVED)
		tern_cq_raise_event(to_tern_cq(qp->ibqp.recv_cq));
	return outcome;
}

/* The QP exists only while the device has its GID table, which this relies on. */
static int tern_gsi_receive(struct sock *sk, struct sk_buff *skb)
{
	struct tern_dev *dev = rcu_dereference_sk_user_data(sk);
	struct tern_qp *qp = dev ? tern_qp_get(dev, TERN_GSI_QPN) : NULL;

	if (qp) {
		tern_count(dev, tern_gsi_deliver(qp, skb));
		tern_qp_put(qp);
	}
	consume_skb(skb);
	return 0;
}

/**
 * tern_gsi_open_socket() - Listen for RoCEv2 packets on the paired netdev.
 * @dev: the adapter
 *
 * QPs that are connected by hand need no QP 1, so a failure is only logged.
 *
 * Context: under the RTNL.
 * Return: the socket, or NULL.
 */
struct sock *tern_gsi_open_socket(struct tern_dev *dev)
{
	struct udp_tunnel_sock_cfg tunnel = { .sk_user_data = dev,
					      .encap_type = 1,
					      .encap_rcv = tern_gsi_receive };
	struct udp_port_cfg port = { .family = AF_INET,
				     .local_udp_port =
					     htons(TERN_ROCE_UDP_PORT),
				     .bind_ifindex = dev->netdev->ifindex };
	struct net *net = dev_net(dev->netdev);
	struct socket *sock;
	int err = udp_sock_create(net, &port, &sock);

	if (err) {
		tern_warn(dev,
			  "rdma_cm cannot work without UDP port %d, which rxe also wants: %pe\n",
			  TERN_ROCE_UDP_PORT, ERR_PTR(err));
		return NULL;
	}
	setup_udp_tunnel_sock(net, sock->sk, &tunnel);
	return sock->sk;
}

/* A packet for an address of this host never reaches the netdev. */
static int tern_gsi_output(const struct net_device *netdev,
			   const struct tern_datagram *datagram,
			   struct sk_buff *skb)
{
	struct net *net = dev_net(netdev);
	bool is_local = inet_addr_type(net, datagram->destination) == RTN_LOCAL;
	struct flowi4 flow = {
		.flowi4_oif = is_local ? 0 : netdev->ifindex,
		.flowi4_proto = IPPROTO_UDP,
		.saddr = datagram->source,
		.daddr = datagram->destination,
	};
	struct rtable *route = ip_route_output_key(net, &flow);
	int result;

	if (IS_ERR(route)) {
		kfree_skb(skb);
		return PTR_ERR(route);
	}
	skb_dst_set(skb, &route->dst);
	result = ip_local_out(net, NULL, skb);
	return net_xmit_eval(result) ? -ENOBUFS : 0;
}

/**
 * tern_gsi_transmit() - Send a packet.
 * @dev: the adapter
 * @datagram: what the packet says
 *
 * Context: may sleep.
 * Return: 0, or a negative errno if the packet has been dropped.
 */
int tern_gsi_transmit(struct tern_dev *dev,
		      const struct tern_datagram *datagram)
{
	size_t size = tern_gsi_packet_size(datagram);
	/* Storage protocols reconnect while memory is being reclaimed. */
	struct sk_buff *skb = alloc_skb(LL_MAX_HEADER + size, GFP_NOIO);
	int err;

	if (!skb)
		return -ENOMEM;
	skb_reserve(skb, LL_MAX_HEADER);
	skb_reset_network_header(skb);
	skb_set_transport_header(skb, sizeof(struct iphdr));
	tern_gsi_encode(skb_put(skb, size), datagram);

	/* The netdev cannot finish leaving its namespace meanwhile. */
	rcu_read_lock();
	err = tern_gsi_output(dev->netdev, datagram, skb);
	rcu_read_unlock();
	return err;
}
