// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * What an expired timer means to a RoCEv2 requester. The timer measures the
 * network and the peer. On an adapter, packets do not wait for a thread that
 * serves thousands of other QPs, so time in ternd's own queues costs no retry.
 * A link's delay is not such time.
 */
#include "transport/direct.h"
#include "transport/endnode.h"
#include "transport/roce/wire.h"
#include "verbs/retry.h"

/* Whether one half of @qp's protocol has packets that ternd is late with. */
static bool has_queued_packets(const struct qp *qp,
			       const struct queue_marks *marks)
{
	const struct endnode *node = endnode_of(qp);

	return node->port.ingress.backlog.drained < marks->received ||
	       (node->port.link.held.backlog.drained < marks->sent &&
		link_is_late(&node->port.link));
}

/* @peer is NULL unless it is a QP of this process. */
static bool is_held_up(const struct qp *qp, const struct qp *peer)
{
	const struct wire_requester *wire = &qp->requester;
	const struct backlog *guest = wire_guest_backlog(qp, &qp->av);

	return wire->sent == wire->answered ||
	       (guest && guest->drained < MIN(wire->queued, guest->queued)) ||
	       has_queued_packets(qp, &wire->marks) ||
	       (peer && (wire_owes_answer(peer) ||
			 has_queued_packets(peer, &peer->responder.marks)));
}

void wire_time_out(struct qp *qp)
{
	const struct qp *peer = direct_peer(qp);
	bool stuck = wire_guest_is_stuck(qp, &qp->av);
	bool held_up = is_held_up(qp, peer);

	/* An answer that was held up until lately still has the link to cross. */
	if (!held_up && peer && peer->responder.answered_at &&
	    retry_await_answer_since(qp, peer->responder.answered_at))
		return;
	if (!held_up || stuck) {
		qp->engine->counters[COUNT_TIMEOUTS]++;
		if (!retry_again(qp))
			return;
	}
	/* Packets that still wait somewhere are not lost. */
	if (!held_up)
		wire_start_again(qp);
	retry_await_answer(qp);
}
