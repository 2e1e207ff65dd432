// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Objects that the adapter has refused to destroy.
 *
 * It may still use their rings, and would refuse their numbers for new objects.
 * So both are kept until the adapter is reset, while the verb succeeds.
 */
#include "queue.h"
#include "tern.h"

/**
 * struct tern_quarantined - What is kept of an object until the next reset.
 * @link: is in the device's quarantine
 * @ids: the kind of its number
 * @number: its number
 * @queues: its rings, of which the missing ones have no depth
 */
struct tern_quarantined {
	struct llist_node link;
	struct tern_ids *ids;
	u32 number;
	struct tern_queue queues[2];
};

static void tern_free_quarantined(struct tern_dev *dev,
				  struct tern_quarantined *object)
{
	for (int i = 0; i < ARRAY_SIZE(object->queues); i++)
		tern_queue_free(dev, &object->queues[i]);
	tern_id_release(object->ids, object->number);
}

/**
 * tern_release_object() - Free an object's rings and number, once that is safe.
 * @dev: the adapter
 * @err: the result of the command that was to destroy it, or 0 if it was never
 *	made. After a refusal, the object must be unable to reach any buffer.
 * @ids: its kind of number
 * @number: its number
 * @first: one of its queues, or NULL
 * @second: another, or NULL
 *
 * Context: may sleep.
 */
void tern_release_object(struct tern_dev *dev, int err, struct tern_ids *ids,
			 u32 number, const struct tern_queue *first,
			 const struct tern_queue *second)
{
	struct tern_quarantined *kept,
		object = { .ids = ids, .number = number };

	if (first)
		object.queues[0] = *first;
	if (second)
		object.queues[1] = *second;
	/* An adapter that has failed has let go of everything. */
	if (err && err != -ENODEV) {
		kept = kmemdup(&object, sizeof(object), GFP_KERNEL);
		if (kept) {
			tern_warn(dev,
				  "the adapter refused to destroy an object; its memory and its number, %u, are kept until the next reset\n",
				  number);
			llist_add(&kept->link, &dev->quarantine);
			return;
		}
		tern_adapter_fail(dev, "an object could not be destroyed");
	}
	tern_free_quarantined(dev, &object);
}

/**
 * tern_quarantine_cleanup() - Free all that has been kept.
 * @dev: the adapter, which has been stopped
 */
void tern_quarantine_cleanup(struct tern_dev *dev)
{
	struct llist_node *all = llist_del_all(&dev->quarantine);
	struct tern_quarantined *kept, *next;

	llist_for_each_entry_safe(kept, next, all, link) {
		tern_free_quarantined(dev, kept);
		kfree(kept);
	}
}
