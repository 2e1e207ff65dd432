// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "base/setting.h"
#include "device/adapter.h"

#define HELD_LIMIT (4U << 20)
#define FRAMES_PER_TURN 64
/* A reordered frame is held back by up to this much. */
#define REORDER_DELAY NSEC_PER_MSEC

bool link_is_late(const struct link *link, u64 now)
{
	const struct frame *first = TAILQ_FIRST(&link->held.frames);

	return first && first->due <= now;
}

static void arm_release(struct adapter *adapter)
{
	struct sched *sched = &adapter->fabric->sched;
	struct frame *first = TAILQ_FIRST(&adapter->link.held.frames);

	if (link_is_late(&adapter->link, sched->now))
		task_queue(sched, &adapter->link.releaser);
	else if (first)
		timer_start(sched, &adapter->link.release,
			    first->due - sched->now);
}

static void end_delay(struct timer *timer)
{
	arm_release(container_of(timer, struct adapter, link.release));
}

/*
 * A link holds much more than an adapter's ingress, so it waits for room there.
 * It never waits for a guest, which could stop its frames for all the others.
 */
static void release(struct task *task)
{
	struct adapter *adapter =
		container_of(task, struct adapter, link.releaser);
	struct fabric *fabric = adapter->fabric;
	struct link *link = &adapter->link;
	const struct adapter *admitted = NULL;

	for (int i = 0;
	     i < FRAMES_PER_TURN && link_is_late(link, fabric->sched.now);
	     i++) {
		struct frame *frame = TAILQ_FIRST(&link->held.frames);
		struct adapter *to = frame->length < ETH_HLEN ?
					     NULL :
					     fabric_find(fabric, frame->bytes);

		if (to && to != admitted &&
		    !backlog_admits(&to->ingress.backlog, &link->waiter))
			return;
		admitted = to;
		frame = frame_queue_take(&link->held);
		switch_forward(&fabric->ethernet, &adapter->port, frame->bytes,
			       frame->length);
		free(frame);
	}
	arm_release(adapter);
}

void link_init(struct adapter *adapter)
{
	struct link *link = &adapter->link;

	/* The same traffic meets the same losses in every run. */
	link->random[2] = adapter->index + 1;
	link->release.expire = end_delay;
	link->releaser.run = release;
	link->waiter.task = &link->releaser;
	frame_queue_init(&link->held, &adapter->fabric->sched, HELD_LIMIT);
}

void link_destroy(struct adapter *adapter)
{
	timer_stop(&adapter->fabric->sched, &adapter->link.release);
	task_cancel(&adapter->link.releaser);
	waiter_leave(&adapter->link.waiter);
	frame_queue_clear(&adapter->link.held);
}

static bool happens(struct link *link, double percent)
{
	return percent > 0 && erand48(link->random) * 100 < percent;
}

static void transmit(struct adapter *adapter, const u8 *frame, size_t length)
{
	struct fabric *fabric = adapter->fabric;
	struct link *link = &adapter->link;
	u64 delay = link->impairment.delay;

	if (happens(link, link->impairment.reorder))
		delay += nrand48(link->random) % REORDER_DELAY + 1;
	if (!delay)
		switch_forward(&fabric->ethernet, &adapter->port, frame,
			       length);
	else if (frame_queue_add(&link->held, frame, length,
				 fabric->sched.now + delay))
		arm_release(adapter);
	else
		count_drop(adapter->counters, REASON_QUEUE_FULL);
}

void link_send(struct adapter *adapter, const u8 *frame, size_t length)
{
	struct link *link = &adapter->link;

	if (link->down) {
		count_drop(adapter->counters, REASON_LINK_DOWN);
	} else if (happens(link, link->impairment.loss)) {
		count_drop(adapter->counters, REASON_LOSS);
	} else {
		transmit(adapter, frame, length);
		if (happens(link, link->impairment.duplicate))
			transmit(adapter, frame, length);
	}
}

bool link_is_perfect(const struct link *link)
{
	const struct impairment *impairment = &link->impairment;

	return !link->down && !impairment->loss && !impairment->duplicate &&
	       !impairment->reorder && !impairment->delay;
}

void link_changed(struct adapter *adapter)
{
	if (adapter->link.down)
		link_destroy(adapter);
	wait_list_release(&adapter->fabric->link_watchers);
}

static const char *set_percentage(double *percent, const char *text)
{
	char *unit;
	double value = strtod(text, &unit);

	if (unit == text || (*unit && strcmp(unit, "%") != 0) ||
	    !(value >= 0 && value <= 100))
		return "a percentage from 0 to 100, such as 0.5";
	*percent = value;
	return NULL;
}

const char *impairment_set(struct impairment *impairment, const char *setting)
{
	const struct {
		const char *name;
		double *percent;
	} chances[] = {
		{ "loss", &impairment->loss },
		{ "duplicate", &impairment->duplicate },
		{ "reorder", &impairment->reorder },
	};
	const char *value = setting_value(setting, "delay");

	if (value)
		return setting_time(value, &impairment->delay);
	for (size_t i = 0; i < ARRAY_SIZE(chances); i++) {
		value = setting_value(setting, chances[i].name);
		if (value)
			return set_percentage(chances[i].percent, value);
	}
	return "loss=, duplicate=, reorder= or delay=";
}
