/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Moderation holds a CQ's event back, so that one interrupt serves several
 * entries. An event waits until a batch of entries has gathered or a period has
 * passed, whichever comes first. Software can choose both.
 *
 * On an adaptive CQ the adapter chooses. It measures how long the guest takes
 * for one entry, from an event to the next arm, and waits for a few such times.
 * That suits a slow emulated guest and a fast one alike. The wait was worth it
 * if several entries came and were still coming at its end. Otherwise the
 * program was waiting for this very event, and each such failure doubles the
 * number of events that go out at once before the next attempt. A deep queue
 * earns a longer period, a step at a time.
 */
#ifndef TERND_VERBS_MODERATION_H
#define TERND_VERBS_MODERATION_H

#include "base/backoff.h"
#include "base/scheduler.h"

/**
 * struct moderation - The moderation of one CQ.
 * @timer: Its owner sends the event when this expires.
 * @batch: An event waits for this many entries.
 * @period: An event waits no longer than this.
 * @held: The entries that wait for the event.
 * @adaptive: The adapter chooses @batch and @period, from the members that
 *            follow.
 * @backoff: The events to send at once before the next attempt to hold one.
 * @stretch: Lengthens the period by this many times @entry_cost.
 * @last_entry_at: The time of the newest entry.
 * @announced_at: The time of the last event, or 0 once the CQ is armed again.
 * @announced: The entries that the last event announced.
 * @entry_cost: A moving average of the guest's time for one entry.
 */
struct moderation {
	struct timer timer;
	u32 batch;
	u64 period;
	u32 held;

	bool adaptive;
	struct backoff backoff;
	u8 stretch;
	u64 last_entry_at;
	u64 announced_at;
	u32 announced;
	u64 entry_cost;
};

void moderation_set(struct moderation *moderation, u32 batch, u64 period);
/* An armed CQ has @count more entries. Return whether its event is due. */
bool moderation_admits(struct moderation *moderation, struct sched *sched,
		       u32 count);
void moderation_announced(struct moderation *moderation, struct sched *sched);
/* The CQ has been armed. Entries that are still held must be admitted anew. */
void moderation_armed(struct moderation *moderation, struct sched *sched);

#endif
