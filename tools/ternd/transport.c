// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "adapter.h"
#include "direct.h"
#include "iwarp.h"
#include "responder.h"
#include "retry.h"
#include "transport.h"
#include "unreliable.h"
#include "wire.h"

bool transport_is_busy(const struct qp *qp)
{
	return qp->direct.offset || qp->requester.furthest ||
	       qp->requester.next_packet;
}

static bool has_work(const struct qp *qp)
{
	return wq_outstanding(&qp->sq) && !qp->retry.paused &&
	       !qp->lost_completion &&
	       (qp->state == TERN_ROCE_RTS ||
		(qp->state == TERN_ROCE_SQD && transport_is_busy(qp)));
}

/* The functions from here on return false if the QP has to wait. */

static bool send_packet(struct qp *qp, bool may_start, u64 *budget)
{
	/* Looking once in a turn lets the QPs that wait share the room evenly. */
	if (*budget == TURN_BYTES && wire_is_congested(qp, &qp->av)) {
		retry_await_answer(qp);
		return false;
	}
	wire_charge(budget);
	return wire_send_request(qp, may_start);
}

/* Whatever is not in order goes to the wire, which knows what to make of it. */
static bool send_roce(struct qp *qp, const struct request *request, u64 *budget)
{
	struct qp *peer = direct_roce_peer(qp);

	if (peer && direct_is_in_step(qp, peer))
		return direct_carry(qp, peer, request, budget);
	/* PSNs advance at a message's end, so half of one can start again. */
	direct_abandon(qp);
	return send_packet(qp, true, budget);
}

/* Under TCP, a bad link only stalls or delays. */
static bool send_iwarp(struct qp *qp, const struct request *request,
		       u64 *budget)
{
	struct qp *peer = direct_peer(qp);
	const struct link *near = &qp->adapter->link, *far;
	u64 delay;

	if (!peer) {
		retry_await_answer(qp);
		return false;
	}
	far = &peer->adapter->link;
	if (near->down || far->down) {
		retry_progress(qp);
		return false;
	}
	delay = near->impairment.delay + far->impairment.delay;
	if (delay && !qp->direct.delayed) {
		qp->direct.delayed = true;
		retry_pause(qp, delay);
		return false;
	}
	return direct_carry(qp, peer, request, budget);
}

static bool advance_oldest(struct qp *qp, u64 *budget)
{
	struct request request;
	u8 status = requester_fetch(qp, qp->sq.ci, &request);

	if (!status && request.message.kind == MESSAGE_NONE)
		status = requester_run_local(qp, &request);
	else if (!status && !qp_is_reliable(qp))
		return unreliable_send(qp, &request, budget);
	else if (!status && adapter_is_roce(qp->adapter))
		return send_roce(qp, &request, budget);
	else if (!status)
		return send_iwarp(qp, &request, budget);
	qp->requester.next_packet = 0;
	direct_abandon(qp);
	requester_complete(qp, &request, status);
	return true;
}

/* The wire must drain before the direct path can take over again. */
static bool advance(struct qp *qp, u64 *budget)
{
	if (!qp->requester.furthest)
		return advance_oldest(qp, budget);
	return send_packet(qp,
			   qp->state == TERN_ROCE_RTS && !direct_roce_peer(qp),
			   budget);
}

static void send_requests(struct qp *qp)
{
	u64 budget = TURN_BYTES;

	while (has_work(qp)) {
		if (!budget) {
			task_queue(qp_sched(qp), &qp->task);
			return;
		}
		if (!advance(qp, &budget))
			return;
		budget -= MIN(budget, REQUEST_BYTES);
	}
}

static void take_turn(struct task *task)
{
	struct qp *qp = container_of(task, struct qp, task);

	if (qp->iwarp) {
		iwarp_take_turn(qp);
	} else {
		wire_respond(qp);
		send_requests(qp);
	}
	if (qp->lost_completion)
		qp_fail(qp, TERN_EVENT_QP_FATAL);
	if (qp->report_drained && qp->state == TERN_ROCE_SQD &&
	    !transport_is_busy(qp)) {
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
	else if (!qp_is_reliable(qp))
		qp->retry.attempts = 1;
	else if (adapter_is_roce(qp->adapter))
		wire_time_out(qp);
	else
		retry_again(qp);
	task_queue(qp_sched(qp), &qp->task);
}

void transport_init(struct qp *qp)
{
	qp->task.run = take_turn;
	qp->timer.expire = time_out;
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
		direct_wake_waiter(qp);
	else if (!qp->task.list)
		/* At once, so that no later command overtakes a short request. */
		take_turn(&qp->task);
}

void transport_state_changed(struct qp *qp)
{
	struct qp *peer;

	flush_if_stopped(qp);
	if (!qp_can_receive(qp))
		return;
	task_queue(qp_sched(qp), &qp->task);
	/* The passive end of an iWARP connection is ready first. */
	peer = adapter_is_roce(qp->adapter) ? NULL : direct_peer(qp);
	if (peer)
		task_queue(qp_sched(qp), &peer->task);
}

void transport_stop(struct qp *qp)
{
	direct_abandon(qp);
	direct_wake_waiter(qp);
	iwarp_stop(qp);
	wire_responder_stop(qp);
	qp->requester = (struct wire_requester){};
	task_cancel(&qp->task);
	retry_progress(qp);
}
