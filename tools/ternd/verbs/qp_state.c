// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands and errors that change a QP's state. */
#include "transport/iwarp/stream.h"
#include "transport/roce/wire.h"
#include "transport/transport.h"
#include "verbs/engine.h"

/* Assumed: the base interface carries none of this. */
static const struct tern_policy base_policy = {
	.access = TERN_ACCESS_ALL,
	.timeout = 15, /* 134 ms */
	.retry_count = 7,
	.rnr_retry = TERN_RNR_FOREVER,
	.rnr_timer = 14, /* 1.28 ms */
	.max_reads = TERN_MAX_READS,
	.max_peer_reads = TERN_MAX_READS,
};

/* 537 ms, so that the retries outlast the set-up of a connection. */
#define IWARP_TIMEOUT 17
#define MTU_UNIT 128U

#define FROM(state) BIT(TERN_ROCE_##state)

/* The states from which each state can be asked for. */
static const u8 roce_sources[] = {
	[TERN_ROCE_RESET] = 0xff,
	[TERN_ROCE_INIT] = FROM(RESET) | FROM(INIT),
	[TERN_ROCE_RTR] = FROM(INIT),
	[TERN_ROCE_RTS] = FROM(RTR) | FROM(RTS) | FROM(SQD) | FROM(SQE),
	[TERN_ROCE_SQD] = FROM(RTS) | FROM(SQD),
	[TERN_ROCE_SQE] = 0,
	[TERN_ROCE_ERROR] = 0xff,
};

void qp_reset_policy(struct qp *qp)
{
	qp->policy = base_policy;
	if (!config_is_roce(qp->engine->config))
		qp->policy.timeout = IWARP_TIMEOUT;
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

void qp_post_event(struct qp *qp, enum qp_event kind, enum tern_event type)
{
	eq_post(&qp->engine->aeq, &qp->events[kind],
		FIELD_PREP(TERN_AEQE_TYPE, type), qp->qpn);
}

void qp_tell(struct qp *qp, enum qp_event event)
{
	static const enum tern_event types[] = {
		[QP_EVENT_ESTABLISHED] = TERN_EVENT_ESTABLISHED,
		[QP_EVENT_DRAINED] = TERN_EVENT_DRAINED,
		[QP_EVENT_LAST_WQE] = TERN_EVENT_LAST_WQE,
	};

	if (qp->wide)
		qp_post_event(qp, event, types[event]);
}

void qp_set_state(struct qp *qp, enum tern_roce_state state)
{
	bool was_connected = qp_can_receive(qp);
	bool fails = state == TERN_ROCE_ERROR && qp->state != state;

	qp->state = state;
	if (!qp_can_receive(qp)) {
		wire_acknowledge_last(qp);
		transport_stop(qp);
		qp->lost_completion = false;
	} else if (!was_connected) {
		start_connection(qp);
	}
	if (state == TERN_ROCE_RESET || fails)
		receive_give_up(qp);
	if (state == TERN_ROCE_RESET)
		restart_queues(qp);
	transport_state_changed(qp);
	if (fails && qp->srq)
		qp_tell(qp, QP_EVENT_LAST_WQE);
}

void qp_fail(struct qp *qp, enum tern_event event)
{
	qp_post_event(qp, QP_EVENT_ERROR, event);
	qp_set_state(qp, TERN_ROCE_ERROR);
}

void qp_connect_iwarp(struct qp *qp, const struct tern_connection *tcp)
{
	qp->tcp = *tcp;
	qp_set_state(qp, TERN_ROCE_RTS);
}

bool qp_may_enter(const struct qp *qp, u32 state)
{
	return state < ARRAY_SIZE(roce_sources) &&
	       roce_sources[state] & BIT(qp->state);
}
