/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The cable between an adapter and the switch, and what can be wrong with it. */
#ifndef TERND_NET_LINK_H
#define TERND_NET_LINK_H

#include "net/backlog.h"

struct adapter;

/* These act on frames that the adapter or its netdev sends. */
struct impairment {
	double loss, duplicate, reorder; /* percent */
	u64 delay;
};

struct link {
	bool down; /* in both directions */
	struct impairment impairment;
	unsigned short random[3];
	struct frame_queue held;
	struct timer release; /* for the first of @held */
	struct task releaser;
	struct waiter waiter; /* of @releaser, for room at an adapter */
};

void link_init(struct adapter *adapter);
void link_destroy(struct adapter *adapter);
void link_send(struct adapter *adapter, const u8 *frame, size_t length);
/* Call this after changing a link. */
void link_changed(struct adapter *adapter);
/* Whether a frame is still held, though its delay has passed. */
bool link_is_late(const struct link *link, u64 now);
bool link_is_perfect(const struct link *link);
/*
 * Apply a setting such as "loss=5%" or "delay=10ms". Returns NULL, or what
 * was expected instead.
 */
const char *impairment_set(struct impairment *impairment, const char *setting);

#endif
