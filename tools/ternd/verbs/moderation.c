// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/moderation.h"

/* An emulated guest is many times slower than one under KVM. */
#define PERIOD_IN_ENTRY_COSTS 8
#define MAX_STRETCH 16
#define LARGEST_BATCH 32
#define LONGEST_PERIOD (600 * NSEC_PER_USEC)
/* A lone request has two entries: its send and its answer. */
#define WORTHWHILE_ENTRIES 3
/* Only a deep queue keeps its guests busy throughout a longer period. */
#define DEEP_QUEUE_ENTRIES 12
#define MAX_FAILURES 8

void moderation_set(struct moderation *moderation, u32 batch, u64 period)
{
	moderation->adaptive = false;
	moderation->batch = batch;
	moderation->period = period;
}

static void choose(struct moderation *moderation)
{
	u32 costs = PERIOD_IN_ENTRY_COSTS + moderation->stretch;

	moderation->batch = MIN(2 * costs, LARGEST_BATCH);
	moderation->period = 0;
	if (backoff_allows(&moderation->backoff))
		moderation->period =
			MIN(moderation->entry_cost * costs, LONGEST_PERIOD);
}

bool moderation_admits(struct moderation *moderation, struct sched *sched,
		       u32 count)
{
	if (moderation->adaptive && !moderation->timer.armed)
		choose(moderation);
	moderation->held += count;
	moderation->last_entry_at = sched->now;
	if (!moderation->period ||
	    (moderation->batch && moderation->held >= moderation->batch))
		return true;
	if (!moderation->timer.armed)
		timer_start(sched, &moderation->timer, moderation->period);
	return false;
}

static void stop_holding(struct moderation *moderation, struct sched *sched)
{
	timer_stop(sched, &moderation->timer);
	moderation->held = 0;
}

static void adapt(struct moderation *moderation, u64 now)
{
	/* If entries stopped early, everybody was waiting for this event. */
	bool worth_it = moderation->held >= WORTHWHILE_ENTRIES &&
			now - moderation->last_entry_at <
				moderation->period / 2;

	backoff_record(&moderation->backoff, worth_it, MAX_FAILURES);
	if (worth_it && moderation->held >= DEEP_QUEUE_ENTRIES)
		moderation->stretch = MIN(moderation->stretch + 1, MAX_STRETCH);
	else if (moderation->stretch)
		moderation->stretch--;
}

void moderation_announced(struct moderation *moderation, struct sched *sched)
{
	if (moderation->adaptive && moderation->period)
		adapt(moderation, sched->now);
	moderation->announced_at = sched->now;
	moderation->announced = MAX(moderation->held, 1);
	stop_holding(moderation, sched);
}

void moderation_armed(struct moderation *moderation, struct sched *sched)
{
	u64 cost;

	if (!moderation->adaptive)
		return;
	stop_holding(moderation, sched);
	if (!moderation->announced_at)
		return;
	cost = (sched->now - moderation->announced_at) / moderation->announced;
	moderation->entry_cost =
		(7 * moderation->entry_cost + MIN(cost, LONGEST_PERIOD)) / 8;
	moderation->announced_at = 0;
}
