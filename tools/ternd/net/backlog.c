// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "net/backlog.h"

/* So that a limit in bytes also bounds the number of frames. */
#define FRAME_OVERHEAD 256
#define OVERSHOOT (4U << 20)

void backlog_init(struct backlog *backlog, struct sched *sched, u64 limit)
{
	*backlog = (struct backlog){ .limit = limit };
	wait_list_init(&backlog->waiters, sched);
}

void backlog_drain(struct backlog *backlog, u64 bytes)
{
	backlog->drained += bytes;
	if (backlog->queued - backlog->drained <= backlog->limit / 2)
		wait_list_wake(&backlog->waiters);
}

bool backlog_admits(struct backlog *backlog, struct waiter *waiter)
{
	if (!wait_list_admits(&backlog->waiters, waiter))
		return false;
	if (!backlog_is_full(backlog))
		return true;
	wait_list_block(&backlog->waiters, waiter);
	return false;
}

void frame_queue_init(struct frame_queue *queue, struct sched *sched, u64 limit)
{
	TAILQ_INIT(&queue->frames);
	backlog_init(&queue->backlog, sched, limit);
}

bool frame_queue_add(struct frame_queue *queue, const u8 *bytes, size_t length,
		     u64 due)
{
	struct backlog *backlog = &queue->backlog;
	struct frame *frame, *before;

	if (backlog->queued - backlog->drained >= backlog->limit + OVERSHOOT)
		return false;
	frame = malloc(sizeof(*frame) + length);
	if (!frame)
		return false;
	frame->due = due;
	frame->length = length;
	memcpy(frame->bytes, bytes, length);
	backlog->queued += length + FRAME_OVERHEAD;

	before = TAILQ_LAST(&queue->frames, frame_list);
	while (before && before->due > due)
		before = TAILQ_PREV(before, frame_list, link);
	if (before)
		TAILQ_INSERT_AFTER(&queue->frames, before, frame, link);
	else
		TAILQ_INSERT_HEAD(&queue->frames, frame, link);
	return true;
}

struct frame *frame_queue_take(struct frame_queue *queue)
{
	struct frame *frame = TAILQ_FIRST(&queue->frames);

	if (!frame)
		return NULL;
	TAILQ_REMOVE(&queue->frames, frame, link);
	backlog_drain(&queue->backlog, frame->length + FRAME_OVERHEAD);
	return frame;
}

void frame_queue_clear(struct frame_queue *queue)
{
	struct frame *frame = TAILQ_FIRST(&queue->frames), *next;

	for (; frame; frame = next) {
		next = TAILQ_NEXT(frame, link);
		free(frame);
	}
	TAILQ_INIT(&queue->frames);
	backlog_drain(&queue->backlog,
		      queue->backlog.queued - queue->backlog.drained);
}
