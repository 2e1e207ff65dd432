// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "adapter.h"
#include "qp.h"
#include "setting.h"

#define HELD_LIMIT (4U << 20)
/* A reordered frame is held back by up to this much. */
#define REORDER_DELAY NSEC_PER_MSEC

static void arm_release(struct adapter *adapter)
{
	struct sched *sched = &adapter->fabric->sched;
	struct frame *first = TAILQ_FIRST(&adapter->link.held.frames);

	if (first)
		timer_start(sched, &adapter->link.release,
			    first->due - MIN(first->due, sched->now));
}

static void release(struct timer *timer)
{
	struct adapter *adapter =
		container_of(timer, struct adapter, link.release);
	struct fabric *fabric = adapter->fabric;
	struct frame *frame;

	while ((frame = frame_queue_take(&adapter->link.held,
					 fabric->sched.now))) {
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
	link->release.expire = release;
	frame_queue_init(&link->held, &adapter->fabric->sched, HELD_LIMIT);
}

void link_destroy(struct adapter *adapter)
{
	timer_stop(&adapter->fabric->sched, &adapter->link.release);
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
		adapter->counters[COUNT_DROP_QUEUE_FULL]++;
}

void link_send(struct adapter *adapter, const u8 *frame, size_t length)
{
	struct link *link = &adapter->link;

	if (link->down) {
		adapter->counters[COUNT_DROP_LINK_DOWN]++;
	} else if (happens(link, link->impairment.loss)) {
		adapter->counters[COUNT_DROP_LOSS]++;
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

/* A QP that waits on the direct path has no timer to make it look again. */
void link_changed(struct adapter *adapter)
{
	struct fabric *fabric = adapter->fabric;

	if (adapter->link.down)
		link_destroy(adapter);
	for (unsigned int i = 0; i < fabric->adapter_count; i++) {
		struct qp *qp = qp_next(fabric->adapters[i], 0);

		for (; qp; qp = qp_next(qp->adapter, qp->qpn + 1))
			if (qp->sq.ci != qp->sq.pi)
				task_queue(&fabric->sched, &qp->task);
	}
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
