// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "device/adapter.h"
#include "device/doorbell.h"

#define OWNER_BYTE 0

struct cq *cq_find(struct adapter *adapter, u32 cqn)
{
	return cqn < adapter_cqs(adapter) ? adapter->objects->cqs[cqn] : NULL;
}

static struct sched *cq_sched(const struct cq *cq)
{
	return &cq->adapter->fabric->sched;
}

static void notify(struct cq *cq)
{
	moderation_announced(&cq->moderation, cq_sched(cq));
	cq->arm = CQ_UNARMED;
	cq->announced_pi = cq->pi;
	eq_post(cq->eq, &cq->completion_event, cq->cqn, cq->pi & TERN_DB_CI);
}

static void end_moderation(struct timer *timer)
{
	notify(container_of(timer, struct cq, moderation.timer));
}

static struct ring decode_ring(const struct tern_cmd_create_cq *body)
{
	u32 shape = le32toh(body->shape), config = le32toh(body->config);
	bool in_table = config & TERN_CQ_IN_TABLE;

	return (struct ring){
		.pages = {
			.addr = { join_le32(body->addr_high, body->addr_low) },
			.count = in_table ? FIELD_GET(TERN_CQ_PAGES, config) : 1,
			.shift = FIELD_GET(TERN_CQ_PAGE_SIZE, shape) +
				 TERN_PAGE_SHIFT,
			.level = in_table,
		},
		.offset = le32toh(body->offset),
		.depth = ring_size_from_log(FIELD_GET(TERN_CQ_LOG_DEPTH, shape)),
		.entry_size = sizeof(struct tern_cqe),
	};
}

static enum tern_cmd_status create(struct adapter *adapter,
				   const struct tern_cmd_create_cq *body,
				   bool wide)
{
	u32 cqn = FIELD_GET(TERN_CQ_CQN, le32toh(body->shape));
	u32 config = le32toh(body->config), context = CONTEXT_KERNEL;
	u32 eqn = FIELD_GET(TERN_CQ_EQN, config);
	struct ring ring = decode_ring(body);
	struct cq *cq;

	if (config & TERN_CQ_EXTENDED_DB)
		context = doorbell_context(adapter, le16toh(body->db_page),
					   PAGE_NAMED_CQ);
	if (!cqn || cqn >= adapter_cqs(adapter) || cq_find(adapter, cqn) ||
	    !eqn || eqn >= TERN_MAX_VECTORS || !adapter->eqs[eqn].adapter ||
	    context == CONTEXT_NONE ||
	    !ring_is_valid(&ring, profile_of(adapter)->cq_depth))
		return TERN_CMD_INVALID;

	cq = malloc(sizeof(*cq));
	if (!cq)
		return TERN_CMD_NO_ROOM;
	*cq = (struct cq){
		.adapter = adapter,
		.eq = &adapter->eqs[eqn],
		.ring = ring,
		.cqn = cqn,
		.context = context,
		.wide = wide,
		.detects_overrun = wide && !(le16toh(body->flags) &
					     TERN_CQ_IGNORE_OVERRUN),
		.record = le64toh(body->record),
		.moderation.timer.expire = end_moderation,
		.moderation.adaptive = wide &&
				       le16toh(body->flags) & TERN_CQ_ADAPTIVE,
	};
	adapter->objects->cqs[cqn] = cq;
	return TERN_CMD_OK;
}

enum tern_cmd_status cq_create(struct adapter *adapter, struct command *command)
{
	return create(adapter, &command->request.create_cq, false);
}

enum tern_cmd_status cq_create_wide(struct adapter *adapter,
				    struct command *command)
{
	return create(adapter, &command->request.create_cq, true);
}

void cq_free(struct cq *cq)
{
	timer_stop(cq_sched(cq), &cq->moderation.timer);
	event_cancel(&cq->completion_event);
	event_cancel(&cq->error_event);
	cq->adapter->objects->cqs[cq->cqn] = NULL;
	free(cq);
}

