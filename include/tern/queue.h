/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Entries of the adapter's event, completion and work queues. */
#ifndef TERN_QUEUE_H
#define TERN_QUEUE_H

#include <tern/codes.h>
#include <tern/types.h>

#define TERN_SLOT_SIZE 32
#define TERN_SQE_MAX_SLOTS 4
#define TERN_WIDE_MAX_ENTRY 512

/* Limits that the adapter does not report. */
#define TERN_MAX_QUEUE_DEPTH 32768
#define TERN_MAX_SEND_WR (TERN_MAX_QUEUE_DEPTH / TERN_SQE_MAX_SLOTS)
#define TERN_MAX_SEND_SGE 6
#define TERN_MAX_RECV_SGE 1
#define TERN_MAX_READ_SGE 1
#define TERN_MAX_INLINE 96
#define TERN_MAX_READS 128
#define TERN_INLINE_PAGES 4
#define TERN_GRH_SIZE 40
#define TERN_GSI_QPN 1

/* Returns the owner bit that the adapter gives to entry number @counter. */
static inline bool tern_owner_bit(u32 counter, u32 depth)
{
	return !(counter & depth);
}

/**
 * struct tern_eqe - An entry of an event queue.
 * @header: the owner bit, with the CQN of a completion or the type of an
 *	event
 * @number: the object of an asynchronous event, or else the CQ's producer
 *	index
 * @reserved: has no known meaning
 */
struct tern_eqe {
	__le32 header;
	__le32 number;
	__le32 reserved[2];
};

static_assert(sizeof(struct tern_eqe) == 16);

#define TERN_EQE_OWNER BIT(31)
#define TERN_CEQE_CQN GENMASK(19, 0)
#define TERN_AEQE_TYPE GENMASK(23, 16)

/**
 * struct tern_cqe - An entry of a CQ, or the reply to a command.
 * @header: the owner bit, the opcode, the kind of queue and the status
 * @counter: the counter of the request, or the tag of an SRQ's receive
 * @qpn: the QP of the request
 * @immediate: the immediate data of a receive
 * @invalidated_key: the key that the sender has invalidated
 * @length: the bytes that were received
 * @time_low: the time in nanoseconds in a wide CQ, low half
 * @time_high: the high half of that time
 * @datagram: the sender of a datagram
 * @srqn: the SRQ of an XRC receive
 * @result: the two 64-bit results of a command, each with its low word
 *	first
 */
struct tern_cqe {
	__be32 header;
	__be32 counter;
	union {
		struct {
			__be32 qpn;
			union {
				__le32 immediate;
				__be32 invalidated_key;
			};
			__be32 length;
			__be32 time_low, time_high;
			union {
				__be32 datagram;
				__be32 srqn;
			};
		};
		__be32 result[4];
	};
};

static_assert(sizeof(struct tern_cqe) == 32);

#define TERN_CQE_OWNER BIT(31)
#define TERN_CQE_OPCODE GENMASK(23, 16)
#define TERN_CQE_QUEUE GENMASK(15, 8)
#define TERN_CQE_STATUS GENMASK(7, 0)

#define TERN_CQE_IPV6 BIT(31)
#define TERN_CQE_SL GENMASK(27, 20)
#define TERN_CQE_SOURCE_QPN GENMASK(19, 0)

enum tern_queue_type {
	TERN_QUEUE_SEND = 0,
	TERN_QUEUE_RECV = 1,
	TERN_QUEUE_COMMAND = 2,
	TERN_QUEUE_XRC = 3,
};

enum tern_wc_status {
	TERN_WC_SUCCESS = 0,
	TERN_WC_GENERAL = 1,
	TERN_WC_BAD_RQE = 2,
	TERN_WC_RECV_KEY = 3,
	TERN_WC_RECV_BOUNDS = 4,
	TERN_WC_RECV_RIGHTS = 5,
	TERN_WC_RECV_PD = 6,
	TERN_WC_RECV_WRAP = 7,
	TERN_WC_BAD_SQE = 8,
	TERN_WC_READ_LIMIT = 9,
	TERN_WC_SEND_KEY = 10,
	TERN_WC_SEND_BOUNDS = 11,
	TERN_WC_SEND_RIGHTS = 12,
	TERN_WC_SEND_PD = 13,
	TERN_WC_SEND_WRAP = 14,
	TERN_WC_FLUSHED = 15,
	TERN_WC_RETRY_EXCEEDED = 16,
};

/* Access rights, in the register-MR command and the fast-register SQE. */
#define TERN_ACCESS_ATOMIC BIT(1)
#define TERN_ACCESS_LOCAL_READ BIT(2)
#define TERN_ACCESS_LOCAL_WRITE BIT(3)
#define TERN_ACCESS_REMOTE_READ BIT(4)
#define TERN_ACCESS_REMOTE_WRITE BIT(5)
#define TERN_ACCESS_LOCAL GENMASK(3, 2)
#define TERN_ACCESS_ALL GENMASK(5, 1)
/* Only the extended adapter has these rights. */
#define TERN_ACCESS_BIND BIT(0)
#define TERN_ACCESS_FLUSH_GLOBAL BIT(8)
#define TERN_ACCESS_FLUSH_PERSISTENT BIT(9) /* never granted */

