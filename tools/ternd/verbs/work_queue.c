// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdint.h>

#include "verbs/work_queue.h"

void wq_set_quiet(struct work_queue *wq, struct address_space *space,
		  bool quiet)
{
	u64 *word;

	if (wq->quiet == quiet)
		return;
	wq->quiet = quiet;
	word = dma_object(space, wq->record ^ TERN_QUIET_WORD, sizeof(*word),
			  DMA_WRITE);
	if (word && !((uintptr_t)word % sizeof(*word)))
		__atomic_store_n(word, htole64(quiet), __ATOMIC_RELAXED);
}

void wq_listen(struct work_queue *wq, struct address_space *space)
{
	if (!wq->quiet)
		return;
	wq_set_quiet(wq, space, false);
	/*
	 * Software writes the record and then reads the word. With a fence on
	 * both sides, either it rings or this sees its record.
	 */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	wq_follow_record(wq, space);
}
