/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A requester's patience, the same on every path. */
#ifndef TERND_VERBS_RETRY_H
#define TERND_VERBS_RETRY_H

#include "verbs/qp.h"

/* The peer has answered: stop the timer, and renew the counts. */
void retry_progress(struct qp *qp);
/* Start the timer for an answer, unless it runs. */
void retry_await_answer(struct qp *qp);
/*
 * For a timer that has expired, though its answer could not have started before
 * @time. Returns whether the timer has some way left from there, and runs again.
 */
bool retry_await_answer_since(struct qp *qp, u64 time);
/* Send nothing for a while. */
void retry_pause(struct qp *qp, u64 delay);
/* These use up a retry. If none is left they fail the QP and return false. */
bool retry_again(struct qp *qp);
bool retry_after_rnr(struct qp *qp, u8 rnr_timer);

#endif
