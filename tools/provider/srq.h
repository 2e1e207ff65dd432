/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Shared receive queues. */
#ifndef TERN_PROVIDER_SRQ_H
#define TERN_PROVIDER_SRQ_H

#include "buffer.h"

/**
 * struct tern_srq_wr - What the provider remembers of one receive.
 * @wr_id: the program's id for it
 * @next_free: the next free tag, while this tag is free
 * @posted: whether this tag is in use
 */
struct tern_srq_wr {
	u64 wr_id;
	u16 next_free;
	bool posted;
};

/**
 * struct tern_srq - A shared receive queue.
 * @verbs: libibverbs' part
 * @number: the adapter's number for the SRQ
 * @lock: guards the members after it
 * @buffer: the ring and the doorbell record
 * @shape: the size of the ring and of its requests
 * @wrs: the receives by their tags. They complete in any order, so a CQE names
 *	a tag and not a position in the ring.
 * @posted: how many receives are outstanding
 * @first_free: the tag that the next receive gets
 * @pi: the producer index
 */
struct tern_srq {
	struct verbs_srq verbs;
	u32 number;

	struct tern_lock lock;
	struct tern_buffer buffer;
	struct tern_wq_shape shape;
	struct tern_srq_wr *wrs;
	u32 posted;
	u16 first_free;
	u16 pi;
};

static inline struct tern_srq *to_srq(struct ibv_srq *srq)
{
	return container_of(srq, struct tern_srq, verbs.srq);
}

bool tern_srq_retire(struct tern_srq *srq, u16 tag, struct ibv_wc *wc);

#endif
