// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Allocating rings in coherent memory. */
#include <linux/dmapool.h>

#include "tern.h"

/**
 * tern_ring_alloc() - Allocate a zeroed ring and its doorbell record.
 * @dev: the adapter
 * @ring: filled in
 * @depth: entries, a power of two
 * @entry_size: bytes of each entry
 * @doorbell: the offset of its doorbell in the BAR
 *
 * Return: 0 or -ENOMEM.
 */
int tern_ring_alloc(struct tern_dev *dev, struct tern_ring *ring, u32 depth,
		    u32 entry_size, u32 doorbell)
{
	ring->depth = depth;
	ring->entry_size = entry_size;
	ring->doorbell = dev->bar + doorbell;
	ring->record =
		dma_pool_zalloc(dev->records, GFP_KERNEL, &ring->record_dma);
	if (!ring->record)
		return -ENOMEM;
	ring->entries =
		dma_alloc_coherent(&dev->pdev->dev, (size_t)depth * entry_size,
				   &ring->dma, GFP_KERNEL | __GFP_NOWARN);
	if (!ring->entries) {
		dma_pool_free(dev->records, ring->record, ring->record_dma);
		return -ENOMEM;
	}
	return 0;
}

/**
 * tern_ring_free() - Free a ring and its doorbell record.
 * @dev: the adapter
 * @ring: a ring that the adapter does not use
 */
void tern_ring_free(struct tern_dev *dev, struct tern_ring *ring)
{
	dma_free_coherent(&dev->pdev->dev,
			  (size_t)ring->depth * ring->entry_size, ring->entries,
			  ring->dma);
	dma_pool_free(dev->records, ring->record, ring->record_dma);
}
