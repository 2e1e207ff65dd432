/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Shared receive queues. */
#ifndef TERN_PROVIDER_SRQ_H
#define TERN_PROVIDER_SRQ_H

#include "buffer.h"

/* Receives complete in any order, so each has a tag that indexes these. */
struct tern_srq_wr {
	u64 wr_id;
	u16 next_free;
	bool posted;
};

struct tern_srq {
	struct verbs_srq verbs;
	u32 number;

	struct tern_lock lock; /* guards the rest */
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

/* Fills in the id. Returns false if no such receive is posted. */
bool tern_srq_retire(struct tern_srq *srq, u16 tag, struct ibv_wc *wc);

#endif