enum tern_cmd_status cq_destroy(struct adapter *adapter,
				struct command *command)
{
	struct cq *cq = cq_find(adapter, le32toh(command->request.word));

	if (!cq || cq->users)
		return TERN_CMD_INVALID;
	cq_free(cq);
	return TERN_CMD_OK;
}

/* How many entries software has not polled, going by its record. */
static u32 unpolled_now(struct cq *cq)
{
	u64 ci;

	if (record_read(&cq->adapter->space, cq->record, &ci) &&
	    cq->pi - (u32)ci <= cq->ring.depth)
		cq->ci = ci;
	return cq->pi - cq->ci;
}

/* The unpolled entries move to the start of the new ring. */
enum tern_cmd_status cq_resize(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_queue *body = &command->request.queue;
	struct cq *cq = cq_find(adapter, le32toh(body->number));
	struct tern_cqe entry;
	struct ring ring;
	u32 count;

	if (!cq || !cq->wide ||
	    !ring_decode(&ring, &body->ring, profile_of(adapter)->cq_depth) ||
	    ring.entry_size != sizeof(entry))
		return TERN_CMD_INVALID;
	count = unpolled_now(cq);
	if (count > MIN(ring.depth, cq->ring.depth))
		return TERN_CMD_INVALID;
	for (u32 i = 0; i < count; i++) {
		if (!ring_read(&adapter->space, &cq->ring, cq->ci + i, &entry))
			return TERN_CMD_INVALID;
		entry.header &= ~htobe32(TERN_CQE_OWNER);
		if (!ring_publish(&adapter->space, &ring, i, &entry,
				  OWNER_BYTE))
			return TERN_CMD_INVALID;
	}
	cq->ring = ring;
	cq->record = le64toh(body->ring.record);
	cq->solicited_pi -= cq->ci;
	cq->announced_pi -= cq->ci;
	cq->pi = count;
	cq->ci = 0;
	return TERN_CMD_OK;
}

enum tern_cmd_status cq_moderate(struct adapter *adapter,
				 struct command *command)
{
	const struct tern_cmd_threshold *body = &command->request.threshold;
	struct cq *cq = cq_find(adapter, le32toh(body->number));

	if (!cq)
		return TERN_CMD_INVALID;
	moderation_set(&cq->moderation, le32toh(body->count),
		       le32toh(body->period_us) * NSEC_PER_USEC);
	return TERN_CMD_OK;
}

void cq_doorbell(struct cq *cq, u64 value)
{
	u32 after_ci = (cq->pi - FIELD_GET(TERN_DB_CI, value)) & TERN_DB_CI;
	u32 unpolled = cq->wide ? unpolled_now(cq) : after_ci;
	/* Assumed: entries that an event has announced give no second one. */
	u32 news = MIN(unpolled, cq->pi - cq->announced_pi);
	bool solicited_only = value & TERN_DB_SOLICITED;
	bool adaptive = cq->moderation.adaptive;

	cq->ci = cq->pi - unpolled;
	if (!(value & TERN_DB_ARM))
		return;
	if (adaptive)
		news = MIN(news, after_ci);
	cq->arm = MAX(cq->arm, solicited_only ? CQ_ARMED_SOLICITED : CQ_ARMED);
	moderation_armed(&cq->moderation, cq_sched(cq));
	if (news > (cq->arm == CQ_ARMED ? 0 : cq->pi - cq->solicited_pi) &&
	    (!adaptive ||
	     moderation_admits(&cq->moderation, cq_sched(cq), news)))
		notify(cq);
}

void cq_fail(struct cq *cq)
{
	cq->failed = true;
	eq_post(&cq->adapter->aeq, &cq->error_event,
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
	if (is_full(cq) || !ring_publish(&cq->adapter->space, &cq->ring, cq->pi,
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
