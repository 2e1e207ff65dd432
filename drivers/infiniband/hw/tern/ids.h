/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Object numbers, and the objects that can be found by them. */
#ifndef TERN_IDS_H
#define TERN_IDS_H

#include <linux/xarray.h>

/**
 * struct tern_ids - The numbers of one kind of object.
 * @table: the numbers in use and their objects; its lock is taken in
 *	interrupts
 * @limit: the range of numbers
 * @next: where the next search starts
 *
 * Numbers are used in rotation, so that a stale number does not soon name a new
 * object.
 */
struct tern_ids {
	struct xarray table;
	struct xa_limit limit;
	u32 next;
};

void tern_ids_init(struct tern_ids *ids);
void tern_ids_set_range(struct tern_ids *ids, u32 first, u32 end);
void tern_ids_destroy(struct tern_ids *ids);
int tern_id_reserve(struct tern_ids *ids, u32 *id, gfp_t gfp);
int tern_id_reserve_random(struct tern_ids *ids, u32 *id);
int tern_id_claim(struct tern_ids *ids, u32 id);
void tern_id_publish(struct tern_ids *ids, u32 id, void *object);
void tern_id_release(struct tern_ids *ids, u32 id);

/* The number stays reserved. */
static inline void tern_id_hide(struct tern_ids *ids, u32 id)
{
	tern_id_publish(ids, id, NULL);
}

#endif
