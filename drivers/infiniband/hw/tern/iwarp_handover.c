// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Handing a TCP connection over to the adapter, once MPA's frames are agreed.
 *
 * The host's TCP makes each connection and carries the MPA request. What happens
 * next depends on the revision of MPA.
 *
 * In the adapter's own revision, the adapters carry the data by their own means.
 * Each side tells its adapter the peer's cookie, the addresses and the sequence
 * numbers, and the host sends the reply. The socket stays open, because its end
 * is the only sign of a disconnect.
 *
 * In a standard revision, the peer expects its FPDUs on this very connection, so
 * the adapter takes TCP itself over. iwarp_stream.c describes how.
 */
#include <linux/tcp.h>

#include "cmd.h"
#include "iwarp_handover.h"
#include "iwarp_qp.h"

/**
 * tern_usable_revisions() - Find out how the adapter can reach a socket's peer.
 * @socket: a connected socket
 * @av: receives the next hop, unless only the adapter's own revision is usable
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
 * The adapter only has to recognise the other end, so IPv6 addresses are cut
 * short. The host has still to send @unsent bytes.
 */
static int tern_hand_over_own(struct tern_socket *socket, struct tern_qp *qp,
			      const struct tern_mpa_terms *terms,
			      const struct tern_mpa_frame *theirs,
			      size_t unsent)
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

/**
 * tern_hand_over() - Connect a QP on the terms of an MPA request and its reply.
 * @socket: the connection
 * @qp: an idle QP
 * @av: from tern_usable_revisions()
 * @kind: which of the two frames is ours
 * @ours: this side's frame. If it is the reply, this function has it sent.
 * @theirs: the peer's frame
 *
 * Context: may sleep, and waits for the adapter.
 * Return: 0, or a negative errno, in which case the QP is not left connected.
 */
int tern_hand_over(struct tern_socket *socket, struct tern_qp *qp,
		   const struct tern_av *av, enum tern_mpa_kind kind,
		   const struct tern_mpa_frame *ours,
		   const struct tern_mpa_frame *theirs)
{
	bool passive = kind == TERN_MPA_REPLY;
	struct tern_mpa_terms terms;
	int err;

	lockdep_assert_held(&socket->lock);
	err = tern_mpa_settle(kind, ours, theirs, &terms);
	if (err)
		return err;
	if (tern_has(qp->dev, TERN_CAP_TCP_STREAMS) &&
	    tern_mpa_is_standard(ours))
		return tern_hand_over_stream(socket, qp, av, &terms,
					     passive ? ours : NULL);
	/* The QP must be ready before the peer learns that it may send. */
	err = tern_hand_over_own(socket, qp, &terms, theirs,
				 passive ? tern_mpa_size(ours) : 0);
	if (err || !passive)
		return err;
	err = tern_socket_send(socket, TERN_MPA_REPLY, ours);
	if (err)
		tern_qp_stop(qp, IB_QPS_ERR);
	return err;
}
