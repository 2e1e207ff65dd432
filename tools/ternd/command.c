// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "adapter.h"
#include "doorbell.h"
#include "mr.h"
#include "qp.h"

#define FIRMWARE_VERSION 0x000200 /* the vendor's driver wants 0.2.x */

static enum command_status query_device(struct adapter *adapter,
					struct command *command)
{
	command->result[0] =
		FIELD_PREP(TERN_CAP0_GIDS, ADAPTER_LOG_GIDS) |
		FIELD_PREP(TERN_CAP0_CQ_DEPTH, ADAPTER_LOG_CQ_DEPTH) |
		FIELD_PREP(TERN_CAP0_RQ_DEPTH, ADAPTER_LOG_RQ_DEPTH) |
		FIELD_PREP(TERN_CAP0_AHS, ADAPTER_LOG_AHS) |
		FIELD_PREP(TERN_CAP0_MR_SIZE, ADAPTER_LOG_MR_SIZE) |
		TERN_CAP0_ATOMICS | TERN_CAP0_MULTI_LEVEL_MTT |
		TERN_CAP0_EXTENDED_DB;
	command->result[1] =
		FIELD_PREP(TERN_CAP1_DMA_KEY, ADAPTER_DMA_KEY) |
		FIELD_PREP(TERN_CAP1_CONGESTION, TERN_CONGESTION_CUBIC) |
		FIELD_PREP(TERN_CAP1_BLOCKS, ADAPTER_BLOCKS);
	return COMMAND_OK;
}

static enum command_status query_firmware(struct adapter *adapter,
					  struct command *command)
{
	command->result[0] = FIRMWARE_VERSION;
	return COMMAND_OK;
}

static enum command_status set_mtu(struct adapter *adapter,
				   struct command *command)
{
	adapter->mtu = le32toh(command->request.word);
	return COMMAND_OK;
}

static enum command_status get_stats(struct adapter *adapter,
				     struct command *command)
{
	const struct tern_cmd_get_stats *body = &command->request.get_stats;
	struct tern_stats stats = { .signature =
					    htole16(TERN_STATS_SIGNATURE) };
	void *buffer = dma_object(&adapter->dma, le64toh(body->buffer),
				  sizeof(stats), DMA_WRITE);

	if (!buffer || le32toh(body->length) < sizeof(stats))
		return COMMAND_INVALID;
	for (int i = 0; i < TERN_STAT_COUNT; i++)
		stats.counters[i] = htole64(adapter->stats[i]);
	memcpy(buffer, &stats, sizeof(stats));
	return COMMAND_OK;
}

static struct eq *named_ceq(struct adapter *adapter,
			    const struct tern_cmd_eq *body)
{
	if (body->type != TERN_EQ_TYPE_COMPLETION || !body->eqn ||
	    body->eqn >= TERN_MAX_VECTORS || body->vector >= TERN_MAX_VECTORS)
		return NULL;
	return &adapter->eqs[body->eqn];
}

static enum command_status create_eq(struct adapter *adapter,
				     struct command *command)
{
	const struct tern_cmd_eq *body = &command->request.eq;
	struct eq *eq = named_ceq(adapter, body);

	if (!eq || !eq_start(eq, adapter, le64toh(body->ring),
			     command_depth(body->log_depth), body->vector))
		return COMMAND_INVALID;
	return COMMAND_OK;
}

static enum command_status destroy_eq(struct adapter *adapter,
				      struct command *command)
{
	struct eq *eq = named_ceq(adapter, &command->request.eq);

	if (!eq || !eq->adapter)
		return COMMAND_INVALID;
	eq_stop(eq);
	return COMMAND_OK;
}

static const struct {
	size_t code;
	command_fn *run;
	bool roce_only;
} commands[] = {
	{ TERN_CMD_QUERY_DEVICE, query_device },
	{ TERN_CMD_CREATE_QP, qp_create },
	{ TERN_CMD_DESTROY_QP, qp_destroy },
	{ TERN_CMD_MODIFY_QP, qp_modify },
	{ TERN_CMD_CREATE_CQ, cq_create },
	{ TERN_CMD_DESTROY_CQ, cq_destroy },
	{ TERN_CMD_REFLUSH, qp_reflush },
	{ TERN_CMD_REGISTER_MR, mr_register },
	{ TERN_CMD_DEREGISTER_MR, mr_deregister },
	{ TERN_CMD_SET_GID, gid_set, .roce_only = true },
	{ TERN_CMD_CREATE_AH, ah_create, .roce_only = true },
	{ TERN_CMD_DESTROY_AH, ah_destroy, .roce_only = true },
	{ TERN_CMD_QUERY_QP, qp_query, .roce_only = true },
	{ TERN_CMD_CREATE_EQ, create_eq },
	{ TERN_CMD_DESTROY_EQ, destroy_eq },
	{ TERN_CMD_QUERY_FIRMWARE, query_firmware },
	{ TERN_CMD_SET_MTU, set_mtu },
	{ TERN_CMD_GET_STATS, get_stats },
	{ TERN_CMD_CONFIGURE, doorbell_configure },
	{ TERN_CMD_ALLOC_DB, doorbell_alloc },
	{ TERN_CMD_FREE_DB, doorbell_free },
	{ TERN_CMD_MODIFY_QP_POLICY, qp_modify_policy, .roce_only = true },
};

static enum command_status dispatch(struct adapter *adapter, u32 code,
				    struct command *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].code == code &&
		    (!commands[i].roce_only || adapter_is_roce(adapter)))
			return commands[i].run(adapter, command);
	return COMMAND_UNKNOWN;
}

static bool execute_next(struct adapter *adapter)
{
	struct tern_cqe entry = { .counter = htobe32(adapter->command_ci) };
	struct command command = {};
	u8 *slot = (u8 *)&command.request;
	enum command_status status;
	u32 code;

	for (int i = 0; i < TERN_CMD_SLOTS; i++, slot += TERN_SLOT_SIZE)
		if (!ring_read(&adapter->dma, &adapter->command_ring,
			       adapter->command_ci + i, slot))
			return false;
	adapter->command_ci += TERN_CMD_SLOTS;

	code = FIELD_GET(TERN_CMD_CODE, le64toh(command.request.header));
	status = dispatch(adapter, code, &command);
	entry.header = htobe32(FIELD_PREP(TERN_CQE_OPCODE, code) |
			       FIELD_PREP(TERN_CQE_QUEUE, TERN_QUEUE_COMMAND) |
			       status);
	for (int i = 0; i < 4; i++)
		entry.result[i] = htobe32(command.result[i / 2] >> i % 2 * 32);
	cq_push(&adapter->command_cq, &entry, false);
	return true;
}

void command_doorbell(struct adapter *adapter, u64 value)
{
	u16 slots = FIELD_GET(TERN_DB_PI, value) - adapter->command_ci;

	if (slots > adapter->command_ring.depth)
		return;
	while (slots >= TERN_CMD_SLOTS && execute_next(adapter))
		slots -= TERN_CMD_SLOTS;
}
