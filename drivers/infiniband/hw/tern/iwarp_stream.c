// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The TCP hand-over of standard iWARP, which only the extended adapter has.
 *
 * The adapter carries on a connection that the host's TCP has begun, and no byte
 * may be lost or repeated at the seam. The driver locks the socket, so the host
 * acknowledges nothing new: segments that arrive wait in the socket's backlog.
 * All that the host has sent must have been acknowledged, which the peer's own
 * frame proves on the active side; the passive side has sent nothing. The driver
 * then drains the bytes that the host has acknowledged but not read, which are
 * the peer's first FPDUs. One command gives the adapter those bytes, the sequence
 * numbers, windows and options, and on the passive side the MPA reply to send.
 *
 * From that command on, the adapter takes the connection's segments and discards
 * what the host sends on it. So the host's acknowledgements of its backlog never
 * reach the peer, and the peer repeats those segments to the adapter. The socket
 * stays open only to hold the port, and the adapter reports the connection's end.
 */
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/tcp.h>

#include "cmd.h"
#include "iwarp_handover.h"
#include "iwarp_qp.h"

/**
 * tern_next_hop() - Describe the way to a socket's peer for the adapter.
 * @socket: a connected socket
 * @av: receives the peer's address and the next hop's MAC address
 *
 * Return: 0, -EHOSTUNREACH, or -ENXIO if the connection does not leave through
 * the paired netdev.
 */
int tern_next_hop(struct tern_socket *socket, struct tern_av *av)
{
	struct net_device *netdev = socket->iwarp->dev->netdev;
	struct sock *sk = socket->sock->sk;
	struct dst_entry *dst = sk_dst_get(sk);
	struct neighbour *neighbour = NULL;
	struct tern_addresses addresses;
	const __be32 *remote;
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

	remote = &addresses.remote.s6_addr32[ipv4 ? 3 : 0];
	if (dst_dev(dst) == netdev)
		neighbour = dst_neigh_lookup(dst, remote);
	dst_release(dst);
	if (!neighbour)
		return -ENXIO;
	err = READ_ONCE(neighbour->nud_state) & NUD_VALID ? 0 : -EHOSTUNREACH;
	neigh_ha_snapshot((char *)av->dmac, neighbour, netdev);
	neigh_release(neighbour);
	return err;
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
	u32 flags = (tp->rx_opt.sack_ok ? TERN_STREAM_SACK : 0) |
		    (tp->rx_opt.tstamp_ok ? TERN_STREAM_TIMESTAMPS : 0) |
		    (sk->sk_state == TCP_CLOSE_WAIT ? TERN_STREAM_FINISHED : 0);

	stream->flags |= cpu_to_le32(flags);
	stream->send_seq = cpu_to_le32(tp->write_seq);
	stream->recv_seq = cpu_to_le32(tp->rcv_nxt);
	stream->send_window = cpu_to_le32(tp->snd_wnd);
	stream->recv_window = cpu_to_le32(tcp_receive_window(tp));
	stream->timestamp = cpu_to_le32(tern_tcp_clock(tp) + tp->tsoffset);
	stream->mss = cpu_to_le16(min(tp->rx_opt.mss_clamp, tp->advmss));
	stream->send_scale = tp->rx_opt.snd_wscale;
	stream->recv_scale = tp->rx_opt.rcv_wscale;
}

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

	sock_owned_by_me(sk);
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
 * @socket: the connection; afterwards the socket only holds the port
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
