/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The event loop: sockets, signals and the clock. */
#ifndef TERND_HOST_LOOP_H
#define TERND_HOST_LOOP_H

#include "base/scheduler.h"

/**
 * struct watch - A descriptor that the loop watches.
 * @fd: The descriptor.
 * @ready: Is called with epoll's events.
 */
struct watch {
	int fd;
	void (*ready)(struct watch *watch, u32 events);
};

/**
 * struct loop - The event loop.
 * @sched: The scheduler that it runs between events.
 * @epoll_fd: Its epoll instance.
 * @signals: The signals that stop it.
 * @stopping: One of those signals has come.
 */
struct loop {
	struct sched *sched;
	int epoll_fd;
	struct watch signals;
	bool stopping;
};

/* These end the process if the system refuses them. */
void loop_init(struct loop *loop, struct sched *sched);
void loop_add(struct loop *loop, struct watch *watch, u32 events);
void loop_change(struct loop *loop, struct watch *watch, u32 events);
/* Run until SIGINT or SIGTERM comes. */
void loop_run(struct loop *loop);

#endif
