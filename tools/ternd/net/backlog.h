/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Frames that wait somewhere, and the senders that wait for them to go. */
#ifndef TERND_NET_BACKLOG_H
#define TERND_NET_BACKLOG_H

#include "base/wait_list.h"

/* A task that moves frames lets the others work after this many. */
#define FRAMES_PER_TURN 64

/**
 * struct backlog - The level of a queue, wherever its bytes are kept.
 * @waiters: The senders that wait for room.
 * @queued: The bytes that have ever been added.
 * @drained: The bytes that have ever been removed.
 * @limit: Senders pause while the queue holds this many bytes.
 */
struct backlog {
	struct wait_list waiters;
	u64 queued, drained;
	u64 limit;
};

/**
 * struct frame - A frame in a queue.
 * @link: Its place in the queue.
 * @due: The time before which it must not leave.
 * @length: Its bytes.
 * @bytes: The frame.
 */
struct frame {
	TAILQ_ENTRY(frame) link;
	u64 due;
	size_t length;
	u8 bytes[];
};

/**
 * struct frame_queue - Frames in the order in which they are due.
 * @frames: The frames.
 * @backlog: How full the queue is.
 */
struct frame_queue {
	TAILQ_HEAD(frame_list, frame) frames;
	struct backlog backlog;
};

void backlog_init(struct backlog *backlog, struct sched *sched, u64 limit);
void backlog_drain(struct backlog *backlog, u64 bytes);
/*
 * Return whether @waiter may add one turn's frames now. If not, it is woken
 * later.
 */
bool backlog_admits(struct backlog *backlog, struct waiter *waiter);

static inline bool backlog_is_full(const struct backlog *backlog)
{
	return backlog->queued - backlog->drained >= backlog->limit;
}

void frame_queue_init(struct frame_queue *queue, struct sched *sched,
		      u64 limit);
/* Return false if it has no room, even for senders that do not pause. */
bool frame_queue_add(struct frame_queue *queue, const u8 *bytes, size_t length,
		     u64 due);
/* Return the first frame, which the caller frees, or NULL. */
struct frame *frame_queue_take(struct frame_queue *queue);
void frame_queue_clear(struct frame_queue *queue);

#endif
