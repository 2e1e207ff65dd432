// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "verbs/qp_report.h"
#include "verbs/qp_state.h"
#include "verbs/requester.h"
#include "verbs/retry.h"

/* The base interface carries none of these attributes, so they are assumed. */
static const struct tern_policy base_policy = {
	.access = TERN_ACCESS_ALL,
	.retry_count = 7,
	.rnr_retry = TERN_RNR_FOREVER,
	.rnr_timer = 14, /* 1.28 ms */
	.max_reads = TERN_MAX_READS,
	.max_peer_reads = TERN_MAX_READS,
};

#define MTU_UNIT 128U

#define FROM(state) BIT(TERN_ROCE_##state)

/* These are the states from which software may ask for each state. */
static const u8 roce_sources[] = {
	[TERN_ROCE_RESET] = 0xff,
	[TERN_ROCE_INIT] = FROM(RESET) | FROM(INIT),
	[TERN_ROCE_RTR] = FROM(INIT),
	[TERN_ROCE_RTS] = FROM(RTR) | FROM(RTS) | FROM(SQD) | FROM(SQE),
	[TERN_ROCE_SQD] = FROM(RTS) | FROM(SQD),
	[TERN_ROCE_SQE] = 0,
	[TERN_ROCE_ERROR] = 0xff,
};

bool qp_may_enter(const struct qp *qp, u32 state)
{
	return state < ARRAY_SIZE(roce_sources) &&
	       roce_sources[state] & BIT(qp->state);
}

void qp_reset_policy(struct qp *qp)
{
	qp->policy = base_policy;
	qp->policy.timeout = qp->transport->default_timeout;
}

static void restart_queues(struct qp *qp)
{
	polling_forget(qp);
	wq_set_quiet(&qp->rq, qp->engine->space, false);
	record_read(qp->engine->space, qp->rq.record, &qp->stale_rq_record);
	qp->sq.pi = 0;
	qp->sq.ci = 0;
	qp->rq.pi = 0;
	qp->rq.ci = 0;
}

static void start_connection(struct qp *qp)
{
	qp->connection = ++qp->engine->group->connections;
	qp->msn = 0;
	qp->established = false;
	qp->mtu = qp->policy.mtu ? MTU_UNIT << qp->policy.mtu :
				   port_path_mtu(qp->engine);
}

static void stop_requester(struct qp *qp)
{
	if (qp->transport->stop_requester)
		qp->transport->stop_requester(qp);
	qp->window = (struct send_window){};
	retry_progress(qp);
}

void qp_disconnect(struct qp *qp, enum stop_cause cause)
{
	stop_requester(qp);
	qp->transport->stop(qp, cause);
	free(qp->atomics);
	qp->atomics = NULL;
	qp->lost_completion = false;
	task_cancel(&qp->task);
}

void qp_flush_stopped_queues(struct qp *qp)
{
	if (qp->state == TERN_ROCE_ERROR || qp->state == TERN_ROCE_SQE)
		requester_flush(qp);
	if (qp->state == TERN_ROCE_ERROR)
		receive_flush(qp);
}

static void enter(struct qp *qp, enum tern_roce_state state,
		  enum stop_cause cause)
{
	bool was_connected = qp_can_receive(qp);
	bool fails = state == TERN_ROCE_ERROR && qp->state != state;

	qp->state = state;
	if (!qp_can_receive(qp))
		qp_disconnect(qp, cause);
	else if (!was_connected)
		start_connection(qp);
	else if (state == TERN_ROCE_SQE)
		stop_requester(qp);
	if (state == TERN_ROCE_RESET || fails)
		receive_give_up(qp);
	if (state == TERN_ROCE_RESET)
		restart_queues(qp);
	qp_flush_stopped_queues(qp);
	if (qp_can_receive(qp))
		qp_schedule(qp);
	if (fails && qp->srq)
		qp_post_wide_event(qp, QP_EVENT_LAST_WQE);
}

void qp_set_state(struct qp *qp, enum tern_roce_state state)
{
	enter(qp, state, STOP_REQUESTED);
}

void qp_enter_error(struct qp *qp)
{
	enter(qp, TERN_ROCE_ERROR, STOP_FAILED);
}

void qp_fail(struct qp *qp, enum tern_event event)
{
	qp_post_event(qp, QP_EVENT_ERROR, event);
	qp_enter_error(qp);
}

void qp_fail_sq(struct qp *qp)
{
	enter(qp, qp->traits->reliable ? TERN_ROCE_ERROR : TERN_ROCE_SQE,
	      STOP_FAILED);
}
