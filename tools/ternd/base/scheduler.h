/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Turns and timers. Time is an input, so that tests can simulate it. */
#ifndef TERND_BASE_SCHEDULER_H
#define TERND_BASE_SCHEDULER_H

#include "base/util.h"

#define SCHED_NEVER (~0ULL)

TAILQ_HEAD(task_list, task);

/**
 * struct task - Work that is done in bounded turns. Zeroed, it is idle.
 * @link: Its place in @list.
 * @run: Takes one turn.
 * @list: The scheduler's list while the task is queued, and otherwise NULL.
 */
struct task {
	TAILQ_ENTRY(task) link;
	void (*run)(struct task *task);
	struct task_list *list;
};

/**
 * struct timer - A node of a pairing heap, so that starting a timer cannot fail.
 * @child: Its first child.
 * @next: Its next sibling.
 * @previous: Its previous sibling, or its parent.
 * @expire: Is called once the deadline has come.
 * @deadline: The time at which it expires.
 * @armed: It is in the heap.
 */
struct timer {
	struct timer *child, *next, *previous;
	void (*expire)(struct timer *timer);
	u64 deadline;
	bool armed;
};

/**
 * struct sched - A scheduler.
 * @tasks: The tasks that wait for a turn.
 * @timers: The root of the heap of timers.
 * @now: The time in nanoseconds.
 */
struct sched {
	struct task_list tasks;
	struct timer *timers;
	u64 now;
};

void sched_init(struct sched *sched);
/* Expire timers and give one turn. Return when to call again. */
u64 sched_run(struct sched *sched, u64 now);

void task_queue(struct sched *sched, struct task *task);
void task_cancel(struct task *task);
void timer_start(struct sched *sched, struct timer *timer, u64 delay);
void timer_stop(struct sched *sched, struct timer *timer);

#endif
