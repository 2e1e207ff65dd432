// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "verbs/engine.h"
#include "verbs/receive.h"
#include "verbs/srq.h"

struct srq *srq_find(const struct engine *engine, u32 number)
{
	return number < TERN_MAX_SRQS ? engine->objects->srqs[number] : NULL;
}

enum tern_cmd_status srq_create(const struct srq *model)
{
	struct engine *engine = model->engine;
	struct srq *srq;

	if (!model->number || model->number >= TERN_MAX_SRQS ||
	    srq_find(engine, model->number) ||
	    !model->xrc_domain != !model->wq.cq)
		return TERN_CMD_INVALID;
	srq = malloc(sizeof(*srq));
	if (!srq)
		return TERN_CMD_NO_ROOM;
	*srq = *model;
	wait_list_init(&srq->waiters, engine->group->sched);
	if (srq->wq.cq)
		srq->wq.cq->users++;
	engine->objects->srqs[srq->number] = srq;
	engine->objects->highest_srq =
		MAX(engine->objects->highest_srq, srq->number);
	return TERN_CMD_OK;
}

enum tern_cmd_status srq_resize(struct srq *srq, const struct ring *ring,
				u64 record)
{
	if (ring->depth < srq->wq.ring.depth)
		return TERN_CMD_INVALID;
	wq_listen(&srq->wq, srq->engine->space);
	srq->wq.ring = *ring;
	srq->wq.record = record;
	return TERN_CMD_OK;
}

void srq_free(struct srq *srq)
{
	/* XRC lets an SRQ go while a message is arriving. */
	while (!LIST_EMPTY(&srq->taken))
		receive_forget(LIST_FIRST(&srq->taken));
	wait_list_release(&srq->waiters);
	event_cancel(&srq->limit_event);
	if (srq->wq.cq)
		srq->wq.cq->users--;
	srq->engine->objects->srqs[srq->number] = NULL;
	free(srq);
}

void srq_doorbell(struct srq *srq, u16 pi)
{
	wq_advance(&srq->wq, pi);
	wq_set_quiet(&srq->wq, srq->engine->space, true);
	wait_list_wake(&srq->waiters);
}

void srq_consume(struct srq *srq)
{
	srq->wq.ci++;
	if (wq_outstanding(&srq->wq) >= srq->limit)
		return;
	wq_follow_record(&srq->wq, srq->engine->space);
	if (wq_outstanding(&srq->wq) >= srq->limit)
		return;
	srq->limit = 0;
	eq_post(&srq->engine->aeq, &srq->limit_event,
		FIELD_PREP(TERN_AEQE_TYPE, TERN_EVENT_SRQ_LIMIT), srq->number);
}
