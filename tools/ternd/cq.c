// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "adapter.h"
#include "doorbell.h"

#define OWNER_BYTE 0

struct cq *cq_find(struct adapter *adapter, u32 cqn)
{
	return cqn < ADAPTER_CQS ? adapter->objects->cqs[cqn] : NULL;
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
		.depth = command_depth(FIELD_GET(TERN_CQ_LOG_DEPTH, shape)),
		.entry_size = sizeof(struct tern_cqe),
	};
}

enum command_status cq_create(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_create_cq *body = &command->request.create_cq;
	u32 cqn = FIELD_GET(TERN_CQ_CQN, le32toh(body->shape));
	u32 config = le32toh(body->config), context = CONTEXT_KERNEL;
	u32 eqn = FIELD_GET(TERN_CQ_EQN, config);
	struct ring ring = decode_ring(body);
	struct cq *cq;

	if (config & TERN_CQ_EXTENDED_DB)
		context = doorbell_context(adapter, le16toh(body->db_page),
					   PAGE_NAMED_CQ);
	if (!cqn || cqn >= ADAPTER_CQS || cq_find(adapter, cqn) || !eqn ||
	    eqn >= TERN_MAX_VECTORS || !adapter->eqs[eqn].adapter ||
	    context == CONTEXT_NONE ||
	    !ring_is_valid(&ring, BIT(ADAPTER_LOG_CQ_DEPTH)))
		return COMMAND_INVALID;

	cq = malloc(sizeof(*cq));
	if (!cq)
		return COMMAND_NO_ROOM;
	*cq = (struct cq){
		.adapter = adapter,
		.eq = &adapter->eqs[eqn],
		.ring = ring,
		.cqn = cqn,
		.context = context,
	};
	adapter->objects->cqs[cqn] = cq;
	return COMMAND_OK;
}

void cq_free(struct cq *cq)
{
	event_cancel(&cq->completion_event);
	event_cancel(&cq->error_event);
	cq->adapter->objects->cqs[cq->cqn] = NULL;
	free(cq);
}

enum command_status cq_destroy(struct adapter *adapter, struct command *command)
{
	struct cq *cq = cq_find(adapter, le32toh(command->request.word));

	if (!cq || cq->users)
		return COMMAND_INVALID;
	cq_free(cq);
	return COMMAND_OK;
}

static void notify(struct cq *cq)
{
	cq->arm = CQ_UNARMED;
	cq->announced_pi = cq->pi;
	eq_post(cq->eq, &cq->completion_event, cq->cqn, cq->pi & TERN_DB_CI);
}

void cq_doorbell(struct cq *cq, u64 value)
{
	u32 unpolled = (cq->pi - FIELD_GET(TERN_DB_CI, value)) & TERN_DB_CI;
	/* Assumed: entries that an event has announced give no second one. */
	u32 news = MIN(unpolled, cq->pi - cq->announced_pi);
	bool solicited_only = value & TERN_DB_SOLICITED;

	if (!(value & TERN_DB_ARM))
		return;
	if (news > (solicited_only ? cq->pi - cq->solicited_pi : 0))
		notify(cq);
	else
		cq->arm = MAX(cq->arm,
			      solicited_only ? CQ_ARMED_SOLICITED : CQ_ARMED);
}

/* The CI is known only from arms, so an overrun cannot be detected. */
void cq_push(struct cq *cq, const struct tern_cqe *entry, bool solicited)
{
	if (cq->failed)
		return;
	if (!ring_publish(&cq->adapter->dma, &cq->ring, cq->pi, entry,
			  OWNER_BYTE)) {
		cq->failed = true;
		eq_post(&cq->adapter->aeq, &cq->error_event,
			FIELD_PREP(TERN_AEQE_TYPE, TERN_EVENT_CQ_ERROR),
			cq->cqn);
		return;
	}
	cq->pi++;
	if (solicited)
		cq->solicited_pi = cq->pi;
	if (cq->arm == CQ_ARMED || (cq->arm && solicited))
		notify(cq);
}
