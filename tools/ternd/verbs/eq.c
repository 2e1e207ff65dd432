// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/engine.h"

#define OWNER_BYTE 3

bool eq_start(struct eq *eq, struct engine *engine, u64 addr, u32 depth,
	      u8 vector)
{
	struct ring ring =
		ring_contiguous(addr, depth, sizeof(struct tern_eqe));

	if (eq->engine || !ring_is_valid(&ring, TERN_MAX_QUEUE_DEPTH))
		return false;
	*eq = (struct eq){
		.engine = engine,
		.ring = ring,
		.vector = vector,
		.armed = true,
	};
	TAILQ_INIT(&eq->backlog);
	return true;
}

void event_cancel(struct event *event)
{
	if (event->waiting_for)
		TAILQ_REMOVE(&event->waiting_for->backlog, event, link);
	event->waiting_for = NULL;
}

void eq_stop(struct eq *eq)
{
	while (!TAILQ_EMPTY(&eq->backlog))
		event_cancel(TAILQ_FIRST(&eq->backlog));
	eq->engine = NULL;
}

static void deliver(struct eq *eq)
{
	while (!TAILQ_EMPTY(&eq->backlog) &&
	       (u16)(eq->pi - eq->ci) < eq->ring.depth) {
		struct event *event = TAILQ_FIRST(&eq->backlog);

		event_cancel(event);
		if (ring_publish(eq->engine->space, &eq->ring, eq->pi,
				 &event->entry, OWNER_BYTE))
			eq->pi++;
	}
	if (eq->armed && eq->pi != eq->ci) {
		eq->armed = false;
		eq->engine->interrupt(eq->engine, eq->vector);
	}
}

void eq_doorbell(struct eq *eq, u64 value)
{
	u16 ci = FIELD_GET(TERN_DB_CI, value);

	if (!eq->engine)
		return;
	if ((u16)(eq->pi - ci) <= eq->ring.depth)
		eq->ci = ci;
	if (value & TERN_DB_ARM)
		eq->armed = true;
	deliver(eq);
}

void eq_post(struct eq *eq, struct event *event, u32 header, u32 number)
{
	if (!eq->engine || event->waiting_for)
		return;
	event->entry = (struct tern_eqe){ .header = htole32(header),
					  .number = htole32(number) };
	event->waiting_for = eq;
	TAILQ_INSERT_TAIL(&eq->backlog, event, link);
	deliver(eq);
}
