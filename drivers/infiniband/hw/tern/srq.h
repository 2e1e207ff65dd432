/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Shared receive queues, on the extended adapter. */
#ifndef TERN_SRQ_H
#define TERN_SRQ_H

#include "queue.h"
#include "tern.h"

/* Receives complete in any order, so each has a tag that indexes these. */
struct tern_srq_wr {
	u64 wr_id;
	u32 length;
	u16 next_free;
	bool posted;
};

struct tern_srq {
	struct ib_srq ibsrq;
	struct tern_queue queue; /* replaced under tern_dev.resize_lock */
	struct tern_wq_shape shape;
	u32 srqn;

	/* The rest is for kernel SRQs. */
	spinlock_t lock; /* guards all of this structure; any context */
	struct tern_ring *successor; /* gets every RQE too, during a resize */
	struct tern_srq_wr *wrs;
	u32 posted;
	u16 first_free;
	u16 pi;
};

static inline struct tern_srq *to_tern_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct tern_srq, ibsrq);
}

/* Only the extended adapter has SRQs, so the base driver drops what this guards. */
static __always_inline bool tern_uses_srq(const struct ib_qp *ibqp)
{
	return IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED) && ibqp->srq;
}

bool tern_srq_limit_reached(struct tern_dev *dev, u32 srqn);
bool tern_srq_retire(struct tern_srq *srq, u32 tag, struct tern_srq_wr *wr);

#endif
