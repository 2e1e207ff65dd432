/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Why a request fails or a packet is dropped. The code that finds a problem
 * names only its reason. Completion statuses, NAKs and events are derived from
 * the reason in verbs/status.c, and drop counters in base/counters.c.
 */
#ifndef TERND_BASE_REASON_H
#define TERND_BASE_REASON_H

enum reason {
	REASON_NONE,

	/* The requester finds these. */
	REASON_FLUSHED,
	REASON_MALFORMED_SQE,
	REASON_REWRITTEN_SQE, /* Software changed it while it was under way. */
	REASON_NO_AH, /* The AH does not exist, or has lost its source GID. */
	REASON_FOREIGN_AH, /* The AH belongs to another PD. */
	REASON_OPCODE_NOT_CARRIED, /* The transport has no such operation. */
	REASON_SEND_LENGTH, /* The operation or the MTU forbids the length. */
	REASON_LOCAL_ACCESS, /* It comes with a violation. */
	REASON_MEMORY_OPERATION, /* It comes with a violation. */
	REASON_RETRY_EXCEEDED,
	REASON_RNR_RETRY_EXCEEDED,
	REASON_UNEXPECTED_RESPONSE,
	REASON_RESPONSE_LENGTH,
	/* A NAK tells the requester no more than the class of the reason. */
	REASON_NAK_INVALID_REQUEST,
	REASON_NAK_REMOTE_ACCESS,
	REASON_NAK_REMOTE_OPERATION,

	/* The responder finds these. */
	REASON_NO_RECEIVE,
	REASON_RECEIVE_TOO_SHORT,
	REASON_MALFORMED_RQE,
	REASON_RECEIVE_ACCESS, /* It and the next three come with a violation. */
	REASON_REMOTE_ACCESS,
	REASON_IMMEDIATE_ACCESS, /* The write has also taken a receive. */
	REASON_REMOTE_INVALIDATION,
	REASON_NO_XRC_SRQ,
	REASON_QP_RIGHTS,
	REASON_UNSUPPORTED_REQUEST,
	REASON_REQUEST_TOO_LONG,
	REASON_MISALIGNED_ATOMIC,
	REASON_FLUSH_TYPE,
	REASON_TOO_MANY_READS,
	REASON_OPCODE_SEQUENCE,
	REASON_PACKET_LENGTH,
	REASON_STREAM_PROTOCOL, /* The terminate message has the details. */
	REASON_ATOMIC_CONTENDED, /* A CPU never stopped changing the word. */
	REASON_OUT_OF_MEMORY, /* ternd itself has none left. */

	/* These only drop a frame or a packet. */
	REASON_LINK_DOWN,
	REASON_LOSS,
	REASON_QUEUE_FULL,
	REASON_FRAME_TOO_LONG,
	REASON_MALFORMED_PACKET,
	REASON_ICRC,
	REASON_UNKNOWN_OPCODE,
	REASON_PKEY,
	REASON_DESTINATION,
	REASON_NO_QP,
	REASON_SOURCE,
	REASON_QKEY,
	REASON_OUT_OF_SEQUENCE,
	REASON_OUT_OF_WINDOW,
	REASONS
};

/* The check that an access to registered memory has failed. */
enum violation {
	VIOLATION_NONE,
	VIOLATION_KEY,
	VIOLATION_BOUNDS,
	VIOLATION_RIGHTS,
	VIOLATION_PD,
	VIOLATION_WRAP,
};

/**
 * struct error - A reason with its facts. All zeroes means success.
 * @reason: What went wrong.
 * @violation: The failed check, if the reason is an access to memory.
 */
struct error {
	enum reason reason;
	enum violation violation;
};

#define NO_ERROR ((struct error){})

static inline struct error error_of(enum reason reason)
{
	return (struct error){ reason };
}

/* Return success unless there is a @violation. */
static inline struct error access_error(enum reason reason,
					enum violation violation)
{
	return violation ? (struct error){ reason, violation } : NO_ERROR;
}

#endif
