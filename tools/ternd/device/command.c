// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "base/setting.h"
#include "device/adapter.h"
#include "device/doorbell.h"
#include "transport/iwarp/stream.h"
#include "verbs/mw.h"
#include "verbs/qp.h"
#include "verbs/srq.h"

#define ROCE BIT(0)
#define EXTENDED BIT(1)
#define DOORBELLS BIT(2)
#define STREAMS BIT(3)
#define IWARP BIT(4)

#define FIRMWARE_VERSION 0x000200 /* the vendor's driver wants 0.2.x */

static enum tern_cmd_status query_device(struct adapter *adapter,
					 struct command *command)
{
	const struct profile *profile = profile_of(adapter);

	command->result[0] =
		FIELD_PREP(TERN_CAP0_GIDS, __builtin_ctzll(profile->gids)) |
		FIELD_PREP(TERN_CAP0_CQ_DEPTH,
			   __builtin_ctzll(profile->cq_depth)) |
		FIELD_PREP(TERN_CAP0_RQ_DEPTH,
			   __builtin_ctzll(profile->rq_depth)) |
		FIELD_PREP(TERN_CAP0_AHS, __builtin_ctzll(profile->ahs)) |
		FIELD_PREP(TERN_CAP0_MR_SIZE,
			   __builtin_ctzll(profile->mr_size)) |
		FIELD_PREP(TERN_CAP0_ATOMICS, profile->atomics) |
		FIELD_PREP(TERN_CAP0_MULTI_LEVEL_MTT,
			   profile->multi_level_mtt) |
		FIELD_PREP(TERN_CAP0_EXTENDED_DB, profile->extended_doorbells);
	command->result[1] =
		FIELD_PREP(TERN_CAP1_DMA_KEY, ADAPTER_DMA_KEY) |
		FIELD_PREP(TERN_CAP1_CONGESTION, TERN_CONGESTION_CUBIC) |
		FIELD_PREP(TERN_CAP1_BLOCKS, profile->blocks);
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
	void *buffer = dma_object(&adapter->space, le64toh(body->buffer),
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
	    body->eqn >= TERN_MAX_VECTORS ||
	    body->vector >= profile_of(adapter)->vectors)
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

static const struct handler {
	size_t code;
	const char *kind;
	command_fn *run;
	unsigned int needs;
} commands[] = {
	{ TERN_CMD_QUERY_DEVICE, "query-device", query_device },
	{ TERN_CMD_CREATE_QP, "create-qp", qp_create },
	{ TERN_CMD_DESTROY_QP, "destroy-qp", qp_destroy },
	{ TERN_CMD_MODIFY_QP, "modify-qp", qp_modify },
	{ TERN_CMD_CREATE_CQ, "create-cq", cq_create },
	{ TERN_CMD_DESTROY_CQ, "destroy-cq", cq_destroy },
	{ TERN_CMD_REFLUSH, "reflush", qp_reflush },
	{ TERN_CMD_REGISTER_MR, "register-mr", mr_register },
	{ TERN_CMD_DEREGISTER_MR, "deregister-mr", mr_deregister },
	{ TERN_CMD_SET_GID, "set-gid", gid_set, ROCE },
	{ TERN_CMD_CREATE_AH, "create-ah", ah_create, ROCE },
	{ TERN_CMD_DESTROY_AH, "destroy-ah", ah_destroy, ROCE },
	{ TERN_CMD_QUERY_QP, "query-qp", qp_query, ROCE },
	{ TERN_CMD_CREATE_EQ, "create-eq", create_eq },
	{ TERN_CMD_DESTROY_EQ, "destroy-eq", destroy_eq },
	{ TERN_CMD_QUERY_FIRMWARE, COMMAND_HEARTBEAT, query_firmware },
	{ TERN_CMD_SET_MTU, "set-mtu", set_mtu },
	{ TERN_CMD_GET_STATS, "get-stats", get_stats },
	{ TERN_CMD_CONFIGURE, "configure", doorbell_configure, DOORBELLS },
	{ TERN_CMD_ALLOC_DB, "alloc-db", doorbell_alloc, DOORBELLS },
	{ TERN_CMD_FREE_DB, "free-db", doorbell_free, DOORBELLS },
	{ TERN_CMD_MODIFY_QP_POLICY, "modify-qp", qp_modify_policy,
	  EXTENDED | ROCE },
	{ TERN_CMD_CREATE_WIDE_QP, "create-qp", qp_create_wide, EXTENDED },
	{ TERN_CMD_CREATE_WIDE_CQ, "create-cq", cq_create_wide, EXTENDED },
	{ TERN_CMD_RESIZE_CQ, "resize-cq", cq_resize, EXTENDED },
	{ TERN_CMD_MODERATE_CQ, "moderate-cq", cq_moderate, EXTENDED },
	{ TERN_CMD_CREATE_SRQ, "create-srq", srq_create, EXTENDED },
	{ TERN_CMD_DESTROY_SRQ, "destroy-srq", srq_destroy, EXTENDED },
	{ TERN_CMD_RESIZE_SRQ, "resize-srq", srq_resize, EXTENDED },
	{ TERN_CMD_ARM_SRQ, "arm-srq", srq_arm, EXTENDED },
	{ TERN_CMD_QUERY_SRQ, "query-srq", srq_query, EXTENDED },
	{ TERN_CMD_REREGISTER_MR, "reregister-mr", mr_reregister, EXTENDED },
	{ TERN_CMD_ALLOC_WINDOW, "alloc-window", window_alloc, EXTENDED },
	{ TERN_CMD_JOIN_GROUP, "join-group", group_join, EXTENDED | ROCE },
	{ TERN_CMD_LEAVE_GROUP, "leave-group", group_leave, EXTENDED | ROCE },
	{ TERN_CMD_FIND_PEER, "find-peer", iwarp_find_peer, STREAMS },
	{ TERN_CMD_TAKE_STREAM, "modify-qp", iwarp_take_stream, STREAMS },
	{ TERN_CMD_SET_IWARP_POLICY, "modify-qp", qp_set_iwarp_policy,
	  EXTENDED | IWARP },
};

const char *command_kind(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (is_word(text, commands[i].kind))
			return commands[i].kind;
	return NULL;
}

static const struct handler *find_handler(const struct adapter *adapter,
					  u32 code)
{
	unsigned int has =
		(adapter_is_roce(adapter) ? ROCE : IWARP) |
		(adapter->fabric->extended ? EXTENDED : 0) |
		(adapter->fabric->tcp ? STREAMS : 0) |
		(profile_of(adapter)->extended_doorbells ? DOORBELLS : 0);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].code == code && !(commands[i].needs & ~has))
			return &commands[i];
	return NULL;
}

