// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "device/adapter.h"
#include "device/doorbell.h"
#include "transport/iwarp/stream.h"
#include "transport/roce/wire.h"
#include "transport/transport.h"
#include "verbs/qp.h"
#include "verbs/srq.h"

struct qp *qp_find(const struct adapter *adapter, u32 qpn)
{
	if (!adapter->objects || qpn >= adapter_qps(adapter))
		return NULL;
	return adapter->objects->qps[qpn];
}

struct qp *qp_next(const struct adapter *adapter, u32 qpn)
{
	for (; adapter->objects && qpn <= adapter->objects->highest_qp; qpn++)
		if (adapter->objects->qps[qpn])
			return adapter->objects->qps[qpn];
	return NULL;
}

struct sched *qp_sched(const struct qp *qp)
{
	return &qp->adapter->fabric->sched;
}

static bool decode_queue(struct adapter *adapter, struct work_queue *wq,
			 const struct tern_cmd_create_qp *body,
			 enum tern_queue_type queue, bool wide)
{
	u32 stride = wide ? ring_size_from_log(body->log_stride[queue]) :
			    TERN_SLOT_SIZE;
	u32 shape = le32toh(body->shape[queue]);
	u32 config = le32toh(body->config[queue]);
	u32 layout = le32toh(body->layout[queue]);
	struct pages *pages = &wq->ring.pages;

	pages->addr[0] = le64toh(body->addr[queue]);
	for (int i = 1; i < TERN_INLINE_PAGES; i++)
		pages->addr[i] = le64toh(body->more_pages[queue][i - 1]);
	pages->count = FIELD_GET(TERN_QP_PAGES, layout);
	pages->shift = FIELD_GET(TERN_QP_PAGE_SIZE, config) + TERN_PAGE_SHIFT;
	pages->level = layout & TERN_QP_IN_TABLE;
	wq->ring.offset = layout & TERN_QP_OFFSET;
	wq->ring.depth =
		ring_size_from_log(FIELD_GET(TERN_QP_LOG_DEPTH, shape));
	wq->ring.entry_size = stride;
	wq->record = le64toh(body->record[queue]);
	wq->cq = cq_find(adapter, FIELD_GET(TERN_QP_CQN, config));
	if (wide && !body->log_stride[queue]) {
		wq->ring.depth = 0;
		return true;
	}
	return wq->cq && stride_is_valid(stride) &&
	       ring_is_valid(&wq->ring, queue == TERN_QUEUE_RECV ?
						profile_of(adapter)->rq_depth :
						TERN_MAX_QUEUE_DEPTH);
}

static u32 decode_context(const struct adapter *adapter,
			  const struct tern_cmd_create_qp *body)
{
	u32 context;

	if (!(le32toh(body->config[TERN_QUEUE_SEND]) & TERN_QP_EXTENDED_DB))
		return CONTEXT_KERNEL;
	context = doorbell_context(adapter, le16toh(body->sq_db_page),
				   PAGE_NAMED_SQ);
	if (context !=
	    doorbell_context(adapter, le16toh(body->rq_db_page), PAGE_NAMED_RQ))
		return CONTEXT_NONE;
	return context;
}

static bool decode_wide(struct qp *qp, const struct tern_cmd_create_qp *body)
{
	qp->privileged = le16toh(body->flags) & TERN_QP_PRIVILEGED;
	qp->srq = srq_find(qp->adapter, le32toh(body->srqn));
	if (qp->sq.ring.depth && qp->sq.ring.entry_size < TERN_MIN_SQ_STRIDE)
		return false;
	if (qp->sq.ring.depth && !qp->traits->operations)
		return false;
	if (!qp->traits->own_receives)
		return !body->srqn && !qp->rq.ring.depth;
	return !body->srqn || (qp->srq && !qp->srq->xrc_domain && qp->rq.cq &&
			       !qp->rq.ring.depth);
}

static bool decode_base(struct qp *qp)
{
	/* Assumed: nothing but its page size marks a kernel's QP. */
	qp->privileged = qp->context == CONTEXT_KERNEL &&
			 qp->sq.ring.pages.shift == TERN_KERNEL_WQ_PAGE_SHIFT;
	return qp->traits->base;
}

static void count_as_user(const struct qp *qp, int change)
{
	if (qp->sq.cq)
		qp->sq.cq->users += change;
	if (qp->rq.cq)
		qp->rq.cq->users += change;
	if (qp->srq)
		qp->srq->users += change;
}

