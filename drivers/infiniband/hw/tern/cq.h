/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERN_CQ_H
#define TERN_CQ_H

#include "queue.h"
#include "tern.h"

struct tern_qp;

struct tern_cq {
	struct ib_cq ibcq;
	const struct tern_cq_format *format;
	struct tern_queue queue;
	struct tern_eq *eq;
	u32 cqn;
	bool user;
	bool watched; /* for an overrun that is yet to be reported; under the AEQ's lock */

	/* Under the EQ's lock */
	unsigned int holds; /* while there are any, events are held back */
	bool held; /* an event has been held back */

	/* The rest is for kernel CQs. */
	spinlock_t lock; /* guards ci, arms, overrun, flushing and QPs' tails */
	struct xarray qps; /* those that complete here; they leave under @lock */
	u32 ci;
	u8 arms;
	bool overrun;
	enum ib_cq_notify_flags last_arm;
	struct list_head flushing; /* work queues that software flushes */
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

/* cq_events.c. The first two are for interrupt handlers, and return whether there is such a CQ. */
bool tern_cq_notify(struct tern_eq *eq, u32 cqn);
bool tern_cq_error(struct tern_dev *dev, u32 cqn);
void tern_cq_hold_events(struct tern_cq *cq);
bool tern_cq_release_events(struct tern_cq *cq);
void tern_cq_deliver_event(struct tern_cq *cq);
void tern_cq_raise_event(struct tern_cq *cq);

/* overrun.c */
bool tern_cq_has_overrun(struct tern_cq *cq);
void tern_report_overruns(struct tern_dev *dev);

/* poll.c */
void tern_cq_resume_events(struct tern_cq *cq);
int tern_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc);
int tern_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
int tern_cq_add_qp(struct tern_cq *cq, struct tern_qp *qp);
void tern_cq_remove_qp(struct tern_cq *cq, struct tern_qp *qp);
void tern_qp_purge_cqs(struct tern_qp *qp);

#endif
