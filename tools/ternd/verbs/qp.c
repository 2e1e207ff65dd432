// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "verbs/qp.h"
#include "verbs/qp_state.h"
#include "verbs/qp_task.h"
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
	qp = calloc(1, sizeof(*qp) + model->transport->state_size);
	if (!qp)
		return TERN_CMD_NO_ROOM;
	*qp = *model;
	qp_reset_policy(qp);
	qp_task_init(qp);
	qp->transport->init(qp);
	count_as_user(qp, 1);
	engine->objects->qps[qp->qpn] = qp;
	engine->objects->highest_qp = MAX(engine->objects->highest_qp, qp->qpn);
	return TERN_CMD_OK;
}

static void free_qp(struct qp *qp, enum stop_cause cause)
{
	polling_forget(qp);
	qp_disconnect(qp, cause);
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
	receive_give_up(qp);
	free_qp(qp, STOP_REQUESTED);
}

void qp_discard(struct qp *qp)
{
	free_qp(qp, STOP_ADAPTER_RESET);
}
