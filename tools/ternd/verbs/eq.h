/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Event queues. */
#ifndef TERND_VERBS_EQ_H
#define TERND_VERBS_EQ_H

#include "memory/pages.h"

struct engine;

/* Part of the object that it is about, so that a full EQ loses nothing. */
struct event {
	TAILQ_ENTRY(event) link;
	struct eq *waiting_for;
	struct tern_eqe entry;
};

struct eq {
	TAILQ_HEAD(, event) backlog;
	struct engine *engine; /* NULL while the EQ does not exist */
	struct ring ring;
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
