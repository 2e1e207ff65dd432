// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/iwarp/stream.h"
#include "transport/roce/wire.h"
#include "transport/transport.h"
#include "verbs/engine.h"
#include "verbs/qp.h"
#include "verbs/srq.h"

struct qp *qp_find(const struct engine *engine, u32 qpn)
{
	if (!engine->objects || qpn >= engine_qps(engine))
		return NULL;
	return engine->objects->qps[qpn];
}

struct qp *qp_next(const struct engine *engine, u32 qpn)
{
	for (; engine->objects && qpn <= engine->objects->highest_qp; qpn++)
		if (engine->objects->qps[qpn])
			return engine->objects->qps[qpn];
	return NULL;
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

enum tern_cmd_status qp_create(const struct qp *model)
{
	struct engine *engine = model->engine;
	struct qp *qp;

	if (!model->qpn || model->qpn >= engine_qps(engine) ||
	    qp_find(engine, model->qpn))
		return TERN_CMD_INVALID;
	qp = malloc(sizeof(*qp));
	if (!qp)
		return TERN_CMD_NO_ROOM;
	*qp = *model;
	qp_reset_policy(qp);
	transport_init(qp);
	count_as_user(qp, 1);
	engine->objects->qps[qp->qpn] = qp;
	engine->objects->highest_qp = MAX(engine->objects->highest_qp, qp->qpn);
	return TERN_CMD_OK;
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
	qp->engine->objects->qps[qp->qpn] = NULL;
	free(qp);
}

void qp_destroy(struct qp *qp)
{
	wire_acknowledge_last(qp);
	receive_give_up(qp);
	qp_free(qp);
}

void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi)
{
	wq_advance(queue == TERN_QUEUE_SEND ? &qp->sq : &qp->rq, pi);
	if (queue == TERN_QUEUE_SEND)
		polling_consider(qp);
	/* Receives need no doorbell until a message finds none. */
	else if (qp->wide && qp->rq.ring.depth && qp_can_receive(qp))
		wq_set_quiet(&qp->rq, qp->engine->space, true);
	transport_posted(qp, queue);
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
