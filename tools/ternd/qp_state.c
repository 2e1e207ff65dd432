// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands and errors that change a QP's state. */
#include <string.h>

#include "adapter.h"
#include "transport.h"

/* Assumed: the base interface carries none of these. */
#define ROCE_TIMEOUT 16 /* 268 ms */
#define IWARP_TIMEOUT 19 /* 2.1 s, so that retries outlast a set-up */
#define RETRY_COUNT 7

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

static void restart_queues(struct qp *qp)
{
	const void *record = dma_object(&qp->adapter->dma, qp->rq_record,
					sizeof(u64), DMA_READ);

	if (record)
		memcpy(&qp->stale_rq_record, record, sizeof(u64));
	qp->sq.pi = 0;
	qp->sq.ci = 0;
	qp->rq.pi = 0;
	qp->rq.ci = 0;
}

static void start_connection(struct qp *qp)
{
	struct adapter *adapter = qp->adapter;

	qp->connection = ++adapter->fabric->connections;
	qp->policy = (struct qp_policy){
		.mtu = port_path_mtu(adapter),
		.timeout = adapter_is_roce(adapter) ? ROCE_TIMEOUT :
						      IWARP_TIMEOUT,
		.retry_count = RETRY_COUNT,
	};
}

void qp_set_state(struct qp *qp, enum tern_roce_state state)
{
	bool was_connected = qp_can_receive(qp);

	qp->state = state;
	if (!qp_can_receive(qp))
		transport_stop(qp);
	else if (!was_connected)
		start_connection(qp);
	if (state == TERN_ROCE_RESET)
		restart_queues(qp);
	transport_state_changed(qp);
}

void qp_fail(struct qp *qp, enum tern_event event)
{
	eq_post(&qp->adapter->aeq, &qp->event,
		FIELD_PREP(TERN_AEQE_TYPE, event), qp->qpn);
	qp_set_state(qp, TERN_ROCE_ERROR);
}

static enum command_status modify_roce(struct qp *qp, u32 state,
				       const struct tern_cmd_modify_roce *body)
{
	u32 mask = le32toh(body->mask);

	if (state >= ARRAY_SIZE(roce_sources) ||
	    !(roce_sources[state] & BIT(qp->state)))
		return COMMAND_INVALID;
	if (mask & TERN_SET_QKEY)
		qp->qkey = le32toh(body->qkey);
	if (mask & TERN_SET_AV)
		qp->av = body->av;
	if (mask & TERN_SET_DEST_QPN)
		qp->dest_qpn = le32toh(body->dest_qpn) & TERN_MODIFY_QPN;
	if (mask & TERN_SET_SEND_PSN && qp->state < TERN_ROCE_RTS)
		qp->send_psn = le32toh(body->send_psn) & TERN_PSN_MASK;
	if (mask & TERN_SET_RECV_PSN && qp->state < TERN_ROCE_RTR)
		qp->recv_psn = le32toh(body->recv_psn) & TERN_PSN_MASK;
	qp_set_state(qp, state);
	return COMMAND_OK;
}

static enum command_status
modify_iwarp(struct qp *qp, u32 state, const struct tern_cmd_modify_iwarp *body)
{
	if (state < TERN_IWARP_RTS || state > TERN_IWARP_ERROR)
		return COMMAND_INVALID;
	if (state != TERN_IWARP_RTS) {
		qp_set_state(qp, TERN_ROCE_ERROR);
		return COMMAND_OK;
	}
	if (qp_can_receive(qp))
		return COMMAND_INVALID;
	qp->tcp = body->connection;
	qp_set_state(qp, TERN_ROCE_RTS);
	return COMMAND_OK;
}

enum command_status qp_modify(struct adapter *adapter, struct command *command)
{
	u32 target = le32toh(command->request.word);
	u32 state = FIELD_GET(TERN_MODIFY_STATE, target);
	struct qp *qp = qp_find(adapter, FIELD_GET(TERN_MODIFY_QPN, target));

	if (!qp)
		return COMMAND_INVALID;
	if (adapter_is_roce(adapter))
		return modify_roce(qp, state, &command->request.modify_roce);
	return modify_iwarp(qp, state, &command->request.modify_iwarp);
}

enum command_status qp_query(struct adapter *adapter, struct command *command)
{
	struct qp *qp = qp_find(adapter, le32toh(command->request.word));

	if (!qp)
		return COMMAND_INVALID;
	command->result[0] = FIELD_PREP(TERN_QUERY_STATE, qp->state) |
			     FIELD_PREP(TERN_QUERY_RECV_PSN, qp->recv_psn) |
			     FIELD_PREP(TERN_QUERY_SEND_PSN, qp->send_psn);
	if (qp->state == TERN_ROCE_SQD && transport_is_busy(qp))
		command->result[0] |= TERN_QUERY_DRAINING;
	return COMMAND_OK;
}
