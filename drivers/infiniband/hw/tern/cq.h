/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERN_CQ_H
#define TERN_CQ_H

#include "queue.h"
#include "tern.h"

struct tern_qp;

/**
 * struct tern_cq - A completion queue.
 * @ibcq: ib_core's part
 * @format: its format
 * @queue: its ring
 * @eq: carries its completion events
 * @cqn: its number
 * @user: a program polls it, and the driver does not
 * @watched: the watchdog is to report its overrun; under the AEQ's lock
 * @emulated: software writes its entries, and the adapter never does
 * @emulated_pi: the entries that software has written
 * @holds: while there are any, its events are held back; under the EQ's
 *	lock
 * @held: an event has been held back; under the EQ's lock
 * @lock: also guards the consumer's side of the work queues that complete
 *	here
 * @qps: the QPs that complete here, which are removed under @lock
 * @ci: the counter of the next entry to poll
 * @arms: how often it has been armed
 * @overrun: it has lost entries
 * @last_arm: the flags with which it was last armed
 * @flushing: the work queues that software flushes
 * @armed: its next event is passed on to the consumer
 * @events: how many events it has had; under the EQ's lock
 *
 * Only kernel CQs use the members from @lock on.
 */
struct tern_cq {
	struct ib_cq ibcq;
	const struct tern_cq_format *format;
	struct tern_queue queue;
	struct tern_eq *eq;
	u32 cqn;
	bool user;
	bool watched;
	bool emulated;
	u32 emulated_pi;

	unsigned int holds;
	bool held;

	spinlock_t lock; /* Guards @ci, @arms, @overrun and @flushing. */
	struct xarray qps;
	u32 ci;
	u8 arms;
	bool overrun;
	enum ib_cq_notify_flags last_arm;
	struct list_head flushing;
	int armed;
	u8 events;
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

/* cq_events.c */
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
int tern_cq_emulate(struct tern_cq *cq);
int tern_cq_add_qp(struct tern_cq *cq, struct tern_qp *qp);
void tern_cq_remove_qp(struct tern_cq *cq, struct tern_qp *qp);
void tern_qp_purge_cqs(struct tern_qp *qp);

#endif
