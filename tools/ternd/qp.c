// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "adapter.h"
#include "doorbell.h"
#include "qp.h"
#include "transport.h"

struct qp *qp_find(const struct adapter *adapter, u32 qpn)
{
	if (!adapter->objects || qpn >= ADAPTER_QPS)
		return NULL;
	return adapter->objects->qps[qpn];
}

struct qp *qp_next(const struct adapter *adapter, u32 qpn)
{
	for (; adapter->objects && qpn < ADAPTER_QPS; qpn++)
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
			 enum tern_queue_type queue)
{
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
	wq->ring.depth = command_depth(FIELD_GET(TERN_QP_LOG_DEPTH, shape));
	wq->ring.entry_size = TERN_SLOT_SIZE;
	wq->cq = cq_find(adapter, FIELD_GET(TERN_QP_CQN, config));
	return wq->cq && ring_is_valid(&wq->ring, TERN_MAX_QUEUE_DEPTH);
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

enum command_status qp_create(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_create_qp *body = &command->request.create_qp;
	struct qp *copy, qp = {
		.adapter = adapter,
		.qpn = FIELD_GET(TERN_QP_NUMBER, le32toh(body->shape[0])),
		.pd = FIELD_GET(TERN_QP_NUMBER, le32toh(body->shape[1])),
		.context = decode_context(adapter, body),
		.rq_record = le64toh(body->record[TERN_QUEUE_RECV]),
	};

	if (adapter_is_roce(adapter))
		qp.type = FIELD_GET(TERN_QP_TYPE, le32toh(body->type));
	if (!qp.qpn || qp.qpn >= ADAPTER_QPS || qp_find(adapter, qp.qpn) ||
	    qp.type > TERN_QP_UD || qp.context == CONTEXT_NONE ||
	    !decode_queue(adapter, &qp.sq, body, TERN_QUEUE_SEND) ||
	    !decode_queue(adapter, &qp.rq, body, TERN_QUEUE_RECV))
		return COMMAND_INVALID;
	/* Assumed: nothing but its page size marks a kernel's QP. */
	qp.privileged = qp.context == CONTEXT_KERNEL &&
			qp.sq.ring.pages.shift == TERN_KERNEL_WQ_PAGE_SHIFT;

	copy = malloc(sizeof(*copy));
	if (!copy)
		return COMMAND_NO_ROOM;
	*copy = qp;
	transport_init(copy);
	qp.sq.cq->users++;
	qp.rq.cq->users++;
	adapter->objects->qps[qp.qpn] = copy;
	command->result[0] = FIELD_PREP(COOKIE_ADAPTER, adapter->index) |
			     qp.qpn;
	return COMMAND_OK;
}

void qp_free(struct qp *qp)
{
	transport_stop(qp);
	event_cancel(&qp->event);
	qp->sq.cq->users--;
	qp->rq.cq->users--;
	qp->adapter->objects->qps[qp->qpn] = NULL;
	free(qp);
}

enum command_status qp_destroy(struct adapter *adapter, struct command *command)
{
	struct qp *qp = qp_find(adapter, le32toh(command->request.word));

	if (!qp)
		return COMMAND_INVALID;
	qp_free(qp);
	return COMMAND_OK;
}

/* A PI never goes back, though a doorbell can lag behind its record. */
static void advance_pi(struct work_queue *wq, u16 pi)
{
	u16 outstanding = pi - wq->ci;

	if (outstanding <= wq->ring.depth &&
	    outstanding > (u16)(wq->pi - wq->ci))
		wq->pi = pi;
}

void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi)
{
	advance_pi(queue == TERN_QUEUE_SEND ? &qp->sq : &qp->rq, pi);
	transport_posted(qp, queue);
}

enum command_status qp_reflush(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_reflush *body = &command->request.reflush;
	struct qp *qp = qp_find(adapter, le32toh(body->qpn));

	if (!qp)
		return COMMAND_INVALID;
	if (qp->state == TERN_ROCE_ERROR) {
		qp_doorbell(qp, TERN_QUEUE_SEND, le32toh(body->sq_pi));
		qp_doorbell(qp, TERN_QUEUE_RECV, le32toh(body->rq_pi));
	}
	return COMMAND_OK;
}

void qp_complete(struct qp *qp, enum tern_queue_type queue, u8 opcode,
		 u8 status, struct tern_cqe *entry, bool solicited)
{
	struct work_queue *wq = queue == TERN_QUEUE_SEND ? &qp->sq : &qp->rq;

	if (status > TERN_WC_RETRY_EXCEEDED)
		status = TERN_WC_GENERAL;
	entry->header = htobe32(FIELD_PREP(TERN_CQE_OPCODE, opcode) |
				FIELD_PREP(TERN_CQE_QUEUE, queue) | status);
	entry->counter = htobe32(wq->ci);
	entry->qpn = htobe32(qp->qpn);
	cq_push(wq->cq, entry, solicited || status);
}
