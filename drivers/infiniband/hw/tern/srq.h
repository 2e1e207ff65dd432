/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Shared receive queues, on the extended adapter. */
#ifndef TERN_SRQ_H
#define TERN_SRQ_H

#include "queue.h"
#include "tern.h"

/**
 * struct tern_srq_wr - A receive of a kernel SRQ, or a free tag.
 * @wr_id: the consumer's name for it
 * @length: the length of its buffers
 * @next_free: the next free tag, if this one is free
 * @posted: the tag is in use
 *
 * Receives complete in any order, so each has a tag that indexes these.
 */
struct tern_srq_wr {
	u64 wr_id;
	u32 length;
	u16 next_free;
	bool posted;
};

/**
 * struct tern_srq - A shared receive queue.
 * @ibsrq: ib_core's part
 * @queue: its ring, which is replaced under the device's resize lock
 * @shape: what it holds
 * @srqn: its number
 * @lock: is taken in any context
 * @next_ring: the new ring during a resize, which gets every RQE too
 * @wrs: the receives, by tag
 * @posted: how many are outstanding
 * @first_free: the first free tag
 * @pi: counts the RQEs that have been posted
 *
 * Only kernel SRQs use the members from @lock on.
 */
struct tern_srq {
	struct ib_srq ibsrq;
	struct tern_queue queue;
	struct tern_wq_shape shape;
	u32 srqn;

	spinlock_t lock; /* Guards all members of a kernel SRQ. */
	struct tern_ring *next_ring;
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
