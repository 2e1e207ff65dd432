/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The results of a responder's newest atomics. An atomic must never run twice,
 * so its result is kept until the requester is sure to have it.
 */
#ifndef TERND_VERBS_ATOMIC_LOG_H
#define TERND_VERBS_ATOMIC_LOG_H

#include <tern/queue.h>

#include "base/util.h"

/**
 * struct atomic_log - The results of the newest atomics.
 * @records: A ring of results, each with the PSN of its request.
 * @count: The results that have ever been added.
 */
struct atomic_log {
	struct {
		u32 psn;
		u64 original;
	} records[TERN_MAX_READS];
	u64 count;
};

void atomic_log_add(struct atomic_log *log, u32 psn, u64 original);
/* @log may be NULL. */
bool atomic_log_find(const struct atomic_log *log, u32 psn, u64 *original);

#endif
