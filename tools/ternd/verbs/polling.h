/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Quiet doorbells. A doorbell is a trapped write, which costs a guest several
 * microseconds. Software also keeps each producer index in a doorbell record in
 * its own memory. So after an SQ has been rung, ternd sets the queue's quiet
 * word, which tells software not to ring, and polls the record instead. When
 * nothing has come for a while, ternd clears the word and reads the record once
 * more. Software writes the record before it reads the word, so either it rings
 * or that last look finds its request.
 *
 * Polling burns a core that a guest may need. Each attempt that finds too
 * little therefore doubles the number of doorbells until the next attempt.
 */
#ifndef TERND_VERBS_POLLING_H
#define TERND_VERBS_POLLING_H

#include "base/backoff.h"
#include "base/scheduler.h"

struct qp;

/**
 * struct poller - The SQs that are being polled.
 * @qps: The QPs whose SQ is quiet.
 * @count: The length of @qps.
 * @sched: The scheduler that runs @timer.
 * @timer: Expires when the next look is due.
 * @found: Is called when an SQ's record has shown new requests.
 */
struct poller {
	LIST_HEAD(, qp) qps;
	unsigned int count;
	struct sched *sched;
	struct timer timer;
	void (*found)(struct qp *qp);
};

/**
 * struct polling_state - The polling of one SQ.
 * @link: Its place in the poller's list.
 * @until: The time at which polling ends, unless a request comes.
 * @finds: The looks that have found requests since polling began.
 * @doorbells: Whether polling after a doorbell has been worth it.
 * @messages: Whether polling after a message has been worth it.
 * @for_answer: Polling began with a message, so the first find ends it.
 */
struct polling_state {
	LIST_ENTRY(qp) link;
	u64 until;
	u32 finds;
	struct backoff doorbells, messages;
	bool for_answer;
};

void poller_init(struct poller *poller, struct sched *sched,
		 void (*found)(struct qp *qp));
/* Look at each record once. */
void poller_run(struct poller *poller);
/* The SQ has been rung, so more requests may follow. */
void polling_consider(struct qp *qp);
/* A message is arriving, which the guest may answer at once. */
void polling_await_answer(struct qp *qp);
/* Stop without a last look, because the QP's counters mean nothing any more. */
void polling_forget(struct qp *qp);

#endif
