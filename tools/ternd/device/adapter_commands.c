// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands that concern the whole adapter, and its event queues. */
#include "device/adapter.h"
#include "device/commands.h"

/* The vendor's driver accepts only 0.2.x. */
#define FIRMWARE_VERSION 0x000200

enum tern_cmd_status cmd_query_device(struct adapter *adapter,
				      struct command *command)
{
	const struct limits *limits = limits_of(engine_of(adapter));

	command->result[0] =
		FIELD_PREP(TERN_CAP0_GIDS, __builtin_ctzll(limits->gids)) |
		FIELD_PREP(TERN_CAP0_CQ_DEPTH,
			   __builtin_ctzll(limits->cq_depth)) |
		FIELD_PREP(TERN_CAP0_RQ_DEPTH,
			   __builtin_ctzll(limits->rq_depth)) |
		FIELD_PREP(TERN_CAP0_AHS, __builtin_ctzll(limits->ahs)) |
		FIELD_PREP(TERN_CAP0_MR_SIZE,
			   __builtin_ctzll(limits->mr_size)) |
		FIELD_PREP(TERN_CAP0_ATOMICS, limits->atomics) |
		FIELD_PREP(TERN_CAP0_MULTI_LEVEL_MTT, limits->multi_level_mtt) |
		FIELD_PREP(TERN_CAP0_IPV6, true) |
		FIELD_PREP(TERN_CAP0_EXTENDED_DB, limits->extended_doorbells);
	command->result[1] =
		FIELD_PREP(TERN_CAP1_DMA_KEY, ENGINE_DMA_KEY) |
		FIELD_PREP(TERN_CAP1_CONGESTION, TERN_CONGESTION_CUBIC) |
		FIELD_PREP(TERN_CAP1_BLOCKS, limits->blocks);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_query_firmware(struct adapter *adapter,
					struct command *command)
{
	command->result[0] = FIRMWARE_VERSION;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_set_mtu(struct adapter *adapter,
				 struct command *command)
{
	engine_of(adapter)->mtu = le32toh(command->request.word);
	return TERN_CMD_OK;
}

static struct eq *named_ceq(struct adapter *adapter,
			    const struct tern_cmd_eq *body)
{
	if (body->type != TERN_EQ_TYPE_COMPLETION || !body->eqn ||
	    body->eqn >= TERN_MAX_VECTORS ||
	    body->vector >= limits_of(engine_of(adapter))->vectors)
		return NULL;
	return &engine_of(adapter)->eqs[body->eqn];
}

enum tern_cmd_status cmd_create_eq(struct adapter *adapter,
				   struct command *command)
{
	const struct tern_cmd_eq *body = &command->request.eq;
	struct eq *eq = named_ceq(adapter, body);

	if (!eq || !eq_start(eq, engine_of(adapter), le64toh(body->ring),
			     ring_size_from_log(body->log_depth), body->vector))
		return TERN_CMD_INVALID;
	eq->record = join_le32(body->record_high, body->record_low);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_destroy_eq(struct adapter *adapter,
				    struct command *command)
{
	struct eq *eq = named_ceq(adapter, &command->request.eq);

	if (!eq || !eq->engine)
		return TERN_CMD_INVALID;
	eq_stop(eq);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_configure(struct adapter *adapter,
				   struct command *command)
{
	u32 word = le32toh(command->request.word);

	if (word & TERN_CONFIGURE_PAGE_VALID &&
	    !contexts_set_page_shift(&adapter->contexts,
				     FIELD_GET(TERN_CONFIGURE_PAGE_SHIFT,
					       word)))
		return TERN_CMD_INVALID;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_alloc_db(struct adapter *adapter,
				  struct command *command)
{
	u64 first = context_alloc(&adapter->contexts);

	if (!first)
		return TERN_CMD_NO_ROOM;
	command->result[0] =
		FIELD_PREP(TERN_DB_SQ_PAGE, first + PAGE_NAMED_SQ) |
		FIELD_PREP(TERN_DB_RQ_PAGE, first + PAGE_NAMED_RQ) |
		FIELD_PREP(TERN_DB_CQ_PAGE, first + PAGE_NAMED_CQ);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_free_db(struct adapter *adapter,
				 struct command *command)
{
	return context_free(&adapter->contexts,
			    le16toh(command->request.db.sq_page)) ?
		       TERN_CMD_OK :
		       TERN_CMD_INVALID;
}
