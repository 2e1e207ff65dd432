// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands for completion queues. */
#include "device/adapter.h"
#include "device/commands.h"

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
	u32 config = le32toh(body->config),
	    eqn = FIELD_GET(TERN_CQ_EQN, config);
	u16 flags = le16toh(body->flags);
	struct cq model = {
		.engine = engine_of(adapter),
		.ring = decode_ring(body),
		.cqn = FIELD_GET(TERN_CQ_CQN, le32toh(body->shape)),
		.context = CONTEXT_KERNEL,
		.wide = wide,
		.heeds_sequence = !wide &&
				  !engine_of(adapter)->config->extended,
		.detects_overrun = wide && !(flags & TERN_CQ_IGNORE_OVERRUN),
		.record = le64toh(body->record),
		.moderation.adaptive = wide && flags & TERN_CQ_ADAPTIVE,
	};

	if (config & TERN_CQ_EXTENDED_DB)
		model.context = context_of(&adapter->contexts,
					   le16toh(body->db_page),
					   PAGE_NAMED_CQ);
	if (!eqn || eqn >= TERN_MAX_VECTORS || model.context == CONTEXT_NONE)
		return TERN_CMD_INVALID;
	model.eq = &model.engine->eqs[eqn];
	return cq_create(&model);
}

enum tern_cmd_status cmd_create_cq(struct adapter *adapter,
				   struct command *command)
{
	return create(adapter, &command->request.create_cq, false);
}

enum tern_cmd_status cmd_create_wide_cq(struct adapter *adapter,
					struct command *command)
{
	return create(adapter, &command->request.create_cq, true);
}

enum tern_cmd_status cmd_destroy_cq(struct adapter *adapter,
				    struct command *command)
{
	struct cq *cq =
		cq_find(engine_of(adapter), le32toh(command->request.word));

	if (!cq || cq->users)
		return TERN_CMD_INVALID;
	cq_free(cq);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_resize_cq(struct adapter *adapter,
				   struct command *command)
{
	const struct tern_cmd_queue *body = &command->request.queue;
	struct cq *cq = cq_find(engine_of(adapter), le32toh(body->number));
	struct ring ring;

	if (!cq ||
	    !ring_decode(&ring, &body->ring, limits_of(cq->engine)->cq_depth))
		return TERN_CMD_INVALID;
	return cq_resize(cq, &ring, le64toh(body->ring.record));
}

enum tern_cmd_status cmd_moderate_cq(struct adapter *adapter,
				     struct command *command)
{
	const struct tern_cmd_threshold *body = &command->request.threshold;
	struct cq *cq = cq_find(engine_of(adapter), le32toh(body->number));

	if (!cq)
		return TERN_CMD_INVALID;
	moderation_set(&cq->moderation, le32toh(body->count),
		       le32toh(body->period_us) * NSEC_PER_USEC);
	return TERN_CMD_OK;
}
