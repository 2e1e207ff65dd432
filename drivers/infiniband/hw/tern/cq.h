/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERN_CQ_H
#define TERN_CQ_H

#include "queue.h"
#include "tern.h"

struct tern_qp;

struct tern_cq {
	struct ib_cq ibcq;
	struct tern_queue queue;
	struct tern_eq *eq;
	u32 cqn;
	bool user;
	bool wide; /* its record holds its CI */

	/* The rest is for kernel CQs. */
	spinlock_t lock; /* guards ci, arms, flushing and QPs' tails */
	struct xarray qps; /* those that complete here; they leave under @lock */
	u32 ci;
	u8 arms;
	struct list_head flushing; /* work queues of a failed adapter */
	int armed; /* the next event is passed on */
	u8 events; /* written only by the EQ's handler */
};

static inline struct tern_cq *to_tern_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct tern_cq, ibcq);
}

/* XRC QPs lack a CQ or both. */
static inline u32 tern_cqn(struct ib_cq *ibcq)
{
	return ibcq ? to_tern_cq(ibcq)->cqn : 0;
}

/* For interrupt handlers. They return whether there is such a CQ. */
bool tern_cq_notify(struct tern_eq *eq, u32 cqn);
bool tern_cq_error(struct tern_dev *dev, u32 cqn);

/* poll.c */
int tern_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc);
int tern_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
int tern_cq_add_qp(struct tern_cq *cq, struct tern_qp *qp);
void tern_cq_remove_qp(struct tern_cq *cq, struct tern_qp *qp);
void tern_cq_purge(struct tern_cq *cq, struct tern_qp *qp);

#endif
