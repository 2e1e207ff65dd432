/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/* Driver data of the verbs. rdma-core's erdma provider knows a part of it. */
#ifndef TERN_ABI_H
#define TERN_ABI_H

#include <linux/types.h>

#define TERN_ABI_VERSION 1
/* This tells tern's devices from erdma's, which have the same driver id. */
#define TERN_NODE_DESC "Elastic RDMA adapter"

/* The provider sizes and aligns its buffers in units of this. */
#define TERN_ABI_ALIGN 4096

/**
 * struct tern_context_req - The request for a context, from tern's provider
 *	alone.
 * @flags: TERN_CONTEXT_OWN_PROVIDER; any other flag is refused
 * @features: the feature bits that the provider knows
 */
struct tern_context_req {
	__u32 flags;
#define TERN_CONTEXT_OWN_PROVIDER 1
	__u32 features;
};

/**
 * struct tern_context_resp - The response to opening or querying a context.
 * @device_id: the PCI device id
 * @reserved: zero
 * @sq_kind: TERN_SQ_KIND_SHARED for another provider, which keeps the vendor's
 *	from writing whole SQEs to the doorbell page; otherwise zero
 * @reserved2: zero
 * @sq_doorbell: the mmap() offset of the doorbell page of SQs
 * @rq_doorbell: the same for RQs and SRQs
 * @cq_doorbell: the same for CQs
 * @flags: the flags of the request, and whether the adapter has atomics
 * @features: the feature bits that are in force
 *
 * The stock provider has no room for the last two.
 */
struct tern_context_resp {
	__u32 device_id;
	__u32 reserved;
	__u32 sq_kind;
#define TERN_SQ_KIND_SHARED 2
	__u32 reserved2;
	__aligned_u64 sq_doorbell;
	__aligned_u64 rq_doorbell;
	__aligned_u64 cq_doorbell;
	__u32 flags;
#define TERN_CONTEXT_ATOMICS 2
	__u32 features;
};

#define TERN_ATTR_QUERY_CONTEXT_RESP 0x1000

/**
 * struct tern_create_queue_req - The memory of a new or resized CQ, SRQ or
 *	QP.
 * @records: the address of the doorbell record; a QP has its SQ's and then
 *	its RQ's
 * @buffer: the address of the ring; a QP has its SQ's and then its RQ's
 * @length: the size of the memory at @buffer
 * @reserved: must be zero
 */
struct tern_create_queue_req {
	__aligned_u64 records;
	__aligned_u64 buffer;
	__u32 length;
	__u32 reserved;
};

/**
 * struct tern_cq_progress - How far a program has polled a base CQ.
 * @ci: the counter of the next entry to poll
 * @flags: TERN_PROGRESS_* bits
 *
 * Tern's provider keeps this right behind the CQ's doorbell record, so that the
 * driver can see an overrun while nobody polls.
 */
struct tern_cq_progress {
	__u32 ci;
	__u32 flags;
#define TERN_PROGRESS_VALID 1 /* entries before @ci are marked */
#define TERN_PROGRESS_SPARE 2 /* the ring is longer than the CQ's capacity */
#define TERN_PROGRESS_OVERRUN 4 /* the provider has seen one */
};

/* Methods for base queues. Older drivers answer EPROTONOSUPPORT. */
enum tern_cq_method {
	/* Hold the CQ's events back until the next method. Holds nest. */
	TERN_METHOD_CQ_HOLD_EVENTS = 0x1000,
	TERN_METHOD_CQ_RELEASE_EVENTS,
	/* Put an event that was held back into the CQ's channel after all. */
	TERN_METHOD_CQ_DELIVER_EVENT,
};

enum tern_qp_method {
	/* Have a QP that is stopped flush all that its records announce. */
	TERN_METHOD_QP_REFLUSH = 0x1000,
};

enum tern_method_attr {
	TERN_ATTR_HANDLE = 0x1000,
	TERN_ATTR_HELD, /* __u32 from a release: whether an event was held back */
};

/**
 * struct tern_create_cq_resp - The response to creating a CQ.
 * @cqn: its number
 * @depth: the entries of its ring
 */
struct tern_create_cq_resp {
	__u32 cqn;
	__u32 depth;
};

/**
 * struct tern_create_qp_resp - The response to creating a QP.
 * @qpn: its number
 * @sq_slots: the entries of its SQ's ring
 * @rq_depth: the entries of its RQ's ring
 * @rq_offset: where the RQ's ring starts in the buffer
 */
struct tern_create_qp_resp {
	__u32 qpn;
	__u32 sq_slots;
	__u32 rq_depth;
	__u32 rq_offset;
};

/**
 * struct tern_number_resp - The response to creating an SRQ or an AH.
 * @number: its number
 * @reserved: zero
 */
struct tern_number_resp {
	__u32 number;
	__u32 reserved;
};

#endif
