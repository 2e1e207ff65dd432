// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "net/link.h"

#define HELD_LIMIT (4U << 20)
/* A reordered frame is held back by up to this much. */
#define REORDER_DELAY NSEC_PER_MSEC

bool link_is_late(const struct link *link)
{
	const struct frame *first = TAILQ_FIRST(&link->held.frames);

	return first && first->due <= link->sched->now;
}

static void arm_release(struct link *link)
{
	struct frame *first = TAILQ_FIRST(&link->held.frames);

	if (link_is_late(link))
		task_queue(link->sched, &link->releaser);
	else if (first)
		timer_start(link->sched, &link->release,
			    first->due - link->sched->now);
}

static void end_delay(struct timer *timer)
{
	arm_release(container_of(timer, struct link, release));
}

/*
 * A link holds much more than a port's ingress, so it waits for room there. It
 * never waits for a guest, which could stop its frames for all the others.
 */
static void release(struct task *task)
{
	struct link *link = container_of(task, struct link, releaser);
	const struct backlog *admitted = NULL;

	for (int i = 0; i < FRAMES_PER_TURN && link_is_late(link); i++) {
		struct frame *frame = TAILQ_FIRST(&link->held.frames);
		struct backlog *target =
			frame->length < ETH_HLEN ?
				NULL :
				switch_backlog(link->ethernet, frame->bytes);

		if (target && target != admitted &&
		    !backlog_admits(target, &link->waiter))
			return;
		admitted = target;
		frame = frame_queue_take(&link->held);
		switch_forward(link->ethernet, &link->end, frame->bytes,
			       frame->length);
		free(frame);
	}
	arm_release(link);
}

void link_init(struct link *link, struct sched *sched,
	       struct ethernet_switch *ethernet, u64 *counters, u16 seed)
{
	*link = (struct link){
		.sched = sched,
		.ethernet = ethernet,
		.counters = counters,
		.random[2] = seed,
		.release.expire = end_delay,
		.releaser.run = release,
		.waiter.task = &link->releaser,
	};
	frame_queue_init(&link->held, sched, HELD_LIMIT);
}

void link_clear(struct link *link)
{
	timer_stop(link->sched, &link->release);
	task_cancel(&link->releaser);
	waiter_leave(&link->waiter);
	frame_queue_clear(&link->held);
}

static bool happens(struct link *link, double percent)
{
	return percent > 0 && erand48(link->random) * 100 < percent;
}

static void transmit(struct link *link, const u8 *frame, size_t length)
{
	u64 delay = link->impairment.delay;

	if (happens(link, link->impairment.reorder))
		delay += nrand48(link->random) % REORDER_DELAY + 1;
	if (!delay)
		switch_forward(link->ethernet, &link->end, frame, length);
	else if (frame_queue_add(&link->held, frame, length,
				 link->sched->now + delay))
		arm_release(link);
	else
		count_drop(link->counters, REASON_QUEUE_FULL);
}

void link_send(struct link *link, const u8 *frame, size_t length)
{
	if (link->down) {
		count_drop(link->counters, REASON_LINK_DOWN);
	} else if (happens(link, link->impairment.loss)) {
		count_drop(link->counters, REASON_LOSS);
	} else {
		transmit(link, frame, length);
		if (happens(link, link->impairment.duplicate))
			transmit(link, frame, length);
	}
}

bool link_is_perfect(const struct link *link)
{
	const struct impairment *impairment = &link->impairment;

	return !link->down && !impairment->loss && !impairment->duplicate &&
	       !impairment->reorder && !impairment->delay;
}
