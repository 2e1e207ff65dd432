/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The cable between a port and the switch. */
#ifndef TERND_NET_LINK_H
#define TERND_NET_LINK_H

#include "base/counters.h"
#include "net/backlog.h"
#include "net/impairment.h"
#include "net/switch.h"

/**
 * struct link - One cable.
 * @sched: The scheduler that runs its delays.
 * @ethernet: The switch.
 * @end: The switch's port that it is plugged into.
 * @counters: Where it counts the frames that it drops.
 * @down: It carries nothing, in either direction.
 * @impairment: What it does to the frames that go towards the switch.
 * @random: The state of the generator that picks the impaired frames.
 * @held: The frames that are being delayed.
 * @release: The timer for the first of @held.
 * @releaser: The task that forwards the frames that are due.
 * @waiter: The place of @releaser among those who wait for room at a port.
 */
struct link {
	struct sched *sched;
	struct ethernet_switch *ethernet;
	struct switch_port end;
	u64 *counters;
	bool down;
	struct impairment impairment;
	unsigned short random[3];
	struct frame_queue held;
	struct timer release;
	struct task releaser;
	struct waiter waiter;
};

/* With the same @seed, the same traffic meets the same losses in every run. */
void link_init(struct link *link, struct sched *sched,
	       struct ethernet_switch *ethernet, u64 *counters, u16 seed);
/* Drop the frames that it holds. */
void link_clear(struct link *link);
void link_send(struct link *link, const u8 *frame, size_t length);
/* Return whether a frame is still held, though its delay has passed. */
bool link_is_late(const struct link *link);
bool link_is_perfect(const struct link *link);

#endif
