/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* When a QP works, and which path carries its requests. */
#ifndef TERND_TRANSPORT_TRANSPORT_H
#define TERND_TRANSPORT_TRANSPORT_H

#include "verbs/qp.h"

/* A turn is this many bytes, with a charge for each request or packet. */
#define TURN_BYTES (256U << 10)
#define REQUEST_BYTES 2048

/* What a QP may still do before the others get their turn. */
struct turn {
	u64 budget;
	/* It has been given room on its link, and in @target if there is one. */
	bool admitted;
	struct backlog *target;
};

void transport_init(struct qp *qp);
void transport_posted(struct qp *qp, enum tern_queue_type queue);
void transport_state_changed(struct qp *qp);
/* Abandon whatever is under way. */
void transport_stop(struct qp *qp);

static inline void turn_charge(struct turn *turn, u64 bytes)
{
	turn->budget -= MIN(turn->budget, bytes);
}

#endif
