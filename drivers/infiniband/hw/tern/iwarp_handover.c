// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Telling the adapter of a TCP connection, once MPA's frames are agreed. */
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/tcp.h>

#include "cmd.h"
#include "iwarp.h"
#include "qp.h"

/* Returns -ENXIO if the connection does not leave through the paired netdev. */
static int tern_next_hop(struct tern_socket *socket, struct tern_av *av)
{
	struct net_device *netdev = socket->iwarp->dev->netdev;
	struct sock *sk = socket->sock->sk;
	struct dst_entry *dst = sk_dst_get(sk);
	struct neighbour *neighbour = NULL;
	struct tern_addresses addresses;
	bool ipv4;
	int err;

	if (!dst)
		return -EHOSTUNREACH;
	tern_socket_addresses(socket, &addresses);
	ipv4 = ipv6_addr_v4mapped(&addresses.remote);
	memcpy(av->dgid, &addresses.remote, sizeof(av->dgid));
	av->flow = cpu_to_le32(ipv4 ? 0 : TERN_AV_IPV6);
	av->traffic_class = inet_sk(sk)->tos & ~INET_ECN_MASK;
	av->hop_limit = IPDEFTTL;

	if (dst_dev(dst) == netdev)
		neighbour = dst_neigh_lookup(
			dst, &addresses.remote.s6_addr32[ipv4 ? 3 : 0]);
	dst_release(dst);
	if (!neighbour)
		return -ENXIO;
	err = READ_ONCE(neighbour->nud_state) & NUD_VALID ? 0 : -EHOSTUNREACH;
	neigh_ha_snapshot((char *)av->dmac, neighbour, netdev);
	neigh_release(neighbour);
	return err;
}

/**
 * tern_usable_revisions() - Find out how the adapter can reach a socket's peer.
 * @socket: a connected socket
 * @av: receives the way there, unless only the adapter's own revision is usable
 *
 * Return: MPA revisions, the best first and then 0; or an error pointer.
 */
const u8 *tern_usable_revisions(struct tern_socket *socket, struct tern_av *av)
{
	static const u8 own[] = { TERN_MPA_OWN, 0 };
	static const u8 standard[] = { TERN_MPA_2, TERN_MPA_1, 0 };
	static const u8 own_first[] = { TERN_MPA_OWN, TERN_MPA_2, TERN_MPA_1,
					0 };
	static const u8 own_last[] = { TERN_MPA_2, TERN_MPA_1, TERN_MPA_OWN,
				       0 };
	struct tern_dev *dev = socket->iwarp->dev;
	u32 peer;
	int err;

	if (!tern_has(dev, TERN_CAP_TCP_STREAMS))
		return own;
	err = tern_next_hop(socket, av);
	if (err == -ENXIO)
		return own;
	err = err ?: tern_cmd_find_peer(dev, av->dmac, &peer);
	if (err)
		return ERR_PTR(err);
	if (!(peer & TERN_PEER_DIRECT))
		return standard;
	return peer & TERN_PEER_STANDARD_FIRST ? own_last : own_first;
}

/*
 * For the adapter's own revision, which only has to recognise the other end:
 * IPv6 addresses are cut short. @unsent bytes are still to be sent by the host.
 */
int tern_hand_over_own(struct tern_socket *socket, struct tern_qp *qp,
		       const struct tern_mpa_terms *terms,
		       const struct tern_mpa_frame *theirs, size_t unsent)
{
	const struct tcp_sock *tp = tcp_sk(socket->sock->sk);
	struct tern_iwarp_params params = { .max_reads = terms->ord,
					    .max_peer_reads = terms->ird };
	struct tern_addresses addresses;

	tern_socket_addresses(socket, &addresses);
	params.congestion =
		tern_mpa_agree_congestion(qp->dev->caps.congestion, theirs);
	params.connection = (struct tern_connection){
		.peer_cookie = cpu_to_le32(theirs->cookie),
		.remote_addr = addresses.remote.s6_addr32[3],
		.local_addr = addresses.local.s6_addr32[3],
		.local_port = addresses.local_port,
		.remote_port = addresses.remote_port,
		.send_seq = cpu_to_le32(READ_ONCE(tp->write_seq) + unsent),
		.recv_seq = cpu_to_le32(READ_ONCE(tp->copied_seq)),
	};
	return tern_qp_connect(qp, &params);
}

static int tern_copy_unread(read_descriptor_t *wanted, struct sk_buff *skb,
			    unsigned int offset, size_t length)
{
	length = min(length, wanted->count);
	if (skb_copy_bits(skb, offset, wanted->arg.data, length))
		return 0;
	wanted->arg.data += length;
	wanted->count -= length;
	return length;
}

#ifndef tern_tcp_clock
static u32 tern_tcp_clock(const struct tcp_sock *tp)
{
	return tcp_clock_ts(tp->tcp_usec_ts);
}
#endif

