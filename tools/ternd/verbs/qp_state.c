// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands and errors that change a QP's state. */
#include "device/adapter.h"
#include "transport/iwarp/stream.h"
#include "transport/roce/wire.h"
#include "transport/transport.h"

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
	if (!adapter_is_roce(qp->adapter))
		qp->policy.timeout = IWARP_TIMEOUT;
}

static void restart_queues(struct qp *qp)
{
	polling_forget(qp);
	wq_set_quiet(&qp->rq, &qp->adapter->space, false);
	record_read(&qp->adapter->space, qp->rq.record, &qp->stale_rq_record);
	qp->sq.pi = 0;
	qp->sq.ci = 0;
	qp->rq.pi = 0;
	qp->rq.ci = 0;
}

static void start_connection(struct qp *qp)
{
	qp->connection = ++qp->adapter->fabric->connections;
	qp->msn = 0;
	qp->established = false;
	qp->mtu = qp->policy.mtu ? MTU_UNIT << qp->policy.mtu :
				   port_path_mtu(qp->adapter);
}

void qp_post_event(struct qp *qp, enum qp_event kind, enum tern_event type)
{
	eq_post(&qp->adapter->aeq, &qp->events[kind],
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

static enum tern_cmd_status modify_roce(struct qp *qp, u32 state,
					const struct tern_cmd_modify_roce *body,
					const struct tern_policy *policy)
{
	u32 mask = le32toh(body->mask);

	if (state >= ARRAY_SIZE(roce_sources) ||
	    !(roce_sources[state] & BIT(qp->state)))
		return TERN_CMD_INVALID;
	if (policy)
		qp->policy = *policy;
	else if (qp->state == TERN_ROCE_RESET)
		qp_reset_policy(qp);
	qp->report_drained = state == TERN_ROCE_SQD &&
			     mask & TERN_SET_REPORT_DRAINED;
	if (mask & TERN_SET_QKEY)
		qp->qkey = le32toh(body->qkey);
	if (mask & TERN_SET_AV)
		qp->av = body->av;
	if (mask & TERN_SET_DEST_QPN)
		qp->dest_qpn = le32toh(body->dest_qpn) &
			       (qp->wide ? TERN_PSN_MASK : TERN_MODIFY_QPN);
	if (mask & TERN_SET_SEND_PSN && qp->state < TERN_ROCE_RTS)
		qp->send_psn = le32toh(body->send_psn) & TERN_PSN_MASK;
	if (mask & TERN_SET_RECV_PSN && qp->state < TERN_ROCE_RTR)
		qp->recv_psn = le32toh(body->recv_psn) & TERN_PSN_MASK;
	qp_set_state(qp, state);
	return TERN_CMD_OK;
}

void qp_connect_iwarp(struct qp *qp, const struct tern_connection *tcp)
{
	qp->tcp = *tcp;
	qp_set_state(qp, TERN_ROCE_RTS);
}

static enum tern_cmd_status
modify_iwarp(struct qp *qp, u32 state, const struct tern_cmd_modify_iwarp *body)
{
	if (state == TERN_IWARP_IDLE && qp->wide) {
		iwarp_close(qp);
		qp_set_state(qp, TERN_ROCE_RESET);
		qp_reset_policy(qp);
		return TERN_CMD_OK;
	}
	if (state < TERN_IWARP_RTS || state > TERN_IWARP_ERROR)
		return TERN_CMD_INVALID;
	if (state != TERN_IWARP_RTS) {
		iwarp_close(qp);
		qp_set_state(qp, TERN_ROCE_ERROR);
		return TERN_CMD_OK;
	}
	if (qp_can_receive(qp))
		return TERN_CMD_INVALID;
	qp_connect_iwarp(qp, &body->connection);
	return TERN_CMD_OK;
}

static enum tern_cmd_status modify(struct adapter *adapter,
				   const struct tern_cmd *request,
				   const struct tern_policy *policy)
{
	u32 target = le32toh(request->word);
	u32 state = FIELD_GET(TERN_MODIFY_STATE, target);
	struct qp *qp = qp_find(adapter, FIELD_GET(TERN_MODIFY_QPN, target));

	if (!qp)
		return TERN_CMD_INVALID;
	if (adapter_is_roce(adapter))
		return modify_roce(qp, state, &request->modify_roce, policy);
	return modify_iwarp(qp, state, &request->modify_iwarp);
}

enum tern_cmd_status qp_modify(struct adapter *adapter, struct command *command)
{
	return modify(adapter, &command->request, NULL);
}

enum tern_cmd_status qp_modify_policy(struct adapter *adapter,
				      struct command *command)
{
	const struct tern_policy *policy = &command->request.modify_roce.policy;

	if (policy->mtu > 5 || policy->timeout > 31 ||
	    policy->retry_count > 7 || policy->rnr_retry > 7 ||
	    policy->rnr_timer > 31 || policy->max_reads > TERN_MAX_READS ||
	    policy->max_peer_reads > TERN_MAX_READS)
		return TERN_CMD_INVALID;
	return modify(adapter, &command->request, policy);
}

enum tern_cmd_status qp_set_iwarp_policy(struct adapter *adapter,
					 struct command *command)
{
	const struct tern_cmd_iwarp_policy *body =
		&command->request.iwarp_policy;
	struct qp *qp = qp_find(adapter, le32toh(body->qpn));

	if (!qp || body->max_reads > TERN_MAX_READS ||
	    body->max_peer_reads > TERN_MAX_READS)
		return TERN_CMD_INVALID;
	qp->policy.access = body->access;
	qp->policy.max_reads = body->max_reads;
	qp->policy.max_peer_reads = body->max_peer_reads;
	return TERN_CMD_OK;
}

enum tern_cmd_status qp_query(struct adapter *adapter, struct command *command)
{
	struct qp *qp = qp_find(adapter, le32toh(command->request.word));

	if (!qp)
		return TERN_CMD_INVALID;
	command->result[0] = FIELD_PREP(TERN_QUERY_STATE, qp->state) |
			     FIELD_PREP(TERN_QUERY_RECV_PSN, qp->recv_psn) |
			     FIELD_PREP(TERN_QUERY_SEND_PSN, qp->send_psn);
	if (qp->state == TERN_ROCE_SQD && qp->window.started)
		command->result[0] |= TERN_QUERY_DRAINING;
	return TERN_CMD_OK;
}
