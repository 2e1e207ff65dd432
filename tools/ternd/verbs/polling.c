// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/qp.h"

#define MAX_POLLED 32
#define PERIOD_NSEC 100
#define LINGER (20 * NSEC_PER_USEC)
/* Fewer doorbells than this do not pay for the lingering. */
#define WORTHWHILE_FINDS 4
#define MAX_FAILURES 12

static struct poller *poller_of(const struct qp *qp)
{
	return &qp->engine->group->poller;
}

static void leave(struct qp *qp)
{
	LIST_REMOVE(qp, polling.link);
	poller_of(qp)->count--;
}

void polling_forget(struct qp *qp)
{
	if (qp->sq.quiet)
		leave(qp);
	wq_set_quiet(&qp->sq, qp->engine->space, false);
}

/*
 * Polling finds nothing if the guest is slow, or waits for the very core on
 * which ternd spins. Each such failure doubles the time to the next attempt.
 */
static void give_up(struct qp *qp)
{
	struct polling_state *state = &qp->polling;

	if (state->for_answer)
		backoff_record(&state->messages, state->finds, MAX_FAILURES);
	else
		backoff_record(&state->doorbells,
			       state->finds >= WORTHWHILE_FINDS, MAX_FAILURES);
	leave(qp);
	wq_listen(&qp->sq, qp->engine->space);
}

static void poll_qp(struct qp *qp, const struct sched *sched)
{
	struct polling_state *state = &qp->polling;
	u16 before = qp->sq.pi;

	wq_follow_record(&qp->sq, qp->engine->space);
	state->finds += qp->sq.pi != before;
	if (qp->sq.pi != before)
		state->until = state->for_answer ? 0 : sched->now + LINGER;
	else if (!state->for_answer && qp->task.list)
		state->until = sched->now + LINGER;
	else if (sched->now > state->until)
		give_up(qp);
	if (qp->sq.pi != before)
		poller_of(qp)->found(qp);
}

void poller_run(struct poller *poller)
{
	struct qp *qp = LIST_FIRST(&poller->qps), *next;

	for (; qp; qp = next) {
		next = LIST_NEXT(qp, polling.link);
		poll_qp(qp, poller->sched);
	}
}

static void tick(struct timer *timer)
{
	struct poller *poller = container_of(timer, struct poller, timer);

	poller_run(poller);
	if (poller->count)
		timer_start(poller->sched, timer, PERIOD_NSEC);
}

void poller_init(struct poller *poller, struct sched *sched,
		 void (*found)(struct qp *qp))
{
	*poller = (struct poller){ .sched = sched,
				   .timer.expire = tick,
				   .found = found };
}

static void begin(struct qp *qp, bool for_answer)
{
	struct polling_state *state = &qp->polling;
	struct poller *poller = poller_of(qp);

	if (!qp->wide || qp->state != TERN_ROCE_RTS || qp->sq.quiet ||
	    !backoff_allows(for_answer ? &state->messages : &state->doorbells))
		return;
	state->for_answer = for_answer;
	state->finds = 0;
	state->until = poller->sched->now + LINGER;
	LIST_INSERT_HEAD(&poller->qps, qp, polling.link);
	poller->count++;
	wq_set_quiet(&qp->sq, qp->engine->space, true);
	timer_start(poller->sched, &poller->timer, PERIOD_NSEC);
}

void polling_consider(struct qp *qp)
{
	if (poller_of(qp)->count < MAX_POLLED)
		begin(qp, false);
}

/*
 * Most messages get a reply. When cores are short, ternd runs on the sender's
 * core, while the receiver has its own. If ternd takes the reply before it
 * sleeps, the round trip needs one wake-up instead of two.
 */
void polling_await_answer(struct qp *qp)
{
	if (!poller_of(qp)->count)
		begin(qp, true);
}
