// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "adapter.h"
#include "doorbell.h"
#include "qp.h"
#include "srq.h"
#include "window.h"

#define ROCE BIT(0)
#define EXTENDED BIT(1)

#define FIRMWARE_VERSION 0x000200 /* the vendor's driver wants 0.2.x */

static enum tern_cmd_status query_device(struct adapter *adapter,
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
	return TERN_CMD_OK;
}

static enum tern_cmd_status query_firmware(struct adapter *adapter,
					   struct command *command)
{
	command->result[0] = FIRMWARE_VERSION;
	return TERN_CMD_OK;
}

static enum tern_cmd_status set_mtu(struct adapter *adapter,
				    struct command *command)
{
	adapter->mtu = le32toh(command->request.word);
	return TERN_CMD_OK;
}

static enum tern_cmd_status get_stats(struct adapter *adapter,
				      struct command *command)
{
	const struct tern_cmd_get_stats *body = &command->request.get_stats;
	struct tern_stats stats = { .signature =
					    htole16(TERN_STATS_SIGNATURE) };
	void *buffer = dma_object(&adapter->dma, le64toh(body->buffer),
				  sizeof(stats), DMA_WRITE);

	if (!buffer || le32toh(body->length) < sizeof(stats))
		return TERN_CMD_INVALID;
	for (int i = 0; i < TERN_STAT_COUNT; i++)
		stats.counters[i] = htole64(adapter->stats[i]);
	memcpy(buffer, &stats, sizeof(stats));
	return TERN_CMD_OK;
}

static struct eq *named_ceq(struct adapter *adapter,
			    const struct tern_cmd_eq *body)
{
	if (body->type != TERN_EQ_TYPE_COMPLETION || !body->eqn ||
	    body->eqn >= TERN_MAX_VECTORS || body->vector >= TERN_MAX_VECTORS)
		return NULL;
	return &adapter->eqs[body->eqn];
}

static enum tern_cmd_status create_eq(struct adapter *adapter,
				      struct command *command)
{
	const struct tern_cmd_eq *body = &command->request.eq;
	struct eq *eq = named_ceq(adapter, body);

	if (!eq || !eq_start(eq, adapter, le64toh(body->ring),
			     ring_size_from_log(body->log_depth), body->vector))
		return TERN_CMD_INVALID;
	return TERN_CMD_OK;
}

static enum tern_cmd_status destroy_eq(struct adapter *adapter,
				       struct command *command)
{
	struct eq *eq = named_ceq(adapter, &command->request.eq);

	if (!eq || !eq->adapter)
		return TERN_CMD_INVALID;
	eq_stop(eq);
	return TERN_CMD_OK;
}

static const struct {
	size_t code;
	command_fn *run;
	unsigned int needs;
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
	{ TERN_CMD_SET_GID, gid_set, ROCE },
	{ TERN_CMD_CREATE_AH, ah_create, ROCE },
	{ TERN_CMD_DESTROY_AH, ah_destroy, ROCE },
	{ TERN_CMD_QUERY_QP, qp_query, ROCE },
	{ TERN_CMD_CREATE_EQ, create_eq },
	{ TERN_CMD_DESTROY_EQ, destroy_eq },
	{ TERN_CMD_QUERY_FIRMWARE, query_firmware },
	{ TERN_CMD_SET_MTU, set_mtu },
	{ TERN_CMD_GET_STATS, get_stats },
	{ TERN_CMD_CONFIGURE, doorbell_configure },
	{ TERN_CMD_ALLOC_DB, doorbell_alloc },
	{ TERN_CMD_FREE_DB, doorbell_free },
	{ TERN_CMD_MODIFY_QP_POLICY, qp_modify_policy, EXTENDED | ROCE },
	{ TERN_CMD_CREATE_WIDE_QP, qp_create_wide, EXTENDED },
	{ TERN_CMD_CREATE_WIDE_CQ, cq_create_wide, EXTENDED },
	{ TERN_CMD_RESIZE_CQ, cq_resize, EXTENDED },
	{ TERN_CMD_MODERATE_CQ, cq_moderate, EXTENDED },
	{ TERN_CMD_CREATE_SRQ, srq_create, EXTENDED },
	{ TERN_CMD_DESTROY_SRQ, srq_destroy, EXTENDED },
	{ TERN_CMD_RESIZE_SRQ, srq_resize, EXTENDED },
	{ TERN_CMD_ARM_SRQ, srq_arm, EXTENDED },
	{ TERN_CMD_QUERY_SRQ, srq_query, EXTENDED },
	{ TERN_CMD_REREGISTER_MR, mr_reregister, EXTENDED },
	{ TERN_CMD_ALLOC_WINDOW, window_alloc, EXTENDED },
	{ TERN_CMD_JOIN_GROUP, group_join, EXTENDED | ROCE },
	{ TERN_CMD_LEAVE_GROUP, group_leave, EXTENDED | ROCE },
};

static enum tern_cmd_status dispatch(struct adapter *adapter, u32 code,
				     struct command *command)
{
	unsigned int has = (adapter_is_roce(adapter) ? ROCE : 0) |
			   (adapter->fabric->extended ? EXTENDED : 0);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].code == code && !(commands[i].needs & ~has))
			return commands[i].run(adapter, command);
	return TERN_CMD_UNKNOWN;
}

static bool execute_next(struct adapter *adapter)
{
	struct tern_cqe entry = { .counter = htobe32(adapter->command_ci) };
	struct command command = {};
	u8 *slot = (u8 *)&command.request;
	enum tern_cmd_status status;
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
