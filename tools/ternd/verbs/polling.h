/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Polling the records of busy SQs, which saves their guests the doorbells. */
#ifndef TERND_VERBS_POLLING_H
#define TERND_VERBS_POLLING_H

#include "base/backoff.h"
#include "base/scheduler.h"

struct qp;

struct poller {
	LIST_HEAD(, qp) qps; /* those whose SQ is quiet */
	unsigned int count;
	struct sched *sched;
	struct timer timer;
};

struct polling_state {
	LIST_ENTRY(qp) link;
	u64 until;
	u32 finds; /* since polling began */
	struct backoff doorbells, messages; /* the two occasions to begin */
	bool for_answer; /* the first find ends it */
};

void poller_init(struct poller *poller, struct sched *sched);
/* Look at each record once. */
void poller_run(struct poller *poller);
/* The SQ has been rung, so more may follow. */
void polling_consider(struct qp *qp);
/* A message is arriving, which the guest may answer at once. */
void polling_await_answer(struct qp *qp);
/* Stop without a last look, because the QP's counters mean nothing any more. */
void polling_forget(struct qp *qp);

#endif
