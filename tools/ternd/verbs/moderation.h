/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Holding a CQ's event back, so that one interrupt serves several entries. */
#ifndef TERND_VERBS_MODERATION_H
#define TERND_VERBS_MODERATION_H

#include "base/backoff.h"
#include "base/scheduler.h"

struct moderation {
	struct timer timer; /* its owner sends the event when this expires */
	u32 batch; /* an event waits for this many entries, */
	u64 period; /* but no longer than this */
	u32 held;

	/* If the adapter chooses those two */
	bool adaptive;
	struct backoff backoff; /* counts events */
	u8 stretch; /* lengthens the period, by as many entry costs */
	u64 last_entry_at;
	u64 announced_at; /* 0 once the CQ is armed again */
	u32 announced; /* entries */
	u64 entry_cost; /* the guest's time for one, from event to arm */
};

void moderation_set(struct moderation *moderation, u32 batch, u64 period);
/* An armed CQ has @count more entries. Returns whether its event is due. */
bool moderation_admits(struct moderation *moderation, struct sched *sched,
		       u32 count);
void moderation_announced(struct moderation *moderation, struct sched *sched);
/* Entries that are still held must then be admitted anew. */
void moderation_armed(struct moderation *moderation, struct sched *sched);

#endif
