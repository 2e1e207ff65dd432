// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/direct.h"
#include "transport/endnode.h"
#include "transport/iwarp/stream.h"
#include "transport/roce/unreliable.h"
#include "transport/roce/wire.h"
#include "transport/transport.h"
#include "verbs/responder.h"
#include "verbs/retry.h"

static bool has_work(const struct qp *qp)
{
	return wq_outstanding(&qp->sq) && !qp->retry.paused &&
	       !qp->lost_completion &&
	       (qp->state == TERN_ROCE_RTS ||
		(qp->state == TERN_ROCE_SQD && qp->window.started));
}

/*
 * The functions from here on return false if the QP has to wait. Their @next is
 * what the send window offers, or NULL.
 */

/* Whatever is not in order goes to the wire, which knows what to make of it. */
static bool send_roce(struct qp *qp, struct request *next, struct turn *turn)
{
	struct qp *peer = direct_roce_peer(qp);

	/* The wire must drain before the direct path can take over again. */
	if (qp->requester.furthest)
		return next && wire_send_request(qp, next, !peer, turn);
	if (peer && direct_is_in_step(qp, peer))
		return direct_carry(qp, peer, next, turn);
	/* PSNs advance at a message's end, so half of one can start again. */
	if (wire_take_over(qp, direct_abandon(qp)))
		return true;
	return next && wire_send_request(qp, next, true, turn);
}

/* Under TCP, a bad link only stalls or delays. */
static bool send_iwarp(struct qp *qp, struct request *next, struct turn *turn)
{
	struct direct_state *direct = &qp->direct;
	struct qp *peer = direct_peer(qp);
	const struct link *near = &port_of(qp)->link, *far;
	u64 delay;

	if (!peer) {
		retry_await_answer(qp);
		return false;
	}
	far = &port_of(peer)->link;
	if (near->down || far->down) {
		retry_progress(qp);
		wait_list_join(&port_of(qp)->network->link_watchers,
			       &direct->link_watcher);
		return false;
	}
	delay = near->impairment.delay + far->impairment.delay;
	if (delay && !direct->delayed) {
		direct->delayed = true;
		direct->delayed_pi = qp->sq.pi;
		retry_pause(qp, delay);
		return false;
	}
	if (direct->delayed &&
	    (u16)(qp->sq.ci + qp->window.transmitted) == direct->delayed_pi)
		next = NULL;
	return direct_carry(qp, peer, next, turn);
}

static bool advance(struct qp *qp, struct turn *turn)
{
	struct request request;
	enum window_step step = send_window_next(qp, &request);
	struct request *next = step == WINDOW_OFFERS ? &request : NULL;

	if (step == WINDOW_COMPLETED)
		return true;
	if (!qp->traits->reliable)
		return next && unreliable_send(qp, next, turn);
	return (config_is_roce(qp->engine->config) ? send_roce : send_iwarp)(
		qp, next, turn);
}

static void send_requests(struct qp *qp, struct turn *turn)
{
	while (has_work(qp)) {
		if (!turn->budget) {
			task_queue(qp_sched(qp), &qp->task);
			return;
		}
		if (!advance(qp, turn))
			return;
		turn_charge(turn, REQUEST_BYTES);
		qp->direct.delayed &= qp->sq.ci != qp->direct.delayed_pi;
	}
}

static void take_turn(struct task *task)
{
	struct qp *qp = container_of(task, struct qp, task);
	struct turn turn = { .budget = TURN_BYTES };

	if (qp->iwarp) {
		iwarp_take_turn(qp);
	} else {
		wire_respond(qp, &turn);
		send_requests(qp, &turn);
	}
	if (qp->lost_completion)
		qp_fail(qp, TERN_EVENT_QP_FATAL);
	if (qp->report_drained && qp->state == TERN_ROCE_SQD &&
	    !qp->window.started) {
		qp->report_drained = false;
		qp_tell(qp, QP_EVENT_DRAINED);
	}
}

static void time_out(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, timer);

	if (qp->retry.paused)
		qp->retry.paused = false;
	else if (!has_work(qp))
		return;
	else if (!qp->traits->reliable)
		qp->retry.attempts = 1;
	else if (config_is_roce(qp->engine->config))
		wire_time_out(qp);
	else
		retry_again(qp);
	task_queue(qp_sched(qp), &qp->task);
}

void transport_init(struct qp *qp)
{
	qp->task.run = take_turn;
	qp->waiter.task = &qp->task;
	qp->direct.srq_waiter.task = &qp->task;
	qp->direct.link_watcher.task = &qp->task;
	qp->timer.expire = time_out;
}

static void stop_requester(struct qp *qp)
{
	direct_abandon(qp);
	qp->direct.delayed = false;
	qp->window = (struct send_window){};
	qp->requester = (struct wire_requester){};
	retry_progress(qp);
}

static void flush_if_stopped(struct qp *qp)
{
	if (qp->state == TERN_ROCE_ERROR || qp->state == TERN_ROCE_SQE)
		requester_flush(qp);
	if (qp->state == TERN_ROCE_ERROR)
		receive_flush(qp);
}

void transport_posted(struct qp *qp, enum tern_queue_type queue)
{
	flush_if_stopped(qp);
	if (queue == TERN_QUEUE_RECV && qp->iwarp)
		task_queue(qp_sched(qp), &qp->iwarp->receiver);
	else if (queue == TERN_QUEUE_RECV)
		direct_wake_sender(qp);
	else if (!qp->task.list)
		/* At once, so that no later command overtakes a short request. */
		take_turn(&qp->task);
}

void transport_state_changed(struct qp *qp)
{
	struct qp *peer;

	if (qp->state == TERN_ROCE_SQE)
		stop_requester(qp);
	flush_if_stopped(qp);
	if (!qp_can_receive(qp))
		return;
	task_queue(qp_sched(qp), &qp->task);
	/* The passive end of an iWARP connection is ready first. */
	peer = config_is_roce(qp->engine->config) ? NULL : direct_peer(qp);
	if (peer)
		task_queue(qp_sched(qp), &peer->task);
}

void transport_stop(struct qp *qp)
{
	stop_requester(qp);
	direct_wake_sender(qp);
	iwarp_stop(qp);
	wire_responder_stop(qp);
	free(qp->atomics);
	qp->atomics = NULL;
	waiter_leave(&qp->waiter);
	task_cancel(&qp->task);
}
