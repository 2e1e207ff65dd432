/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * How software detects the overrun of a base CQ.
 *
 * The base adapter does not know how far a CQ has been polled, and writes on
 * over entries that were not. Owner bits cannot show that, because they are
 * the same again after two passes. So the consumer marks each entry that it
 * has taken by clearing its QPN, and the ring is made a little longer than the
 * CQ's capacity. The guard is the entry shortly behind the consumer. If it has
 * lost its mark, the adapter has written more entries than the CQ holds.
 *
 * The guard is two entries behind, and not one, because the newest mark may
 * have landed on top of an entry that the adapter had just written.
 */
#ifndef TERN_OVERRUN_H
#define TERN_OVERRUN_H

#include <tern/wide.h>

#define TERN_CQ_SPARE 2

/* The ring for @entries, with spare ones unless that would exceed @limit. */
static inline u32 tern_base_cq_depth(u32 entries, u32 limit)
{
	u32 depth = tern_power_of_two(entries + TERN_CQ_SPARE);

	return depth <= limit ? depth : tern_power_of_two(entries);
}

/* What a ring of @depth holds, when it was made for @entries. */
static inline u32 tern_base_cq_capacity(u32 depth, u32 entries)
{
	return depth >= entries + TERN_CQ_SPARE ? depth - TERN_CQ_SPARE : depth;
}

/*
 * Whether a CQ whose guard has lost its mark has overrun. A ring without spare
 * entries may merely be full. The owner bit of the entry at @ci tells, if
 * @header was read after the guard.
 */
static inline bool tern_is_overrun(bool has_spare, u32 header, u32 ci,
				   u32 depth)
{
	return has_spare ||
	       !!(header & TERN_CQE_OWNER) != tern_owner_bit(ci, depth);
}

#endif
