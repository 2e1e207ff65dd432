/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The fair queue behind every wait for something that several want: room on a
 * link or at a guest, or a receive of an SRQ.
 *
 * Whoever wants some calls wait_list_admits(), and may take one share if that
 * succeeds. Nobody is admitted past a waiter, so a task that comes back for
 * more goes to the end. If nothing is left to take, the admitted task calls
 * wait_list_block() and so stays first. When there is more, wait_list_wake()
 * has the list run its waiters' tasks, one in each turn of the scheduler, until
 * one of them blocks. A waiter that has lost interest holds nobody up.
 */
#ifndef TERND_BASE_WAIT_LIST_H
#define TERND_BASE_WAIT_LIST_H

#include "base/scheduler.h"

/**
 * struct waiter - A place in a list, which is kept while the task does other work.
 * @link: Its place in @list.
 * @task: The task that waits.
 * @list: The list that it is in, or NULL.
 */
struct waiter {
	TAILQ_ENTRY(waiter) link;
	struct task *task;
	struct wait_list *list;
};

/**
 * struct wait_list - Those who wait for one thing.
 * @waiters: The waiters, the oldest first.
 * @sched: The scheduler that runs @server.
 * @server: Gives the first waiter its turn.
 * @served: The waiter whose turn it is, until it is admitted or the turn ends.
 */
struct wait_list {
	TAILQ_HEAD(, waiter) waiters;
	struct sched *sched;
	struct task server;
	const struct waiter *served;
};

void wait_list_init(struct wait_list *list, struct sched *sched);
/* If it is not @waiter's turn, @waiter joins the list or keeps its place. */
bool wait_list_admits(struct wait_list *list, struct waiter *waiter);
void wait_list_block(struct wait_list *list, struct waiter *waiter);
void wait_list_wake(struct wait_list *list);
/* Wait at the end of the list, without asking for a turn. */
void wait_list_join(struct wait_list *list, struct waiter *waiter);
/* Empty the list, and let all of its tasks look again. */
void wait_list_release(struct wait_list *list);
void waiter_leave(struct waiter *waiter);

#endif
