// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands that change or report the state and attributes of a QP. */
#include "device/adapter.h"
#include "device/commands.h"
#include "device/fabric.h"
#include "transport/iwarp/shortcut.h"
#include "verbs/qp_state.h"
#include "verbs/qp_task.h"

static enum tern_cmd_status modify_roce(struct qp *qp, u32 state,
					const struct tern_cmd_modify_roce *body,
					const struct tern_policy *policy)
{
	u32 mask = le32toh(body->mask);

	if (!qp_may_enter(qp, state))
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

static enum tern_cmd_status
modify_iwarp(struct adapter *adapter, struct qp *qp, u32 state,
	     const struct tern_cmd_modify_iwarp *body)
{
	if (state == TERN_IWARP_IDLE && qp->wide) {
		qp_set_state(qp, TERN_ROCE_RESET);
		qp_reset_policy(qp);
		return TERN_CMD_OK;
	}
	if (state < TERN_IWARP_RTS || state > TERN_IWARP_ERROR)
		return TERN_CMD_INVALID;
	if (state != TERN_IWARP_RTS) {
		qp_set_state(qp, TERN_ROCE_ERROR);
		return TERN_CMD_OK;
	}
	if (qp_can_receive(qp))
		return TERN_CMD_INVALID;
	if (adapter->settings.retransmissions)
		qp->policy.retry_count = adapter->settings.retransmissions;
	iwarp_connect(qp, &adapter->fabric->pairings, body);
	return TERN_CMD_OK;
}

static enum tern_cmd_status modify(struct adapter *adapter,
				   const struct tern_cmd *request,
				   const struct tern_policy *policy)
{
	u32 target = le32toh(request->word);
	u32 state = FIELD_GET(TERN_MODIFY_STATE, target);
	struct qp *qp =
		qp_find(engine_of(adapter), FIELD_GET(TERN_MODIFY_QPN, target));

	if (!qp)
		return TERN_CMD_INVALID;
	if (config_is_roce(qp->engine->config))
		return modify_roce(qp, state, &request->modify_roce, policy);
	return modify_iwarp(adapter, qp, state, &request->modify_iwarp);
}

enum tern_cmd_status cmd_modify_qp(struct adapter *adapter,
				   struct command *command)
{
	return modify(adapter, &command->request, NULL);
}

enum tern_cmd_status cmd_modify_qp_policy(struct adapter *adapter,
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

enum tern_cmd_status cmd_set_iwarp_policy(struct adapter *adapter,
					  struct command *command)
{
	const struct tern_cmd_iwarp_policy *body =
		&command->request.iwarp_policy;
	struct qp *qp = qp_find(engine_of(adapter), le32toh(body->qpn));

	if (!qp || body->max_reads > TERN_MAX_READS ||
	    body->max_peer_reads > TERN_MAX_READS)
		return TERN_CMD_INVALID;
	qp->policy.access = body->access;
	qp->policy.max_reads = body->max_reads;
	qp->policy.max_peer_reads = body->max_peer_reads;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_query_qp(struct adapter *adapter,
				  struct command *command)
{
	struct qp *qp =
		qp_find(engine_of(adapter), le32toh(command->request.word));

	if (!qp)
		return TERN_CMD_INVALID;
	command->result[0] =
		FIELD_PREP(TERN_QUERY_STATE, qp->state) |
		FIELD_PREP(TERN_QUERY_RECV_PSN, qp_progress(qp).recv_psn) |
		FIELD_PREP(TERN_QUERY_SEND_PSN, qp_progress(qp).send_psn);
	if (qp->state == TERN_ROCE_SQD && qp->window.started)
		command->result[0] |= TERN_QUERY_DRAINING;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_reflush(struct adapter *adapter,
				 struct command *command)
{
	const struct tern_cmd_reflush *body = &command->request.reflush;
	struct qp *qp = qp_find(engine_of(adapter), le32toh(body->qpn));

	if (!qp)
		return TERN_CMD_INVALID;
	if (qp->state == TERN_ROCE_ERROR) {
		qp_doorbell(qp, TERN_QUEUE_SEND, le32toh(body->sq_pi));
		qp_doorbell(qp, TERN_QUEUE_RECV, le32toh(body->rq_pi));
	}
	return TERN_CMD_OK;
}
