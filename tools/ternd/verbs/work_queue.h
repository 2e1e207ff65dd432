/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The rings that software fills: SQs, RQs and SRQs. */
#ifndef TERND_VERBS_WORK_QUEUE_H
#define TERND_VERBS_WORK_QUEUE_H

#include <tern/regs.h>

#include "memory/pages.h"

struct work_queue {
	struct ring ring; /* of depth 0 if there is none */
	struct cq *cq;
	u64 record;
	u16 pi, ci;
	bool quiet; /* software has been told not to ring */
};

static inline u16 wq_outstanding(const struct work_queue *wq)
{
	return wq->pi - wq->ci;
}

/* A PI never goes back, though a doorbell can lag behind its record. */
static inline void wq_advance(struct work_queue *wq, u16 pi)
{
	u16 outstanding = pi - wq->ci;

	if (outstanding <= wq->ring.depth && outstanding > wq_outstanding(wq))
		wq->pi = pi;
}

/*
 * A doorbell travels by socket, so a message that was sent in answer to it
 * can overtake it. The record cannot be overtaken.
 */
static inline void wq_follow_record(struct work_queue *wq,
				    struct address_space *space)
{
	u64 value;

	if (record_read(space, wq->record, &value))
		wq_advance(wq, FIELD_GET(TERN_DB_PI, value));
}

/* For wide queues. Whoever makes one quiet must follow its record. */
void wq_set_quiet(struct work_queue *wq, struct address_space *space,
		  bool quiet);
/* Ask for doorbells again, and take what was posted without one. */
void wq_listen(struct work_queue *wq, struct address_space *space);

#endif
