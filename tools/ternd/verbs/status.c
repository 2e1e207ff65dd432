// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/status.h"

#define FIRST_EXTRA STATUS_REMOTE_INVALID
#define EXTRA(status, base, exact) \
	[STATUS_##status - FIRST_EXTRA] = { TERN_WC_##base, TERN_EXACT_##exact }

static const struct {
	u8 base, exact;
} extras[] = {
	EXTRA(REMOTE_INVALID, GENERAL, REMOTE_INVALID),
	EXTRA(REMOTE_OPERATION, GENERAL, REMOTE_OPERATION),
	EXTRA(NOT_READY, GENERAL, RNR_EXCEEDED),
	EXTRA(BAD_RESPONSE, GENERAL, BAD_RESPONSE),
	EXTRA(SEND_LENGTH, SEND_BOUNDS, LOCAL_LENGTH),
	EXTRA(RECV_LENGTH, RECV_BOUNDS, LOCAL_LENGTH),
	EXTRA(FOREIGN_AH, SEND_PD, LOCAL_OPERATION),
	EXTRA(IMMEDIATE_ACCESS, RECV_KEY, LOCAL_ACCESS),
	EXTRA(INVALIDATION, RECV_KEY, MEMORY_OPERATION),
};

static u8 exact_status(enum tern_queue_type queue, u8 opcode, u8 status)
{
	switch (status) {
	case TERN_WC_RECV_KEY ... TERN_WC_RECV_WRAP:
		return queue == TERN_QUEUE_SEND ? TERN_EXACT_REMOTE_ACCESS :
						  TERN_EXACT_LOCAL_PROTECTION;
	case TERN_WC_SEND_KEY ... TERN_WC_SEND_WRAP:
		if (opcode == TERN_OP_FAST_REG || opcode == TERN_OP_LOCAL_INV ||
		    opcode == TERN_OP_BIND)
			return TERN_EXACT_MEMORY_OPERATION;
		return TERN_EXACT_LOCAL_PROTECTION;
	case TERN_WC_BAD_RQE:
		return TERN_EXACT_LOCAL_OPERATION;
	default:
		return tern_cqe_status(status, false);
	}
}

u32 status_encode(enum tern_queue_type queue, u8 opcode, u8 status, bool wide)
{
	u8 exact;

	if (status >= FIRST_EXTRA) {
		exact = extras[status - FIRST_EXTRA].exact;
		status = extras[status - FIRST_EXTRA].base;
	} else {
		exact = exact_status(queue, opcode, status);
	}
	return status | FIELD_PREP(TERN_CQE_EXACT_STATUS, wide ? exact : 0);
}