static void reply(struct adapter *adapter, const struct command *command,
		  u32 code, enum tern_cmd_status status)
{
	struct tern_cqe entry = {
		.header =
			htobe32(FIELD_PREP(TERN_CQE_OPCODE, code) |
				FIELD_PREP(TERN_CQE_QUEUE, TERN_QUEUE_COMMAND) |
				status),
		.counter = htobe32(adapter->command_ci),
	};

	for (int i = 0; i < 4; i++)
		entry.result[i] = htobe32(command->result[i / 2] >> i % 2 * 32);
	cq_push(&adapter->command_cq, &entry, false);
}

static bool execute_next(struct adapter *adapter)
{
	struct command command = {};
	u8 *slot = (u8 *)&command.request;
	const struct handler *handler;
	enum command_fate fate;
	u32 code;

	for (int i = 0; i < TERN_CMD_SLOTS; i++, slot += TERN_SLOT_SIZE)
		if (!ring_read(&adapter->space, &adapter->command_ring,
			       adapter->command_ci + i, slot))
			return false;
	code = FIELD_GET(TERN_CMD_CODE, le64toh(command.request.header));
	handler = find_handler(adapter, code);
	fate = injection_command(adapter, handler ? handler->kind : "");
	if (fate == FATE_DELAY)
		return false;
	if (fate == FATE_FAIL)
		reply(adapter, &command, code, TERN_CMD_INVALID);
	else if (fate != FATE_DROP)
		reply(adapter, &command, code,
		      handler ? handler->run(adapter, &command) :
				TERN_CMD_UNKNOWN);
	adapter->command_ci += TERN_CMD_SLOTS;
	return true;
}

void command_resume(struct adapter *adapter)
{
	/* A command must not overtake a request that was posted before it. */
	poller_run(&adapter->fabric->poller);
	while ((u16)(adapter->command_pi - adapter->command_ci) >=
		       TERN_CMD_SLOTS &&
	       execute_next(adapter))
		;
}

void command_doorbell(struct adapter *adapter, u64 value)
{
	u16 pi = FIELD_GET(TERN_DB_PI, value);

	if ((u16)(pi - adapter->command_ci) > adapter->command_ring.depth)
		return;
	adapter->command_pi = pi;
	command_resume(adapter);
}
