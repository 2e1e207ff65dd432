/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The rings that software fills: SQs, RQs and SRQs. */
#ifndef TERND_VERBS_WORK_QUEUE_H
#define TERND_VERBS_WORK_QUEUE_H

#include <tern/regs.h>

#include "memory/pages.h"

/**
 * struct work_queue - An SQ, an RQ or an SRQ.
 * @ring: Its entries. The depth is 0 if the QP has no such queue.
 * @cq: The CQ that it completes to.
 * @record: The address of its doorbell record.
 * @pi: The slots that software has posted.
 * @ci: The slots that have been consumed.
 * @quiet: Software has been told not to ring.
 */
struct work_queue {
	struct ring ring;
	struct cq *cq;
	u64 record;
	u16 pi, ci;
	bool quiet;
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

/* Only a wide queue can be quiet. Whoever makes it so must follow its record. */
void wq_set_quiet(struct work_queue *wq, struct address_space *space,
		  bool quiet);
/* Ask for doorbells again, and take what was posted without one. */
void wq_listen(struct work_queue *wq, struct address_space *space);

#endif
