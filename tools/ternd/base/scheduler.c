// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "base/scheduler.h"

/* This many timers expire before the sockets are looked at again. */
#define TIMERS_PER_RUN 256

void sched_init(struct sched *sched)
{
	*sched = (struct sched){};
	TAILQ_INIT(&sched->tasks);
}

void task_cancel(struct task *task)
{
	if (task->list)
		TAILQ_REMOVE(task->list, task, link);
	task->list = NULL;
}

void task_queue(struct sched *sched, struct task *task)
{
	if (task->list)
		return;
	TAILQ_INSERT_TAIL(&sched->tasks, task, link);
	task->list = &sched->tasks;
}

static struct timer *meld(struct timer *a, struct timer *b)
{
	struct timer *first, *second;

	if (!a || !b)
		return a ? a : b;
	first = b->deadline < a->deadline ? b : a;
	second = first == a ? b : a;
	second->previous = first;
	second->next = first->child;
	if (first->child)
		first->child->previous = second;
	first->child = second;
	return first;
}

/* Meld siblings in pairs from the left, then the pairs from the right. */
static struct timer *meld_siblings(struct timer *siblings)
{
	struct timer *pairs = NULL, *heap = NULL, *pair;

	while (siblings) {
		struct timer *a = siblings, *b = a->next;

		siblings = b ? b->next : NULL;
		pair = meld(a, b);
		pair->next = pairs;
		pairs = pair;
	}
	while (pairs) {
		pair = pairs;
		pairs = pair->next;
		heap = meld(heap, pair);
	}
	return heap;
}

void timer_stop(struct sched *sched, struct timer *timer)
{
	if (!timer->armed)
		return;
	timer->armed = false;
	if (timer == sched->timers) {
		sched->timers = NULL;
	} else {
		if (timer->previous->child == timer)
			timer->previous->child = timer->next;
		else
			timer->previous->next = timer->next;
		if (timer->next)
			timer->next->previous = timer->previous;
	}
	sched->timers = meld(sched->timers, meld_siblings(timer->child));
}

void timer_start(struct sched *sched, struct timer *timer, u64 delay)
{
	timer_stop(sched, timer);
	timer->deadline = sched->now + delay;
	timer->child = NULL;
	timer->armed = true;
	sched->timers = meld(sched->timers, timer);
}

u64 sched_run(struct sched *sched, u64 now)
{
	sched->now = now;
	for (int i = 0; i < TIMERS_PER_RUN; i++) {
		struct timer *timer = sched->timers;

		if (!timer || timer->deadline > now)
			break;
		timer_stop(sched, timer);
		timer->expire(timer);
	}
	if (!TAILQ_EMPTY(&sched->tasks)) {
		struct task *task = TAILQ_FIRST(&sched->tasks);

		task_cancel(task);
		task->run(task);
	}
	if (!TAILQ_EMPTY(&sched->tasks))
		return now;
	return sched->timers ? sched->timers->deadline : SCHED_NEVER;
}
