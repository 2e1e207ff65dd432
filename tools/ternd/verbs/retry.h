/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A requester's timer and retry counts, which are the same on every path. */
#ifndef TERND_VERBS_RETRY_H
#define TERND_VERBS_RETRY_H

#include "verbs/qp.h"

/* Start the timer for an answer, unless it is running. */
void retry_await_answer(struct qp *qp);
/*
 * The timer has expired, but its answer could not have started before @time.
 * Return whether the timeout has some way left from there, and if so run again.
 */
bool retry_await_answer_since(struct qp *qp, u64 time);
/* Send nothing for a while. */
void retry_pause(struct qp *qp, u64 delay);
/* These use up a retry. If none is left they fail the QP and return false. */
bool retry_again(struct qp *qp);
bool retry_after_rnr(struct qp *qp, u8 rnr_timer);

/* The peer has answered, so stop the timer and renew the retry counts. */
static inline void retry_progress(struct qp *qp)
{
	timer_stop(qp_sched(qp), &qp->timer);
	qp->retry = (struct retry_state){};
}

#endif
