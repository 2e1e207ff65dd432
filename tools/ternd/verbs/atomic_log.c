// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/atomic_log.h"

void atomic_log_add(struct atomic_log *log, u32 psn, u64 original)
{
	unsigned int i = log->count++ % TERN_MAX_READS;

	log->records[i].psn = psn;
	log->records[i].original = original;
}

bool atomic_log_find(const struct atomic_log *log, u32 psn, u64 *original)
{
	for (u64 age = 1; log && age <= MIN(log->count, TERN_MAX_READS);
	     age++) {
		unsigned int i = (log->count - age) % TERN_MAX_READS;

		if (log->records[i].psn == psn) {
			*original = log->records[i].original;
			return true;
		}
	}
	return false;
}
