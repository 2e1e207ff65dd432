// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "copier.h"

#define LINE 64
#define PAGE 4096
#define LONG_PIECE 2048
/* A stream's next share comes within about this many yields. */
#define PATIENCE 200

enum share_state {
	SHARE_DONE,
	SHARE_OFFERED,
	SHARE_TAKEN,
	SHARE_STOP,
};

#ifdef __x86_64__
/* The processor's own prefetcher stops at the end of each page. */
__attribute__((target("avx2,prfchw"))) static void
copy_lines(struct piece piece, struct piece ahead, size_t start, size_t end)
{
	typedef u8 half_line
		__attribute__((vector_size(LINE / 2), aligned(1), may_alias));
	const half_line *source = (const half_line *)(piece.from + start);
	half_line *target = (half_line *)(piece.to + start);

	for (size_t at = 0; at < end - start; at += LINE) {
		__builtin_prefetch(ahead.from + at);
		__builtin_prefetch(ahead.to + at, true);
		*target++ = *source++;
		*target++ = *source++;
		/* Keep the compiler from calling memmove() after all. */
		__asm__("" ::: "memory");
	}
}
#endif

/*
 * memmove() goes backwards between equal offsets of two pages, and a message
 * of scattered pages then runs against the prefetcher.
 */
static void copy_before(struct piece piece, const struct piece *next)
{
	size_t done = 0;

#ifdef __x86_64__
	/* In loopback the two may overlap. */
	if (piece.size >= LONG_PIECE &&
	    (uintptr_t)piece.to - (uintptr_t)piece.from >= piece.size &&
	    __builtin_cpu_supports("avx2")) {
		size_t last_page;

		done = piece.size / LINE * LINE;
		last_page = done - MIN(done, PAGE);
		if (last_page)
			copy_lines(piece,
				   (struct piece){ piece.to + PAGE,
						   piece.from + PAGE },
				   0, last_page);
		copy_lines(piece, *next, last_page, done);
	}
#endif
	if (done < piece.size)
		memmove(piece.to + done, piece.from + done, piece.size - done);
}

void copy_piece(struct piece piece)
{
	copy_before(piece, &piece);
}

static void copy_range(const struct copier *copier, size_t start, size_t end)
{
	const struct piece *piece = copier->pieces;

	for (size_t at = 0; at < end; at += piece++->size) {
		size_t first = MAX(start, at),
		       last = MIN(end, at + piece->size);

		if (first < last)
			copy_before((struct piece){ piece->to + (first - at),
						    piece->from + (first - at),
						    last - first },
				    piece + (last < end));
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
	size_t size =
		MAX(howmany(copier->bytes, copier->helpers + 1), COPIER_SHARE);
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
