/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Turns and timers. Time is an input, so that tests can simulate it. */
#ifndef TERND_BASE_SCHEDULER_H
#define TERND_BASE_SCHEDULER_H

#include "base/util.h"

#define SCHED_NEVER (~0ULL)

TAILQ_HEAD(task_list, task);

/* Work that is done in bounded turns. Zeroed, it is idle. */
struct task {
	TAILQ_ENTRY(task) link;
	void (*run)(struct task *task);
	struct task_list *list; /* the scheduler's, while it is queued */
};

/* A node of a pairing heap, so that arming a timer cannot fail. */
struct timer {
	struct timer *child, *next, *previous;
	void (*expire)(struct timer *timer);
	u64 deadline;
	bool armed;
};

struct sched {
	struct task_list tasks;
	struct timer *timers;
	u64 now; /* nanoseconds */
};

void sched_init(struct sched *sched);
/* Expire timers and give one turn. Returns when to call again. */
u64 sched_run(struct sched *sched, u64 now);

void task_queue(struct sched *sched, struct task *task);
void task_cancel(struct task *task);
void timer_start(struct sched *sched, struct timer *timer, u64 delay);
void timer_stop(struct sched *sched, struct timer *timer);

#endif
