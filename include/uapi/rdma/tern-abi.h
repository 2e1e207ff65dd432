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

/* Only tern's own provider sends this. */
struct tern_context_req {
	__u32 flags;
#define TERN_CONTEXT_OWN_PROVIDER 1
	__u32 features; /* those of the adapter's that the provider knows */
};

/* Also the answer to TERN_ATTR_QUERY_CONTEXT_RESP */
struct tern_context_resp {
	__u32 device_id;
	__u32 reserved[3];
	/* mmap() offsets of the doorbell pages */
	__aligned_u64 sq_doorbell;
	__aligned_u64 rq_doorbell;
	__aligned_u64 cq_doorbell;
	/* The stock provider has no room for these. */
	__u32 flags;
#define TERN_CONTEXT_ATOMICS 2
	__u32 features; /* that are in force */
};

#define TERN_ATTR_QUERY_CONTEXT_RESP 0x1000

/*
 * Creation or resizing of a CQ or SRQ, and creation of a QP: its SQ's record
 * and ring, then its RQ's.
 */
struct tern_create_queue_req {
	__aligned_u64 records;
	__aligned_u64 buffer;
	__u32 length;
	__u32 reserved;
};

/*
 * Tern's provider keeps this right behind the record of a base CQ, so that the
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

struct tern_create_cq_resp {
	__u32 cqn;
	__u32 depth;
};

struct tern_create_qp_resp {
	__u32 qpn;
	__u32 sq_slots;
	__u32 rq_depth;
	__u32 rq_offset;
};

/* Of an SRQ or an AH */
struct tern_number_resp {
	__u32 number;
	__u32 reserved;
};

#endif