static void tern_describe_tcp(struct sock *sk, struct tern_cmd_stream *stream)
{
	const struct tcp_sock *tp = tcp_sk(sk);

	stream->flags |= cpu_to_le32(
		(tp->rx_opt.sack_ok ? TERN_STREAM_SACK : 0) |
		(tp->rx_opt.tstamp_ok ? TERN_STREAM_TIMESTAMPS : 0) |
		(sk->sk_state == TCP_CLOSE_WAIT ? TERN_STREAM_FINISHED : 0));
	stream->send_seq = cpu_to_le32(tp->write_seq);
	stream->recv_seq = cpu_to_le32(tp->rcv_nxt);
	stream->send_window = cpu_to_le32(tp->snd_wnd);
	stream->recv_window = cpu_to_le32(tcp_receive_window(tp));
	stream->timestamp = cpu_to_le32(tern_tcp_clock(tp) + tp->tsoffset);
	stream->mss = cpu_to_le16(min(tp->rx_opt.mss_clamp, tp->advmss));
	stream->send_scale = tp->rx_opt.snd_wscale;
	stream->recv_scale = tp->rx_opt.rcv_wscale;
}

/*
 * While its lock is held the socket acknowledges nothing new, and afterwards
 * the adapter discards what it sends. So no byte is acknowledged and then lost.
 */
static int tern_hand_over_locked(struct sock *sk, struct tern_qp *qp,
				 struct tern_iwarp_params *params,
				 const struct tern_mpa_frame *reply)
{
	size_t unsent = reply ? tern_mpa_size(reply) : 0, unread = tcp_inq(sk);
	size_t size = sizeof(struct tern_mpa_bytes) + unread;
	struct device *dma_dev = &qp->dev->pdev->dev;
	read_descriptor_t wanted = { .count = unread };
	dma_addr_t dma;
	void *bytes;
	int err;

	if (!(BIT(sk->sk_state) & (TCPF_ESTABLISHED | TCPF_CLOSE_WAIT)))
		return -ECONNRESET;
	if (tcp_sk(sk)->snd_una != tcp_sk(sk)->write_seq ||
	    unread > TERN_MAX_UNREAD)
		return -EPROTO;
	bytes = dma_alloc_coherent(dma_dev, size, &dma,
				   GFP_KERNEL | __GFP_NOWARN);
	if (!bytes)
		return -ENOMEM;
	if (reply)
		tern_mpa_encode(bytes, TERN_MPA_REPLY, reply);
	wanted.arg.data = bytes + unsent;
	if (unread)
		tcp_read_sock(sk, &wanted, tern_copy_unread);

	tern_describe_tcp(sk, &params->stream);
	params->stream.bytes = cpu_to_le64(dma);
	params->stream.unsent = cpu_to_le16(unsent);
	params->stream.unread = cpu_to_le32(unread);
	err = wanted.count ? -EPROTO : tern_qp_connect(qp, params);
	dma_free_coherent(dma_dev, size, bytes, dma);
	return err;
}

/**
 * tern_hand_over_stream() - Let the adapter carry on a socket's TCP connection.
 * @socket: afterwards it only holds the port
 * @qp: the QP that gets the connection
 * @av: from tern_usable_revisions()
 * @terms: what MPA has settled
 * @reply: on the passive side, the frame that the adapter is to send first
 *
 * Return: 0 or a negative errno.
 */
int tern_hand_over_stream(struct tern_socket *socket, struct tern_qp *qp,
			  const struct tern_av *av,
			  const struct tern_mpa_terms *terms,
			  const struct tern_mpa_frame *reply)
{
	struct tern_iwarp_params params = { .standard = true,
					    .max_reads = terms->ord,
					    .max_peer_reads = terms->ird };
	struct sock *sk = socket->sock->sk;
	struct tern_addresses addresses;
	int err;

	tern_socket_addresses(socket, &addresses);
	params.stream = (struct tern_cmd_stream){
		.qpn = cpu_to_le32(qp->qpn),
		.flags = cpu_to_le32((reply ? TERN_STREAM_PASSIVE : 0) |
				     (terms->crc ? TERN_STREAM_CRC : 0) |
				     FIELD_PREP(TERN_STREAM_RTR, terms->rtr)),
		.av = *av,
		.local_port = addresses.local_port,
		.remote_port = addresses.remote_port,
		.max_reads = terms->ord,
		.max_peer_reads = terms->ird,
	};
	memcpy(params.stream.local_addr, &addresses.local,
	       sizeof(addresses.local));

	lock_sock(sk);
	err = tern_hand_over_locked(sk, qp, &params, reply);
	release_sock(sk);
	/* A FIN would never be answered. */
	if (!err)
		sock_no_linger(sk);
	return err;
}
