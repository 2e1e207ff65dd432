// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Allocating object numbers. A number is reserved first, and its object is
 * published only once it is complete.
 */
#include <linux/random.h>

#include "ids.h"

/**
 * tern_ids_init() - Make an empty table, in which lookups can already be
 *	made.
 * @ids: the kind of number
 */
void tern_ids_init(struct tern_ids *ids)
{
	xa_init_flags(&ids->table, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ);
}

/**
 * tern_ids_set_range() - Set the numbers that can be reserved.
 * @ids: the kind of number
 * @first: the lowest number
 * @end: one more than the highest
 */
void tern_ids_set_range(struct tern_ids *ids, u32 first, u32 end)
{
	ids->limit = XA_LIMIT(first, end - 1);
	ids->next = first;
}

/**
 * tern_ids_destroy() - Free a table whose numbers have all been released.
 * @ids: the kind of number
 */
void tern_ids_destroy(struct tern_ids *ids)
{
	WARN_ON(!xa_empty(&ids->table));
	xa_destroy(&ids->table);
}

/**
 * tern_id_reserve() - Take a number, which finds nothing until published.
 * @ids: the kind of number
 * @id: receives it
 * @gfp: any context is allowed if this does not block
 *
 * Return: 0, or -ENOMEM if memory or numbers have run out.
 */
int tern_id_reserve(struct tern_ids *ids, u32 *id, gfp_t gfp)
{
	unsigned long flags;
	int err;

	xa_lock_irqsave(&ids->table, flags);
	err = __xa_alloc_cyclic(&ids->table, id, NULL, ids->limit, &ids->next,
				gfp);
	xa_unlock_irqrestore(&ids->table, flags);
	return err < 0 ? -ENOMEM : 0;
}

/**
 * tern_id_reserve_random() - Take a number that nobody can guess.
 * @ids: the kind of number
 * @id: receives it
 *
 * Context: may sleep.
 * Return: 0, or -ENOMEM if memory or numbers have run out.
 */
int tern_id_reserve_random(struct tern_ids *ids, u32 *id)
{
	u32 next = get_random_u32_inclusive(ids->limit.min, ids->limit.max);
	int err = xa_alloc_cyclic_irq(&ids->table, id, NULL, ids->limit, &next,
				      GFP_KERNEL);

	return err < 0 ? -ENOMEM : 0;
}

/**
 * tern_id_claim() - Reserve one particular number.
 * @ids: the kind of number
 * @id: the number
 *
 * Return: 0, -EBUSY if it is taken, or -ENOMEM.
 */
int tern_id_claim(struct tern_ids *ids, u32 id)
{
	return xa_insert_irq(&ids->table, id, NULL, GFP_KERNEL);
}

/**
 * tern_id_publish() - Let a reserved number find an object.
 * @ids: the kind of number
 * @id: the number
 * @object: the complete object, or NULL to hide it again
 */
void tern_id_publish(struct tern_ids *ids, u32 id, void *object)
{
	guard(spinlock_irqsave)(&ids->table.xa_lock);
	/* The reservation has allocated the slot, so this cannot fail. */
	__xa_store(&ids->table, id, object, GFP_NOWAIT);
}

/**
 * tern_id_release() - Let a number be used again.
 * @ids: the kind of number
 * @id: the number
 *
 * Context: any.
 */
void tern_id_release(struct tern_ids *ids, u32 id)
{
	unsigned long flags;

	xa_lock_irqsave(&ids->table, flags);
	__xa_erase(&ids->table, id);
	xa_unlock_irqrestore(&ids->table, flags);
}