static enum tern_cmd_status create(struct adapter *adapter,
				   struct command *command, bool wide)
{
	const struct tern_cmd_create_qp *body = &command->request.create_qp;
	struct qp *copy, qp = {
		.adapter = adapter,
		.qpn = FIELD_GET(TERN_QP_NUMBER, le32toh(body->shape[0])),
		.pd = FIELD_GET(TERN_QP_NUMBER, le32toh(body->shape[1])),
		.context = decode_context(adapter, body),
		.wide = wide,
	};

	qp.traits = qp_traits_of(
		adapter_is_roce(adapter) ?
			FIELD_GET(TERN_QP_TYPE, le32toh(body->type)) :
			TERN_QP_RC);
	if (!qp.traits || !qp.qpn || qp.qpn >= adapter_qps(adapter) ||
	    qp_find(adapter, qp.qpn) || qp.context == CONTEXT_NONE ||
	    !decode_queue(adapter, &qp.sq, body, TERN_QUEUE_SEND, wide) ||
	    !decode_queue(adapter, &qp.rq, body, TERN_QUEUE_RECV, wide) ||
	    !(wide ? decode_wide(&qp, body) : decode_base(&qp)))
		return TERN_CMD_INVALID;

	copy = malloc(sizeof(*copy));
	if (!copy)
		return TERN_CMD_NO_ROOM;
	*copy = qp;
	qp_reset_policy(copy);
	transport_init(copy);
	count_as_user(copy, 1);
	adapter->objects->qps[qp.qpn] = copy;
	adapter->objects->highest_qp =
		MAX(adapter->objects->highest_qp, qp.qpn);
	command->result[0] = FIELD_PREP(COOKIE_ADAPTER, adapter->port.number) |
			     qp.qpn;
	return TERN_CMD_OK;
}

enum tern_cmd_status qp_create(struct adapter *adapter, struct command *command)
{
	return create(adapter, command, false);
}

enum tern_cmd_status qp_create_wide(struct adapter *adapter,
				    struct command *command)
{
	return create(adapter, command, true);
}

void qp_free(struct qp *qp)
{
	polling_forget(qp);
	iwarp_close(qp);
	transport_stop(qp);
	receive_forget(&qp->receive);
	groups_leave_all(qp);
	for (int i = 0; i < QP_EVENTS; i++)
		event_cancel(&qp->events[i]);
	count_as_user(qp, -1);
	qp->adapter->objects->qps[qp->qpn] = NULL;
	free(qp);
}

enum tern_cmd_status qp_destroy(struct adapter *adapter,
				struct command *command)
{
	struct qp *qp = qp_find(adapter, le32toh(command->request.word));

	if (!qp)
		return TERN_CMD_INVALID;
	wire_acknowledge_last(qp);
	receive_give_up(qp);
	qp_free(qp);
	return TERN_CMD_OK;
}

void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi)
{
	wq_advance(queue == TERN_QUEUE_SEND ? &qp->sq : &qp->rq, pi);
	if (queue == TERN_QUEUE_SEND)
		polling_consider(qp);
	/* Receives need no doorbell until a message finds none. */
	else if (qp->wide && qp->rq.ring.depth && qp_can_receive(qp))
		wq_set_quiet(&qp->rq, &qp->adapter->space, true);
	transport_posted(qp, queue);
}

enum tern_cmd_status qp_reflush(struct adapter *adapter,
				struct command *command)
{
	const struct tern_cmd_reflush *body = &command->request.reflush;
	struct qp *qp = qp_find(adapter, le32toh(body->qpn));

	if (!qp)
		return TERN_CMD_INVALID;
	if (qp->state == TERN_ROCE_ERROR) {
		qp_doorbell(qp, TERN_QUEUE_SEND, le32toh(body->sq_pi));
		qp_doorbell(qp, TERN_QUEUE_RECV, le32toh(body->rq_pi));
	}
	return TERN_CMD_OK;
}

void qp_complete(struct qp *qp, const struct completion *completion,
		 struct tern_cqe *entry)
{
	entry->header = htobe32(
		FIELD_PREP(TERN_CQE_OPCODE, completion->opcode) |
		FIELD_PREP(TERN_CQE_QUEUE, completion->queue) |
		status_encode(completion->error, completion->queue, qp->wide));
	entry->counter = htobe32(completion->counter);
	entry->qpn = htobe32(qp->qpn);
	cq_push(completion->cq, entry,
		completion->solicited || completion->error.reason);
	/* The caller is in the middle of a request, so the QP fails later. */
	if (completion->cq->failed && qp->wide && qp_can_receive(qp)) {
		qp->lost_completion = true;
		task_queue(qp_sched(qp), &qp->task);
	}
}
