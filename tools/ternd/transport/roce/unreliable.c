// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/roce/egress.h"
#include "transport/roce/shortcut.h"
#include "transport/roce/unreliable.h"
#include "verbs/retry.h"

/* A receiver that takes nothing for this long holds up the QP no longer. */
#define PATIENCE (500 * NSEC_PER_MSEC)

/* Lossless Ethernet would pause the sender in the same way. */
static bool must_wait(struct qp *qp, const struct tern_av *av)
{
	if (roce_admits(qp, av)) {
		retry_progress(qp);
		return false;
	}
	if (qp->timer.armed)
		return true;
	if (roce_guest_is_stuck(qp, av) && qp->retry.attempts) {
		waiter_leave(&roce_of(qp)->waiter);
		return false;
	}
	qp->retry.attempts = 0;
	timer_start(qp_sched(qp), &qp->timer, PATIENCE);
	return true;
}

/* The one attempt tells must_wait() that a whole period has passed. */
void unreliable_time_out(struct qp *qp)
{
	qp->retry.attempts = 1;
}

static void finish(struct qp *qp, const struct request *request,
		   struct error error)
{
	requester_of(qp)->packet_index = 0;
	/* Its own receive may have failed, and flushed the request. */
	if (qp->state != TERN_ROCE_ERROR)
		send_window_complete(qp, request, error);
}

static enum reason check_datagram(const struct qp *qp, const struct ah *ah,
				  u32 length)
{
	if (!ah || !av_source(qp->engine, &ah->av))
		return REASON_NO_AH;
	if (ah->pd != qp->pd)
		return REASON_FOREIGN_AH;
	return length > port_path_mtu(qp->engine) ? REASON_SEND_LENGTH :
						    REASON_NONE;
}

static bool send_datagram(struct qp *qp, const struct request *request,
			  struct turn *turn)
{
	const union tern_sqe *sqe = &request->sqe;
	const struct ah *ah = ah_find(qp->engine, le32toh(sqe->data.ud.ah));
	struct packet packet = {
		.traits = HAS_DETH |
			  packet_data_traits(&request->message, 0, 1),
		.qpn = le32toh(sqe->data.ud.qpn),
		.psn = qp->send_psn,
		.message = request->message,
		.source_qpn = qp->qpn,
		.payload_length = request->message.length,
	};
	struct error error = { check_datagram(qp, ah, packet.payload_length) };
	struct endnode *to;
	enum violation violation;

	if (error.reason) {
		finish(qp, request, error);
		return true;
	}
	to = endnode_find(endnode_of(qp), ah->av.dmac);
	if (to && to->engine.objects &&
	    roce_direct_is_allowed(endnode_of(qp), to, packet.payload_length)) {
		violation = roce_direct_datagram(qp, to, &ah->av, &packet,
						 &request->local);
	} else {
		if (must_wait(qp, &ah->av))
			return false;
		roce_charge_packet(turn);
		violation = roce_send(qp, &ah->av, &packet, &request->local, 0);
	}
	qp->send_psn = psn_add(qp->send_psn, 1);
	finish(qp, request, local_access_error(violation));
	return true;
}

static bool send_packet(struct qp *qp, const struct request *request,
			struct turn *turn)
{
	const struct message *message = &request->message;
	u32 count = message_packets(message, qp->mtu);
	u32 index = requester_of(qp)->packet_index;
	u64 offset = (u64)index * qp->mtu;
	struct packet packet = {
		.traits = packet_data_traits(message, index, count),
		.qpn = qp->dest_qpn,
		.psn = qp->send_psn,
		.message = *message,
		.payload_length = MIN(message->length - offset, qp->mtu),
	};
	struct error error = { REASON_REWRITTEN_SQE };

	if (must_wait(qp, &qp->av))
		return false;
	roce_charge_packet(turn);
	/* Its owner can rewrite an SQE that is under way. */
	if (index < count)
		error = local_access_error(roce_send(qp, &qp->av, &packet,
						     &request->local, offset));
	qp->send_psn = psn_add(qp->send_psn, 1);
	if (error.reason || ++requester_of(qp)->packet_index == count)
		finish(qp, request, error);
	return true;
}

bool ud_transmit(struct qp *qp, struct request *next, struct turn *turn)
{
	return next && send_datagram(qp, next, turn);
}

bool uc_transmit(struct qp *qp, struct request *next, struct turn *turn)
{
	struct qp *peer;

	if (!next)
		return false;
	peer = requester_of(qp)->packet_index ? NULL : roce_direct_peer(qp);
	if (peer && roce_is_in_step(qp, peer))
		return direct_carry(qp, peer, next, turn);
	direct_abandon(qp);
	return send_packet(qp, next, turn);
}
