/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERN_PROVIDER_CQ_H
#define TERN_PROVIDER_CQ_H

#include "buffer.h"

struct tern_cq {
	struct verbs_cq verbs;
	struct tern_lock lock; /* guards the ring, and its queues' tails */
	struct tern_buffer buffer;
	u32 depth;
	u32 ci;
	u32 cqn;
	bool wide; /* its record holds its CI */
	atomic_uint arms, events;
	atomic_bool solicited_only; /* in the last arm */
	struct tern_cq_progress *progress; /* of a base CQ */

	/* The current entry of an extended poll */
	struct ibv_wc wc;
	u64 time;
};

static inline struct tern_cq *to_cq(struct ibv_cq *cq)
{
	return container_of(cq, struct tern_cq, verbs.cq);
}

/* Make up for an event that the program did not get. */
void tern_cq_rearm(struct tern_cq *cq);

/* poll.c */
bool tern_cq_has_completions(struct tern_cq *cq);
int tern_poll_cq(struct ibv_cq *cq, int budget, struct ibv_wc *wc);
void tern_set_poll_ops(struct ibv_cq_ex *cq);
/* Remove the entries of a QP or, with @xrc, an SRQ that gets no more. */
void tern_cq_purge(struct ibv_cq *cq, u32 number, bool xrc);

#endif
