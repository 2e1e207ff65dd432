/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERN_PROVIDER_CQ_H
#define TERN_PROVIDER_CQ_H

#include "buffer.h"

/**
 * struct tern_cq - A completion queue.
 * @verbs: libibverbs' part
 * @lock: guards the ring, @ci, @wc, @time, and the tails of the work queues that
 *	complete here
 * @arm_lock: keeps the record and the doorbell of a base CQ in the same order
 * @buffer: the ring and the doorbell record
 * @depth: the number of entries in the ring, a power of two
 * @ci: the consumer index
 * @cqn: the adapter's number for the CQ
 * @format: a copy of the context's, which saves the poller a load
 * @arms: how often the CQ has been armed
 * @events: how many events it has had
 * @solicited_only: whether the last arm asked for solicited completions alone
 * @progress: shows the driver how far the CQ has been polled, unless the format
 *	publishes the consumer index
 * @wc: the current completion of an extended poll
 * @time: the timestamp of that completion
 */
struct tern_cq {
	struct verbs_cq verbs;
	struct tern_lock lock, arm_lock;
	struct tern_buffer buffer;
	u32 depth;
	u32 ci;
	u32 cqn;
	struct tern_cq_format format;
	atomic_uint arms, events;
	atomic_bool solicited_only;
	struct tern_cq_progress *progress;

	struct ibv_wc wc;
	u64 time;
};

static inline struct tern_cq *to_cq(struct ibv_cq *cq)
{
	return container_of(cq, struct tern_cq, verbs.cq);
}

/* cq.c */
void tern_cq_rearm(struct tern_cq *cq);

/* poll.c */
bool tern_cq_has_completions(struct tern_cq *cq);
int tern_poll_cq(struct ibv_cq *cq, int budget, struct ibv_wc *wc);
void tern_set_poll_ops(struct ibv_cq_ex *cq);
void tern_cq_purge(struct ibv_cq *cq, u32 number, bool xrc);

#endif
