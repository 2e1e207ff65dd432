// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>

#include "device/adapter.h"
#include "device/commands.h"

#define MAX_LOGGED 100
#define COMMANDS_IN_FLIGHT 128
#define EVENT_QUEUE_LOG_DEPTH 12
#define HEADER_BITS                                               \
	(TERN_CMD_EXTRA_SLOTS | TERN_CMD_COOKIE | TERN_CMD_CODE | \
	 TERN_CMD_NEXT_PI)
#define FAST_MR_RIGHTS GENMASK(5, 2)
#define DMA_MR_PAGE_SHIFT 31

static bool applies(struct adapter *adapter)
{
	return !engine_of(adapter)->config->extended;
}

/* @finding may be NULL. */
static void note(struct adapter *adapter, const char *finding, u64 value)
{
	if (finding && adapter->node.counters[COUNT_UNPROVEN]++ < MAX_LOGGED)
		warnx("%s: no known driver sends %s (%#llx)", adapter->name,
		      finding, value);
}

void evidence_check_start(struct adapter *adapter)
{
	static const struct {
		enum tern_reg reg;
		u32 depth;
	} known[] = {
		{ TERN_REG_CMD_DEPTH, COMMANDS_IN_FLIGHT * TERN_CMD_SLOTS },
		{ TERN_REG_CMD_EQ_DEPTH, COMMANDS_IN_FLIGHT },
		{ TERN_REG_AEQ_DEPTH, BIT(EVENT_QUEUE_LOG_DEPTH) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known) && applies(adapter); i++)
		if (adapter_setup(adapter, known[i].reg, 4) != known[i].depth)
			note(adapter, "this depth of a first queue",
			     known[i].reg);
}

/* The functions from here on return what is unproven, or NULL. */

