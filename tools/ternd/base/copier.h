/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Threads that share long copies. They have finished when the caller goes on,
 * so nothing else in ternd needs a lock.
 */
#ifndef TERND_BASE_COPIER_H
#define TERND_BASE_COPIER_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "base/util.h"

#define COPIER_MAX_THREADS 8
#define COPIER_PIECES 256
/* Less does not pay for involving another core. */
#define COPIER_SHARE (32U << 10)

/**
 * struct copier_share - One helper thread, and its part of a batch.
 * @state: Whether it has work, and who has claimed that work.
 * @asleep: It waits on @wake.
 * @start: The first byte of its part, counted through the batch.
 * @end: The byte after its part.
 * @copier: The copier that it belongs to.
 * @thread: The thread.
 * @wake: Wakes the thread.
 */
struct copier_share {
	_Alignas(128) atomic_int state;
	atomic_bool asleep;
	size_t start, end;
	struct copier *copier;
	pthread_t thread;
	sem_t wake;
};

/**
 * struct copier - A batch of copies, and the threads that share it.
 * @helpers: The number of threads beside the caller's.
 * @count: The pieces of the batch.
 * @bytes: The size of the batch.
 * @pieces: The batch.
 * @shares: The helper threads.
 */
struct copier {
	unsigned int helpers;
	unsigned int count;
	size_t bytes;
	struct piece {
		u8 *to;
		const u8 *from;
		size_t size;
	} pieces[COPIER_PIECES];
	struct copier_share shares[COPIER_MAX_THREADS - 1];
};

/* A zeroed copier has no helpers. The process ends if it cannot have them. */
void copier_start(struct copier *copier, unsigned int helpers);
void copier_stop(struct copier *copier);
/*
 * The pieces of a batch are copied in any order, at the latest by the flush.
 * Each is a whole number of words, and no word is shared between two threads.
 */
void copier_add(struct copier *copier, struct piece piece);
void copier_flush(struct copier *copier);

#endif
