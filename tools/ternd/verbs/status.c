// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/status.h"

/* These stand for the base status that the error's violation selects. */
enum {
	TERN_WC_SEND_VIOLATION = 0x80,
	TERN_WC_RECV_VIOLATION,
};

/**
 * struct status - The two statuses of a CQE.
 * @base: An enum tern_wc_status, which every CQE has.
 * @exact: An enum tern_exact_status, which only wide QPs are told.
 */
struct status {
	u8 base, exact;
};

#define STATUS(base, exact) { TERN_WC_##base, TERN_EXACT_##exact }
#define SENDER(base, exact) { .sender = STATUS(base, exact) }
#define INVALID_REQUEST                     \
	.refusal = REFUSAL_INVALID_REQUEST, \
	.sender = STATUS(GENERAL, REMOTE_INVALID)
#define REMOTE_ACCESS                     \
	.refusal = REFUSAL_REMOTE_ACCESS, \
	.sender = STATUS(RECV_VIOLATION, REMOTE_ACCESS)
#define REMOTE_OPERATION                     \
	.refusal = REFUSAL_REMOTE_OPERATION, \
	.sender = STATUS(GENERAL, REMOTE_OPERATION)
/* A base QP has no status for this, and raises an event instead. */
#define INVALID_ON_BOTH_SIDES                                           \
	{ INVALID_REQUEST, .receiver = STATUS(GENERAL, REMOTE_INVALID), \
	  .only_wide_receiver = true }

static const struct effect {
	enum refusal refusal;
	struct status sender, receiver;
	bool only_wide_receiver;
} effects[REASONS] = {
	[REASON_FLUSHED] = { .sender = STATUS(FLUSHED, FLUSHED),
			     .receiver = STATUS(FLUSHED, FLUSHED) },
	[REASON_MALFORMED_SQE] = SENDER(BAD_SQE, LOCAL_OPERATION),
	[REASON_REWRITTEN_SQE] = SENDER(BAD_SQE, LOCAL_OPERATION),
	[REASON_NO_AH] = SENDER(BAD_SQE, LOCAL_OPERATION),
	[REASON_FOREIGN_AH] = SENDER(SEND_PD, LOCAL_OPERATION),
	[REASON_OPCODE_NOT_CARRIED] = SENDER(BAD_SQE, LOCAL_OPERATION),
	[REASON_SEND_LENGTH] = SENDER(SEND_BOUNDS, LOCAL_LENGTH),
	[REASON_LOCAL_ACCESS] = SENDER(SEND_VIOLATION, LOCAL_PROTECTION),
	[REASON_MEMORY_OPERATION] = SENDER(SEND_VIOLATION, MEMORY_OPERATION),
	[REASON_RETRY_EXCEEDED] = SENDER(RETRY_EXCEEDED, RETRY_EXCEEDED),
	[REASON_RNR_RETRY_EXCEEDED] = SENDER(GENERAL, RNR_EXCEEDED),
	[REASON_UNEXPECTED_RESPONSE] = SENDER(GENERAL, BAD_RESPONSE),
	[REASON_RESPONSE_LENGTH] = SENDER(SEND_BOUNDS, LOCAL_LENGTH),
	[REASON_NAK_INVALID_REQUEST] = { INVALID_REQUEST },
	[REASON_NAK_REMOTE_ACCESS] = { REMOTE_ACCESS },
	[REASON_NAK_REMOTE_OPERATION] = { REMOTE_OPERATION },

	[REASON_RECEIVE_TOO_SHORT] = { INVALID_REQUEST,
				       .receiver = STATUS(RECV_BOUNDS,
							  LOCAL_LENGTH) },
	[REASON_MALFORMED_RQE] = { REMOTE_OPERATION,
				   .receiver =
					   STATUS(BAD_RQE, LOCAL_OPERATION) },
	[REASON_RECEIVE_ACCESS] = { REMOTE_OPERATION,
				    .receiver = STATUS(RECV_VIOLATION,
						       LOCAL_PROTECTION) },
	[REASON_REMOTE_ACCESS] = { REMOTE_ACCESS },
	[REASON_IMMEDIATE_ACCESS] = { REMOTE_ACCESS,
				      .receiver =
					      STATUS(RECV_KEY, LOCAL_ACCESS) },
	[REASON_REMOTE_INVALIDATION] = { REMOTE_ACCESS,
					 .receiver = STATUS(RECV_VIOLATION,
							    MEMORY_OPERATION) },
	[REASON_NO_XRC_SRQ] = INVALID_ON_BOTH_SIDES,
	[REASON_QP_RIGHTS] = INVALID_ON_BOTH_SIDES,
	[REASON_UNSUPPORTED_REQUEST] = INVALID_ON_BOTH_SIDES,
	[REASON_REQUEST_TOO_LONG] = INVALID_ON_BOTH_SIDES,
	[REASON_MISALIGNED_ATOMIC] = INVALID_ON_BOTH_SIDES,
	[REASON_FLUSH_TYPE] = INVALID_ON_BOTH_SIDES,
	[REASON_TOO_MANY_READS] = INVALID_ON_BOTH_SIDES,
	[REASON_OPCODE_SEQUENCE] = INVALID_ON_BOTH_SIDES,
	[REASON_PACKET_LENGTH] = INVALID_ON_BOTH_SIDES,
	[REASON_STREAM_PROTOCOL] = INVALID_ON_BOTH_SIDES,
	[REASON_ATOMIC_CONTENDED] = { REMOTE_OPERATION },
	[REASON_OUT_OF_MEMORY] = { REMOTE_OPERATION },
};

static const struct {
	u8 send, recv;
} violations[] = {
	/* A NAK does not say which check has failed. */
	[VIOLATION_NONE] = { TERN_WC_SEND_KEY, TERN_WC_RECV_KEY },
	[VIOLATION_KEY] = { TERN_WC_SEND_KEY, TERN_WC_RECV_KEY },
	[VIOLATION_BOUNDS] = { TERN_WC_SEND_BOUNDS, TERN_WC_RECV_BOUNDS },
	[VIOLATION_RIGHTS] = { TERN_WC_SEND_RIGHTS, TERN_WC_RECV_RIGHTS },
	[VIOLATION_PD] = { TERN_WC_SEND_PD, TERN_WC_RECV_PD },
	[VIOLATION_WRAP] = { TERN_WC_SEND_WRAP, TERN_WC_RECV_WRAP },
};

enum refusal refusal_of(enum reason reason)
{
	return effects[reason].refusal;
}

bool reason_fails_receive(enum reason reason, bool wide)
{
	const struct effect *effect = &effects[reason];

	return effect->receiver.base && (wide || !effect->only_wide_receiver);
}

u32 status_encode(struct error error, enum tern_queue_type queue, bool wide)
{
	const struct effect *effect = &effects[error.reason];
	struct status status = queue == TERN_QUEUE_SEND ? effect->sender :
							  effect->receiver;

	if (status.base == TERN_WC_SEND_VIOLATION)
		status.base = violations[error.violation].send;
	else if (status.base == TERN_WC_RECV_VIOLATION)
		status.base = violations[error.violation].recv;
	return status.base |
	       FIELD_PREP(TERN_CQE_EXACT_STATUS, wide ? status.exact : 0);
}
