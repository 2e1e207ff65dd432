// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <sched.h>
#include <stdlib.h>

#include "base/copier.h"
#include "base/words.h"

/* A stream's next share comes within about this many yields. */
#define PATIENCE 200

enum share_state {
	SHARE_DONE,
	SHARE_OFFERED,
	SHARE_TAKEN,
	SHARE_STOP,
};

static void copy_range(const struct copier *copier, size_t start, size_t end)
{
	const struct piece *piece = copier->pieces;

	for (size_t at = 0; at < end; at += piece++->size) {
		size_t first = MAX(start, at),
		       last = MIN(end, at + piece->size);

		if (first < last)
			words_copy(piece->to + (first - at),
				   piece->from + (first - at), last - first);
	}
}

static bool try_share(struct copier_share *share)
{
	int offered = SHARE_OFFERED;

	if (share->state != offered ||
	    !atomic_compare_exchange_strong(&share->state, &offered,
					    SHARE_TAKEN))
		return false;
	copy_range(share->copier, share->start, share->end);
	share->state = SHARE_DONE;
	return true;
}

/* A share that it sleeps through is copied by the caller, and not lost. */
static void *help(void *data)
{
	struct copier_share *share = data;

	for (int idle = PATIENCE; share->state != SHARE_STOP;) {
		if (try_share(share)) {
			idle = 0;
		} else if (++idle < PATIENCE) {
			sched_yield();
		} else {
			share->asleep = true;
			sem_wait(&share->wake);
			idle = 0;
		}
	}
	return NULL;
}

void copier_start(struct copier *copier, unsigned int helpers)
{
	copier->helpers = helpers;
	for (unsigned int i = 0; i < helpers; i++) {
		struct copier_share *share = &copier->shares[i];

		*share = (struct copier_share){ .copier = copier };
		sem_init(&share->wake, false, 0);
		if (pthread_create(&share->thread, NULL, help, share))
			errx(EXIT_FAILURE,
			     "cannot start a thread; try --threads 1");
	}
}

void copier_stop(struct copier *copier)
{
	while (copier->helpers) {
		struct copier_share *share = &copier->shares[--copier->helpers];

		share->state = SHARE_STOP;
		sem_post(&share->wake);
		pthread_join(share->thread, NULL);
		sem_destroy(&share->wake);
	}
}

void copier_flush(struct copier *copier)
{
	size_t words = howmany(copier->bytes / WORD_SIZE, copier->helpers + 1);
	size_t size = MAX(words * WORD_SIZE, COPIER_SHARE);
	struct copier_share *end = copier->shares;

	for (size_t at = size; at < copier->bytes; at += size, end++) {
		end->start = at;
		end->end = MIN(at + size, copier->bytes);
		end->state = SHARE_OFFERED;
		if (atomic_exchange(&end->asleep, false))
			sem_post(&end->wake);
	}
	copy_range(copier, 0, MIN(size, copier->bytes));
	for (struct copier_share *share = copier->shares; share < end; share++)
		try_share(share);
	for (struct copier_share *share = copier->shares; share < end; share++)
		while (share->state != SHARE_DONE)
			sched_yield();
	copier->count = 0;
	copier->bytes = 0;
}

void copier_add(struct copier *copier, struct piece piece)
{
	if (copier->count == COPIER_PIECES)
		copier_flush(copier);
	copier->pieces[copier->count++] = piece;
	copier->bytes += piece.size;
}
