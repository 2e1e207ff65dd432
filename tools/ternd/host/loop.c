// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <time.h>

#include "host/loop.h"

#define EVENTS_PER_WAIT 64
#define SHORTEST_SLEEP NSEC_PER_USEC
/*
 * A busy loop looks at its sockets only this often, because that takes a system
 * call.
 */
#define PERIOD_WHILE_POLLING (5 * NSEC_PER_USEC)
#define PERIOD_WHILE_WORKING (25 * NSEC_PER_USEC)

static void control(struct loop *loop, int operation, struct watch *watch,
		    u32 events)
{
	struct epoll_event event = { .events = events, .data.ptr = watch };

	if (epoll_ctl(loop->epoll_fd, operation, watch->fd, &event))
		err(EXIT_FAILURE, "cannot watch a socket");
}

void loop_add(struct loop *loop, struct watch *watch, u32 events)
{
	control(loop, EPOLL_CTL_ADD, watch, events);
}

void loop_change(struct loop *loop, struct watch *watch, u32 events)
{
	control(loop, EPOLL_CTL_MOD, watch, events);
}

static void signalled(struct watch *watch, u32 events)
{
	container_of(watch, struct loop, signals)->stopping = true;
}

void loop_init(struct loop *loop, struct sched *sched)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	*loop = (struct loop){
		.sched = sched,
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.signals = { signalfd(-1, &signals, SFD_CLOEXEC), signalled },
	};
	loop_add(loop, &loop->signals, EPOLLIN);
}

static u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void serve_sockets(struct loop *loop, u64 deadline)
{
	u64 wait = deadline - loop->sched->now;
	const struct timespec timeout = { (time_t)(wait / NSEC_PER_SEC),
					  (long)(wait % NSEC_PER_SEC) };
	struct epoll_event events[EVENTS_PER_WAIT];
	/* Any timeout costs each sleep a timer of the kernel. */
	int count = epoll_pwait2(loop->epoll_fd, events, EVENTS_PER_WAIT,
				 deadline == SCHED_NEVER ? NULL : &timeout,
				 NULL);

	if (count < 0 && errno != EINTR)
		err(EXIT_FAILURE, "cannot wait for events");
	loop->sched->now = now();
	for (int i = 0; i < count; i++) {
		struct watch *watch = events[i].data.ptr;

		watch->ready(watch, events[i].events);
	}
}

void loop_run(struct loop *loop)
{
	u64 served = 0;

	while (!loop->stopping) {
		u64 start = now(), next = sched_run(loop->sched, start);
		bool busy = next < start + SHORTEST_SLEEP;

		if (busy &&
		    start - served < (next == start ? PERIOD_WHILE_WORKING :
						      PERIOD_WHILE_POLLING))
			continue;
		serve_sockets(loop, busy ? start : next);
		served = loop->sched->now;
	}
}
