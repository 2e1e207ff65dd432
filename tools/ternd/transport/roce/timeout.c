// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/roce/egress.h"
#include "transport/roce/requester.h"
#include "transport/roce/responses.h"
#include "transport/roce/shortcut.h"
#include "transport/roce/timeout.h"
#include "verbs/retry.h"

/* Return whether ternd is late with the packets that @marks stand for. */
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
	const struct roce_requester *requester = requester_of(qp);
	const struct backlog *guest = roce_guest_backlog(qp, &qp->av);

	return requester->next == requester->oldest_unacked ||
	       (guest &&
		guest->drained < MIN(requester->guest_mark, guest->queued)) ||
	       has_queued_packets(qp, &requester->marks) ||
	       (peer && (responses_are_due(peer) ||
			 has_queued_packets(peer, &responder_of(peer)->marks)));
}

void rc_time_out(struct qp *qp)
{
	const struct qp *peer = roce_local_peer(qp);
	bool stuck = roce_guest_is_stuck(qp, &qp->av);
	bool held_up = is_held_up(qp, peer);

	/* An answer that was held up until lately still has the link to cross. */
	if (!held_up && peer && responder_of(peer)->answered_at &&
	    retry_await_answer_since(qp, responder_of(peer)->answered_at))
		return;
	if (!held_up || stuck) {
		qp->engine->counters[COUNT_TIMEOUTS]++;
		if (!retry_again(qp))
			return;
	}
	/* Packets that still wait somewhere are not lost. */
	if (!held_up) {
		rc_close_window(qp);
		rc_go_back(qp);
	}
	retry_await_answer(qp);
}
