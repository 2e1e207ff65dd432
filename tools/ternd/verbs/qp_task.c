// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/qp_report.h"
#include "verbs/qp_state.h"
#include "verbs/qp_task.h"

static void take_turn(struct task *task)
{
	struct qp *qp = container_of(task, struct qp, task);

	qp->transport->take_turn(qp, &(struct turn){ .budget = TURN_BYTES });
	if (qp->lost_completion)
		qp_fail(qp, TERN_EVENT_QP_FATAL);
	if (qp->report_drained && qp->state == TERN_ROCE_SQD &&
	    !qp->window.started) {
		qp->report_drained = false;
		qp_post_wide_event(qp, QP_EVENT_DRAINED);
	}
}

static void time_out(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, timer);

	if (qp->retry.paused)
		qp->retry.paused = false;
	else if (send_window_has_work(qp))
		qp->transport->time_out(qp);
	else
		return;
	qp_schedule(qp);
}

void qp_task_init(struct qp *qp)
{
	qp->task.run = take_turn;
	qp->timer.expire = time_out;
}

void qp_sends_posted(struct qp *qp)
{
	qp_flush_stopped_queues(qp);
	/* The turn comes at once, so that no command overtakes a short request. */
	if (!qp->task.list)
		take_turn(&qp->task);
}

static void ring_sq(struct qp *qp, u16 pi)
{
	wq_advance(&qp->sq, pi);
	polling_consider(qp);
	qp_sends_posted(qp);
}

static void ring_rq(struct qp *qp, u16 pi)
{
	wq_advance(&qp->rq, pi);
	/* Receives need no more doorbells until a message finds none. */
	if (qp->wide && qp->rq.ring.depth && qp_can_receive(qp))
		wq_set_quiet(&qp->rq, qp->engine->space, true);
	qp_flush_stopped_queues(qp);
	qp->transport->receive_posted(qp);
}

void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi)
{
	if (queue == TERN_QUEUE_SEND)
		ring_sq(qp, pi);
	else
		ring_rq(qp, pi);
}
