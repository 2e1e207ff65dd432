/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause */
/* Driver data of the verbs, laid out as rdma-core's erdma provider expects. */
#ifndef TERN_ABI_H
#define TERN_ABI_H

#include <linux/types.h>

#define TERN_ABI_VERSION 1

/* The provider sizes and aligns its buffers in units of this. */
#define TERN_ABI_ALIGN 4096

struct tern_context_resp {
	__u32 device_id;
	__u32 reserved[3];
	/* mmap() offsets of the doorbell pages */
	__aligned_u64 sq_doorbell;
	__aligned_u64 rq_doorbell;
	__aligned_u64 cq_doorbell;
};

/* Creation of a CQ, or of a QP: its SQ's record and ring, then its RQ's. */
struct tern_create_queue_req {
	__aligned_u64 records;
	__aligned_u64 buffer;
	__u32 length;
	__u32 reserved;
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

#endif