/* In each of these words, the known drivers set no other bits. */
static const char *check_unused_bits(u32 code, const struct tern_cmd *command)
{
	static const struct {
		enum tern_cmd_code code;
		u8 offset;
		u32 bits;
	} words[] = {
		{ TERN_CMD_CREATE_QP, 16, 0xf2ffffff },
		{ TERN_CMD_CREATE_QP, 20, 0xf0ffffff },
		{ TERN_CMD_CREATE_CQ, 20, 0xffff8bff },
		{ TERN_CMD_REFLUSH, 12, 0x0000ffff },
		{ TERN_CMD_REFLUSH, 16, 0x0000ffff },
		{ TERN_CMD_REGISTER_MR, 8, 0x9fffffff },
		{ TERN_CMD_REGISTER_MR, 12, 0xfffff0fe },
		{ TERN_CMD_REGISTER_MR, 28, 0xff3fffff },
		{ TERN_CMD_DEREGISTER_MR, 8, 0x0fffffff },
		{ TERN_CMD_SET_GID, 8, 0x8001ffff },
		{ TERN_CMD_CONFIGURE, 8, 0x8000001f },
		{ TERN_CMD_ALLOC_DB, 8, 0x00000007 },
		{ TERN_CMD_FREE_DB, 8, 0x00000007 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		__le32 word;

		memcpy(&word, (const u8 *)command + words[i].offset,
		       sizeof(word));
		if (words[i].code == code && le32toh(word) & ~words[i].bits)
			return "these bits in a command";
	}
	return NULL;
}

static const char *check_create_qp(const struct tern_cmd_create_qp *body)
{
	if (FIELD_GET(TERN_QP_LOG_DEPTH,
		      le32toh(body->shape[TERN_QUEUE_SEND])) < 2)
		return "an SQ of fewer than four slots";
	for (int queue = TERN_QUEUE_SEND; queue <= TERN_QUEUE_RECV; queue++)
		if (FIELD_GET(TERN_QP_PAGE_SIZE, le32toh(body->config[queue])) >
		    TERN_KERNEL_WQ_PAGE_SHIFT - TERN_PAGE_SHIFT)
			return "a work queue with pages of more than 1 MiB";
	return NULL;
}

static const char *check_create_cq(const struct tern_cmd_create_cq *body)
{
	if (FIELD_GET(TERN_CQ_PAGE_SIZE, le32toh(body->shape)) >
	    TERN_KERNEL_CQ_PAGE_SHIFT - TERN_PAGE_SHIFT)
		return "a CQ with pages of more than 32 MiB";
	return NULL;
}

static const char *check_register_mr(const struct tern_cmd_register_mr *body)
{
	u32 key = le32toh(body->key), rights = le32toh(body->rights),
	    layout = le32toh(body->layout);
	u32 type = FIELD_GET(TERN_MR_TYPE, rights),
	    level = FIELD_GET(TERN_MR_LEVEL, layout);

	if (!(rights & TERN_ACCESS_LOCAL_READ))
		return "an MR without the right to read it locally";
	if (!(key & TERN_MR_VALID) != (type != TERN_MR_NORMAL) ||
	    !(key & TERN_MR_LARGE) != (level < 2))
		return "an MR whose flags differ from its type or level";
	if (type == TERN_MR_FAST &&
	    (level != 1 || (rights & FAST_MR_RIGHTS) != FAST_MR_RIGHTS))
		return "a fast-register MR without a table or without all rights";
	if (type == TERN_MR_DMA &&
	    layout != FIELD_PREP(TERN_MR_PAGE_SHIFT, DMA_MR_PAGE_SHIFT))
		return "a DMA MR with a layout";
	return NULL;
}

#define FROM(state) BIT(TERN_IWARP_##state)

static const char *check_iwarp_change(u8 from, u32 word)
{
	/* A QP that is closing becomes idle again without a command. */
	static const u8 sources[] = {
		[TERN_IWARP_RTS] = FROM(IDLE) | FROM(CLOSING),
		[TERN_IWARP_CLOSING] = FROM(RTS),
		[TERN_IWARP_TERMINATE] = FROM(RTS),
		[TERN_IWARP_ERROR] = FROM(IDLE) | FROM(RTS) | FROM(CLOSING),
	};
	u32 to = FIELD_GET(TERN_MODIFY_STATE, word);

	if (to >= ARRAY_SIZE(sources) || from >= ARRAY_SIZE(sources) ||
	    !(sources[to] & BIT(from)))
		return "this change of a QP's state";
	if (FIELD_GET(TERN_MODIFY_CONGESTION, word) >
	    (to == TERN_IWARP_RTS ? TERN_MAX_CONGESTION : 0))
		return "this congestion control";
	return NULL;
}

static const char *check_modify_qp(struct adapter *adapter,
				   const struct tern_cmd *command)
{
	u32 word = le32toh(command->word),
	    qpn = FIELD_GET(TERN_MODIFY_QPN, word);
	u32 mask = le32toh(command->modify_roce.mask),
	    to = FIELD_GET(TERN_MODIFY_STATE, word);
	bool is_roce = config_is_roce(engine_of(adapter)->config);

	if (!qp_find(engine_of(adapter), qpn))
		return "a change to a QP that does not exist";
	adapter->evidence.told_to_stop[qpn] =
		is_roce ? to == TERN_ROCE_ERROR : to >= TERN_IWARP_TERMINATE;
	if (!is_roce)
		return check_iwarp_change(adapter->evidence.qp_states[qpn],
					  word);
	if (!(mask & TERN_SET_STATE) || mask >= 2 * TERN_SET_DEST_QPN ||
	    word & TERN_MODIFY_CONGESTION)
		return "this mask of a QP's attributes";
	return NULL;
}

static const char *check_destroy_qp(struct adapter *adapter, u32 qpn)
{
	if (!qp_find(engine_of(adapter), qpn))
		return "the destruction of a QP that does not exist";
	if (!adapter->evidence.told_to_stop[qpn])
		return "the destruction of a QP that was not stopped";
	return NULL;
}

static const char *check_body(struct adapter *adapter, u32 code,
			      const struct tern_cmd *command)
{
	switch (code) {
	case TERN_CMD_CREATE_EQ:
		return command->eq.vector == command->eq.eqn &&
				       command->eq.log_depth ==
					       EVENT_QUEUE_LOG_DEPTH ?
			       NULL :
			       "an EQ of this depth or on this vector";
	case TERN_CMD_CREATE_CQ:
		return check_create_cq(&command->create_cq);
	case TERN_CMD_CREATE_QP:
		return check_create_qp(&command->create_qp);
	case TERN_CMD_MODIFY_QP:
		return check_modify_qp(adapter, command);
	case TERN_CMD_DESTROY_QP:
		return check_destroy_qp(adapter, le32toh(command->word));
	case TERN_CMD_REGISTER_MR:
		return check_register_mr(&command->register_mr);
	default:
		return NULL;
	}
}

void evidence_check_command(struct adapter *adapter,
			    const struct tern_cmd *command)
{
	u64 header = le64toh(command->header);
	u32 code = FIELD_GET(TERN_CMD_CODE, header);

	if (!applies(adapter))
		return;
	if (header & ~HEADER_BITS ||
	    FIELD_GET(TERN_CMD_EXTRA_SLOTS, header) != TERN_CMD_SLOTS - 1 ||
	    FIELD_GET(TERN_CMD_COOKIE, header) >= COMMANDS_IN_FLIGHT)
		note(adapter, "this header of a command", header);
	else if (!command_handler(adapter, code))
		note(adapter, "this command", code);
	else
		note(adapter,
		     check_body(adapter, code, command) ?:
			     check_unused_bits(code, command),
		     (u64)code << 32 | le32toh(command->word));
}

/* The command's success shows that the number in it is within the limits. */
void evidence_note_success(struct adapter *adapter,
			   const struct tern_cmd *command)
{
	struct evidence *evidence = &adapter->evidence;
	u32 word = le32toh(command->word), qpn;

	if (!applies(adapter))
		return;
	switch (FIELD_GET(TERN_CMD_CODE, le64toh(command->header))) {
	case TERN_CMD_CREATE_CQ:
		evidence->arms[FIELD_GET(TERN_CQ_CQN, word)] = 0;
		break;
	case TERN_CMD_CREATE_QP:
		qpn = FIELD_GET(TERN_QP_NUMBER, word);
		evidence->qp_states[qpn] = 0;
		evidence->told_to_stop[qpn] = false;
		evidence->receives[qpn] = 0;
		break;
	case TERN_CMD_MODIFY_QP:
		qpn = FIELD_GET(TERN_MODIFY_QPN, word);
		evidence->qp_states[qpn] = FIELD_GET(TERN_MODIFY_STATE, word);
		if (config_is_roce(engine_of(adapter)->config) &&
		    evidence->qp_states[qpn] == TERN_ROCE_RESET)
			evidence->receives[qpn] = 0;
		break;
	default:
		break;
	}
}

/* A kernel rings at the start of its page, and a provider at its queue's place. */
static bool is_in_place(u64 offset, u64 number, u64 size)
{
	u64 in_page = offset % BIT(TERN_PAGE_SHIFT);

	return !in_page || in_page == number * size % BIT(TERN_PAGE_SHIFT);
}

static const char *check_receives(struct evidence *evidence, u64 offset,
				  u64 value)
{
	u32 qpn = FIELD_GET(TERN_DB_QPN, value);
	u16 expected = evidence->receives[qpn] + 1;

	evidence->receives[qpn] = FIELD_GET(TERN_DB_PI, value);
	if (evidence->receives[qpn] != expected)
		return "an RQ doorbell that is not for exactly one receive";
	return is_in_place(offset, qpn, TERN_SLOT_SIZE) ?
		       NULL :
		       "an RQ doorbell at this place";
}

static const char *check_arm(struct evidence *evidence, u64 offset, u64 value)
{
	u32 cqn = FIELD_GET(TERN_DB_CQN, value);
	u8 expected = evidence->arms[cqn],
	   count = FIELD_GET(TERN_DB_ARM_COUNT, value);

	evidence->arms[cqn] = count + 1;
	if (!(value & TERN_DB_ARM) || count != expected)
		return "a CQ doorbell that is not the next arm";
	return is_in_place(offset, cqn, sizeof(value)) ?
		       NULL :
		       "a CQ doorbell at this place";
}

static const char *check_doorbell(struct evidence *evidence,
				  enum doorbell_kind kind, u64 offset,
				  u64 value)
{
	switch (kind) {
	case DOORBELL_COMMANDS:
		return value & ~TERN_DB_PI || value % TERN_CMD_SLOTS ?
			       "this doorbell of the command ring" :
			       NULL;
	case DOORBELL_COMMAND_CQ:
		return (value & (TERN_DB_CQN | TERN_DB_ARM |
				 TERN_DB_SOLICITED)) != TERN_DB_ARM ?
			       "this doorbell of the command CQ" :
			       NULL;
	case DOORBELL_EQ:
		return (value & ~TERN_DB_PI) != TERN_DB_ARM ?
			       "this doorbell of an EQ" :
			       NULL;
	case DOORBELL_SQ:
		if (offset % TERN_DB_SQ_POSITION)
			return "an SQ doorbell at this place";
		return value & ~(TERN_DB_QPN | TERN_DB_PI) &&
				       !(value & TERN_SQE_DIRECT) ?
			       "these bits in an SQ doorbell" :
			       NULL;
	case DOORBELL_RQ:
		return check_receives(evidence, offset, value);
	case DOORBELL_CQ:
		return check_arm(evidence, offset, value);
	}
	return NULL;
}

void evidence_check_doorbell(struct adapter *adapter, enum doorbell_kind kind,
			     u64 offset, u64 value)
{
	if (applies(adapter))
		note(adapter,
		     check_doorbell(&adapter->evidence, kind, offset, value),
		     value);
}
