/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Wide queues: how the extended adapter's entries differ from the base ones. */
#ifndef TERN_WIDE_H
#define TERN_WIDE_H

#include <tern/queue.h>

#define TERN_WIDE_MAX_SGE 30
#define TERN_WIDE_MAX_INLINE (TERN_WIDE_MAX_ENTRY - TERN_SQE_PAYLOAD)
#define TERN_MIN_SQ_STRIDE (TERN_SQE_MAX_SLOTS * TERN_SLOT_SIZE)
#define TERN_MAX_SRQS 65536
#define TERN_MAX_GROUPS 256
#define TERN_MAX_GROUP_MEMBERS 64
#define TERN_MULTICAST_QPN 0xffffff
#define TERN_CLOCK_KHZ 1000000

/*
 * The quiet word of a work queue is at its record's address XOR this, and so
 * in the same page. While the adapter keeps it nonzero, it needs no doorbell.
 */
#define TERN_QUIET_WORD 16

/* In an RQ doorbell: the number is that of an SRQ. */
#define TERN_DB_SHARED BIT_ULL(52)

#define TERN_CQE_EXACT_STATUS GENMASK(30, 24)
#define TERN_CQE_WIDE_SOURCE_QPN GENMASK(23, 0)

/* InfiniBand's completion statuses, numbered as the verbs number them. */
enum tern_exact_status {
	TERN_EXACT_SUCCESS = 0,
	TERN_EXACT_LOCAL_LENGTH = 1,
	TERN_EXACT_LOCAL_OPERATION = 2,
	TERN_EXACT_LOCAL_PROTECTION = 4,
	TERN_EXACT_FLUSHED = 5,
	TERN_EXACT_MEMORY_OPERATION = 6,
	TERN_EXACT_BAD_RESPONSE = 7,
	TERN_EXACT_LOCAL_ACCESS = 8,
	TERN_EXACT_REMOTE_INVALID = 9,
	TERN_EXACT_REMOTE_ACCESS = 10,
	TERN_EXACT_REMOTE_OPERATION = 11,
	TERN_EXACT_RETRY_EXCEEDED = 12,
	TERN_EXACT_RNR_EXCEEDED = 13,
	TERN_EXACT_GENERAL = 21,
};

/* The status of a CQE, as well as the kind of its QP can tell it. */
static inline enum tern_exact_status tern_cqe_status(u32 header, bool wide)
{
	u8 exact = FIELD_GET(TERN_CQE_EXACT_STATUS, header);

	if (wide)
		return exact < TERN_EXACT_GENERAL ? exact : TERN_EXACT_GENERAL;
	switch (FIELD_GET(TERN_CQE_STATUS, header)) {
	case TERN_WC_SUCCESS:
		return TERN_EXACT_SUCCESS;
	case TERN_WC_RECV_KEY ... TERN_WC_RECV_WRAP:
		return TERN_EXACT_REMOTE_ACCESS;
	case TERN_WC_BAD_SQE:
		return TERN_EXACT_LOCAL_OPERATION;
	case TERN_WC_SEND_KEY ... TERN_WC_SEND_WRAP:
		return TERN_EXACT_LOCAL_ACCESS;
	case TERN_WC_FLUSHED:
		return TERN_EXACT_FLUSHED;
	case TERN_WC_RETRY_EXCEEDED:
		return TERN_EXACT_RETRY_EXCEEDED;
	default:
		return TERN_EXACT_GENERAL;
	}
}

/**
 * struct tern_wq_shape - What one work queue holds, and the shape of its
 *	ring.
 * @max_wr: the most requests
 * @max_sge: the most SGEs of a request
 * @max_inline: the most bytes of inline data
 * @depth: the entries of its ring, or 0 if there is no ring
 * @stride: the bytes of each entry
 */
struct tern_wq_shape {
	u32 max_wr;
	u32 max_sge;
	u32 max_inline;
	u32 depth;
	u32 stride;
};

static inline u32 tern_power_of_two(u32 value)
{
	return value < 2 ? value : 2U << (31 - __builtin_clz(value - 1));
}

static inline u32 tern_sges_in(u32 bytes)
{
	u32 count = bytes / sizeof(struct tern_sge);

	return count < TERN_WIDE_MAX_SGE ? count : TERN_WIDE_MAX_SGE;
}

/* Driver and provider must agree on these. The arguments are within limits. */
static inline struct tern_wq_shape tern_sq_shape(bool wide, u32 wrs, u32 sges,
						 u32 inline_bytes)
{
	u32 stride = TERN_MIN_SQ_STRIDE, room = stride - TERN_SQE_PAYLOAD;

	wrs = tern_power_of_two(wrs);
	if (!wide)
		return (struct tern_wq_shape){ wrs, TERN_MAX_SEND_SGE,
					       TERN_MAX_INLINE,
					       wrs * TERN_SQE_MAX_SLOTS,
					       TERN_SLOT_SIZE };
	while (tern_sges_in(room) < sges || room < inline_bytes) {
		room += stride;
		stride *= 2;
	}
	return (struct tern_wq_shape){ wrs, tern_sges_in(room), room, wrs,
				       stride };
}

static inline struct tern_wq_shape tern_rq_shape(u32 wrs, u32 sges)
{
	const u32 head = offsetof(struct tern_rqe, sges);
	u32 stride = TERN_SLOT_SIZE;

	wrs = tern_power_of_two(wrs);
	while (tern_sges_in(stride - head) < sges)
		stride *= 2;
	return (struct tern_wq_shape){ wrs, tern_sges_in(stride - head), 0, wrs,
				       stride };
}

#endif
