/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Event queues. */
#ifndef TERND_VERBS_EQ_H
#define TERND_VERBS_EQ_H

#include "memory/pages.h"

struct engine;

/**
 * struct event - An event, which is part of the object that it is about.
 * @link: Its place in the backlog of @waiting_for.
 * @waiting_for: The EQ that has had no room for it, or NULL.
 * @entry: Its EQE.
 *
 * No memory is allocated for it, so a full EQ loses nothing.
 */
struct event {
	TAILQ_ENTRY(event) link;
	struct eq *waiting_for;
	struct tern_eqe entry;
};

/**
 * struct eq - An event queue.
 * @backlog: The events that wait for room.
 * @engine: The engine that it belongs to, or NULL while it does not exist.
 * @ring: Its entries.
 * @record: The address of the doorbell record of a completion EQ.
 * @pi: The entries that have been written.
 * @ci: The entries that software has consumed.
 * @vector: Its interrupt vector.
 * @armed: The next entry raises an interrupt.
 */
struct eq {
	TAILQ_HEAD(, event) backlog;
	struct engine *engine;
	struct ring ring;
	u64 record;
	u16 pi, ci;
	u8 vector;
	bool armed;
};

bool eq_start(struct eq *eq, struct engine *engine, u64 addr, u32 depth,
	      u8 vector);
void eq_stop(struct eq *eq);
void eq_doorbell(struct eq *eq, u64 value);
void eq_post(struct eq *eq, struct event *event, u32 header, u32 number);
void event_cancel(struct event *event);

#endif
