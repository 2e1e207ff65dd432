// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "verbs/cq.h"
#include "verbs/engine.h"

#define OWNER_BYTE 0

struct cq *cq_find(const struct engine *engine, u32 cqn)
{
	if (!engine->objects || cqn >= engine_cqs(engine))
		return NULL;
	return engine->objects->cqs[cqn];
}

static struct sched *cq_sched(const struct cq *cq)
{
	return cq->engine->group->sched;
}

static void notify(struct cq *cq)
{
	moderation_announced(&cq->moderation, cq_sched(cq));
	cq->arm = CQ_UNARMED;
	cq->used_sequences = BIT(cq->arm_sequence);
	cq->announced_pi = cq->pi;
	eq_post(cq->eq, &cq->completion_event, cq->cqn, cq->pi & TERN_DB_CI);
}

static void end_moderation(struct timer *timer)
{
	notify(container_of(timer, struct cq, moderation.timer));
}

enum tern_cmd_status cq_create(const struct cq *model)
{
	struct engine *engine = model->engine;
	struct cq *cq;

	if (!model->cqn || model->cqn >= engine_cqs(engine) ||
	    cq_find(engine, model->cqn) || !model->eq->engine ||
	    !ring_is_valid(&model->ring, limits_of(engine)->cq_depth))
		return TERN_CMD_INVALID;
	cq = malloc(sizeof(*cq));
	if (!cq)
		return TERN_CMD_NO_ROOM;
	*cq = *model;
	cq->moderation.timer.expire = end_moderation;
	engine->objects->cqs[cq->cqn] = cq;
	return TERN_CMD_OK;
}

void cq_free(struct cq *cq)
{
	timer_stop(cq_sched(cq), &cq->moderation.timer);
	event_cancel(&cq->completion_event);
	event_cancel(&cq->error_event);
	cq->engine->objects->cqs[cq->cqn] = NULL;
	free(cq);
}

/* Return how many entries software has not polled, going by its record. */
static u32 unpolled_now(struct cq *cq)
{
	u64 ci;

	if (record_read(cq->engine->space, cq->record, &ci) &&
	    cq->pi - (u32)ci <= cq->ring.depth)
		cq->ci = ci;
	return cq->pi - cq->ci;
}

enum tern_cmd_status cq_resize(struct cq *cq, const struct ring *ring,
			       u64 record)
{
	struct address_space *space = cq->engine->space;
	struct tern_cqe entry;
	u32 count;

	if (!cq->wide || ring->entry_size != sizeof(entry))
		return TERN_CMD_INVALID;
	count = unpolled_now(cq);
	if (count > MIN(ring->depth, cq->ring.depth))
		return TERN_CMD_INVALID;
	for (u32 i = 0; i < count; i++) {
		if (!ring_read(space, &cq->ring, cq->ci + i, &entry))
			return TERN_CMD_INVALID;
		entry.header &= ~htobe32(TERN_CQE_OWNER);
		if (!ring_publish(space, ring, i, &entry, OWNER_BYTE))
			return TERN_CMD_INVALID;
	}
	cq->ring = *ring;
	cq->record = record;
	cq->solicited_pi -= cq->ci;
	cq->announced_pi -= cq->ci;
	cq->pi = count;
	cq->ci = 0;
	return TERN_CMD_OK;
}

void cq_doorbell(struct cq *cq, u64 value)
{
	u32 after_ci = (cq->pi - FIELD_GET(TERN_DB_CI, value)) & TERN_DB_CI;
	u32 unpolled = cq->wide ? unpolled_now(cq) : after_ci;
	/* We assume that entries that an event has announced give no second one. */
	u32 news = MIN(unpolled, cq->pi - cq->announced_pi);
	u8 sequence = FIELD_GET(TERN_DB_EVENT_COUNT, value);
	bool solicited_only = value & TERN_DB_SOLICITED;
	bool adaptive = cq->moderation.adaptive;

	cq->ci = cq->pi - unpolled;
	if (!(value & TERN_DB_ARM))
		return;
	/* Software has not yet taken the last event, so this arm is a repeat. */
	if (cq->heeds_sequence && cq->used_sequences & BIT(sequence)) {
		cq->engine->counters[COUNT_REPEATED_ARMS]++;
		return;
	}
	cq->arm_sequence = sequence;
	if (adaptive)
		news = MIN(news, after_ci);
	cq->arm = MAX(cq->arm, solicited_only ? CQ_ARMED_SOLICITED : CQ_ARMED);
	moderation_armed(&cq->moderation, cq_sched(cq));
	if (news > (cq->arm == CQ_ARMED ? 0 : cq->pi - cq->solicited_pi) &&
	    (!adaptive ||
	     moderation_admits(&cq->moderation, cq_sched(cq), news)))
		notify(cq);
}

void cq_restore_sequence(struct cq *cq, u64 record)
{
	cq->used_sequences = BIT(FIELD_GET(TERN_DB_EVENT_COUNT, record));
}

void cq_fail(struct cq *cq)
{
	cq->failed = true;
	eq_post(&cq->engine->aeq, &cq->error_event,
		FIELD_PREP(TERN_AEQE_TYPE, TERN_EVENT_CQ_ERROR), cq->cqn);
}

bool cq_is_roomy(struct cq *cq)
{
	return (cq->wide ? unpolled_now(cq) : cq->pi - cq->ci) <
	       cq->ring.depth / 2;
}

static bool is_full(struct cq *cq)
{
	return cq->detects_overrun && cq->pi - cq->ci == cq->ring.depth &&
	       unpolled_now(cq) == cq->ring.depth;
}

/* A base CQ tells its CI only in arms, so its overrun cannot be detected. */
void cq_push(struct cq *cq, struct tern_cqe *entry, bool solicited)
{
	if (cq->failed)
		return;
	if (cq->wide) {
		entry->time_low = htobe32(cq_sched(cq)->now);
		entry->time_high = htobe32(cq_sched(cq)->now >> 32);
	}
	if (is_full(cq) || !ring_publish(cq->engine->space, &cq->ring, cq->pi,
					 entry, OWNER_BYTE)) {
		cq_fail(cq);
		return;
	}
	cq->pi++;
	if (solicited)
		cq->solicited_pi = cq->pi;
	if ((cq->arm == CQ_ARMED || (cq->arm && solicited)) &&
	    moderation_admits(&cq->moderation, cq_sched(cq), 1))
		notify(cq);
}
