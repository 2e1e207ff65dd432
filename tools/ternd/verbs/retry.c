// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "proto/packet.h"
#include "verbs/retry.h"

#define TIMEOUT_UNIT 4096ULL
/* InfiniBand lets a timeout take up to four times its nominal value. */
#define MAX_BACKOFF 2
#define RNR_UNIT (10 * NSEC_PER_USEC)
/* A timer of 0 is the longest, the one after 31. */
#define RNR_LONGEST 32

static u64 timeout_of(const struct qp *qp)
{
	return TIMEOUT_UNIT
	       << (qp->policy.timeout + MIN(qp->retry.attempts, MAX_BACKOFF));
}

void retry_await_answer(struct qp *qp)
{
	if (qp->policy.timeout && !qp->timer.armed)
		timer_start(qp_sched(qp), &qp->timer, timeout_of(qp));
}

bool retry_await_answer_since(struct qp *qp, u64 time)
{
	u64 passed = qp_sched(qp)->now - time;

	if (passed >= timeout_of(qp))
		return false;
	timer_start(qp_sched(qp), &qp->timer, timeout_of(qp) - passed);
	return true;
}

void retry_pause(struct qp *qp, u64 delay)
{
	qp->retry.paused = true;
	timer_start(qp_sched(qp), &qp->timer, delay);
}

bool retry_again(struct qp *qp)
{
	if (qp->retry.attempts++ < qp->policy.retry_count)
		return true;
	send_window_fail_oldest(qp, REASON_RETRY_EXCEEDED);
	return false;
}

bool retry_after_rnr(struct qp *qp, u8 rnr_timer)
{
	qp->retry.attempts = 0;
	if (qp->policy.rnr_retry != TERN_RNR_FOREVER &&
	    qp->retry.rnr_attempts++ >= qp->policy.rnr_retry) {
		send_window_fail_oldest(qp, REASON_RNR_RETRY_EXCEEDED);
		return false;
	}
	retry_pause(qp, RNR_UNIT * aeth_series(rnr_timer ?: RNR_LONGEST));
	return true;
}
