// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "base/wait_list.h"

void waiter_leave(struct waiter *waiter)
{
	if (waiter->list)
		TAILQ_REMOVE(&waiter->list->waiters, waiter, link);
	waiter->list = NULL;
}

static void serve_first(struct task *server)
{
	struct wait_list *list = container_of(server, struct wait_list, server);
	struct waiter *waiter = TAILQ_FIRST(&list->waiters);

	if (!waiter)
		return;
	task_queue(list->sched, server);
	waiter_leave(waiter);
	list->served = waiter;
	task_cancel(waiter->task);
	waiter->task->run(waiter->task);
	list->served = NULL;
}

void wait_list_init(struct wait_list *list, struct sched *sched)
{
	*list = (struct wait_list){ .sched = sched, .server.run = serve_first };
	TAILQ_INIT(&list->waiters);
}

void wait_list_join(struct wait_list *list, struct waiter *waiter)
{
	if (waiter->list == list)
		return;
	waiter_leave(waiter);
	TAILQ_INSERT_TAIL(&list->waiters, waiter, link);
	waiter->list = list;
}

bool wait_list_admits(struct wait_list *list, struct waiter *waiter)
{
	if (list->served == waiter || TAILQ_EMPTY(&list->waiters)) {
		list->served = NULL;
		return true;
	}
	wait_list_join(list, waiter);
	return false;
}

void wait_list_block(struct wait_list *list, struct waiter *waiter)
{
	waiter_leave(waiter);
	TAILQ_INSERT_HEAD(&list->waiters, waiter, link);
	waiter->list = list;
	task_cancel(&list->server);
}

void wait_list_wake(struct wait_list *list)
{
	if (!TAILQ_EMPTY(&list->waiters))
		task_queue(list->sched, &list->server);
}

void wait_list_release(struct wait_list *list)
{
	struct waiter *waiter;

	task_cancel(&list->server);
	while ((waiter = TAILQ_FIRST(&list->waiters))) {
		waiter_leave(waiter);
		task_queue(list->sched, waiter->task);
	}
}
