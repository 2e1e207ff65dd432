/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Each failure in a row doubles the number of chances that are let pass. */
#ifndef TERND_BASE_BACKOFF_H
#define TERND_BASE_BACKOFF_H

#include "base/util.h"

/**
 * struct backoff - How seldom something is tried that has not been worth it.
 * @to_pass: The chances to let pass before the next attempt.
 * @failures: The attempts in a row that have failed.
 */
struct backoff {
	u16 to_pass;
	u8 failures;
};

static inline void backoff_record(struct backoff *backoff, bool success,
				  u8 max_failures)
{
	backoff->failures = success ? 0 :
				      MIN(backoff->failures + 1, max_failures);
	backoff->to_pass = BIT(backoff->failures) - 1;
}

/* Return whether to take this chance. */
static inline bool backoff_allows(struct backoff *backoff)
{
	if (!backoff->to_pass)
		return true;
	backoff->to_pass--;
	return false;
}

#endif