#define TERN_KEY_INDEX GENMASK(31, 8)
#define TERN_KEY_BYTE GENMASK(7, 0)

/**
 * struct tern_sge - One buffer of a request.
 * @addr: its address
 * @length: its length
 * @key: the key of its MR
 */
struct tern_sge {
	__le64 addr;
	__le32 length;
	__le32 key;
};

static_assert(sizeof(struct tern_sge) == 16);

#define TERN_SQE_COUNT GENMASK_ULL(63, 56) /* SGEs, or bytes if inline */
#define TERN_SQE_EXTRA_SLOTS GENMASK_ULL(54, 52)
#define TERN_SQE_QPN GENMASK_ULL(51, 32)
#define TERN_SQE_OPCODE GENMASK_ULL(31, 27)
#define TERN_SQE_DIRECT BIT_ULL(26) /* set only by the vendor's provider */
#define TERN_SQE_INLINE BIT_ULL(25)
#define TERN_SQE_FENCE BIT_ULL(24)
#define TERN_SQE_SOLICITED BIT_ULL(23)
#define TERN_SQE_SIGNALLED BIT_ULL(22)
#define TERN_SQE_NEXT_PI GENMASK_ULL(15, 0)

#define TERN_FAST_REG_PAGES GENMASK(31, 12)
#define TERN_FAST_REG_IN_TABLE BIT(6)
/* Without this flag, pages have the size that the MR was created with. */
#define TERN_FAST_REG_HAS_PAGE_SHIFT BIT(0)
#define TERN_FAST_REG_PAGE_SHIFT GENMASK(4, 0)

#define TERN_BIND_TYPE_2 BIT(16)
#define TERN_BIND_ZERO_BASED BIT(17)

#define TERN_FLUSH_GLOBAL BIT(0)
#define TERN_FLUSH_PERSISTENT BIT(1)
#define TERN_FLUSH_WHOLE_MR BIT(4)

/* The payload of an RC or UC send starts inside its first slot. */
#define TERN_SQE_RC_SEND_PAYLOAD 16
#define TERN_SQE_PAYLOAD 32

/**
 * union tern_sqe - A send request, as if it did not wrap around the ring's end.
 * @header: its opcode, flags, size and QP, and the next producer index
 * @bytes: the entry as bytes, for the payload
 * @data: a send, a write, a read or a flush
 * @atomic: an atomic operation
 * @bind: the binding of a memory window
 * @reg: a fast registration or a local invalidation
 */
union tern_sqe {
	__le64 header;
	u8 bytes[TERN_WIDE_MAX_ENTRY];
	/* Sends, writes and reads. A read has its local buffer in @rdma. */
	struct {
		__le64 header;
		union {
			__be32 immediate;
			__le32 invalidate_key;
			__le32 flush;
		};
		__le32 length;
		union {
			struct {
				__le32 key;
				__le32 addr_low;
				__le32 addr_high;
			} rdma;
			struct {
				__le32 qkey;
				__le32 qpn;
				__le32 ah;
			} ud;
		};
		__le32 srqn; /* XRC */
		struct tern_sge read_source;
	} data;
	struct {
		__le64 header;
		__le32 srqn; /* XRC */
		__le32 reserved;
		__le64 swap_add;
		__le64 compare;
		struct tern_sge remote;
		struct tern_sge local;
		__le64 swap_add_mask; /* masked atomics */
		__le64 compare_mask;
	} atomic;
	struct {
		__le64 header;
		__le64 start;
		__le64 length;
		__le32 key; /* the window's, from now on */
		__le32 flags; /* with the access bits */
		__le32 mr_key;
	} bind;
	/* Fast registration. Local invalidation has only the key. */
	struct {
		__le64 header;
		__le64 start;
		__le32 length;
		__le32 key;
		__le32 flags;
		__le32 page_shift;
		__le64 pages[TERN_INLINE_PAGES];
	} reg;
};

static_assert(sizeof(union tern_sqe) == TERN_WIDE_MAX_ENTRY);

/**
 * struct tern_rqe - A receive request.
 * @header: the value of its doorbell
 * @tag: the name by which an SRQ's completion refers to it, or else 0
 * @count: how many SGEs it has, or 0 in a base RQE, which has one
 * @sges: its buffers
 */
struct tern_rqe {
	__le64 header;
	__le32 tag;
	__le32 count;
	struct tern_sge sges[TERN_WIDE_MAX_ENTRY / sizeof(struct tern_sge) - 1];
};

static_assert(sizeof(struct tern_rqe) == TERN_WIDE_MAX_ENTRY);

#endif
