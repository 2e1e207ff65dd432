/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Rings in coherent memory, their doorbells, and counter arithmetic. */
#ifndef TERN_RING_H
#define TERN_RING_H

#include <linux/dma-mapping.h>
#include <linux/io.h>

#include <tern/wide.h>

struct tern_dev;

/**
 * struct tern_ring - A ring in coherent memory, with its doorbell.
 * @entries: the entries
 * @dma: their bus address
 * @depth: how many there are, a power of two
 * @entry_size: the bytes of each
 * @record: the doorbell record, in which the adapter can read the last
 *	value
 * @record_dma: its bus address
 * @doorbell: the doorbell in the BAR
 */
struct tern_ring {
	void *entries;
	dma_addr_t dma;
	u32 depth;
	u32 entry_size;
	__le64 *record;
	dma_addr_t record_dma;
	void __iomem *doorbell;
};

int tern_ring_alloc(struct tern_dev *dev, struct tern_ring *ring, u32 depth,
		    u32 entry_size, u32 doorbell);
void tern_ring_free(struct tern_dev *dev, struct tern_ring *ring);

static inline u32 tern_ring_index(const struct tern_ring *ring, u32 counter)
{
	return counter & (ring->depth - 1);
}

static inline void *tern_ring_entry(const struct tern_ring *ring, u32 counter)
{
	return ring->entries +
	       (size_t)tern_ring_index(ring, counter) * ring->entry_size;
}

/* Copy @slots slots to the entry at @counter, wrapping around the ring's end. */
static inline void tern_ring_write(const struct tern_ring *ring, u32 counter,
				   const void *data, unsigned int slots)
{
	u32 start = counter * ring->entry_size;
	u32 mask = ring->depth * ring->entry_size - 1;

	for (u32 at = 0; at < slots * TERN_SLOT_SIZE; at += TERN_SLOT_SIZE)
		memcpy(ring->entries + ((start + at) & mask), data + at,
		       TERN_SLOT_SIZE);
}

static inline void tern_ring_record(const struct tern_ring *ring, u64 value)
{
	/* An adapter that polls the record must find the entries there. */
	dma_wmb();
	WRITE_ONCE(*ring->record, cpu_to_le64(value));
}

static inline void tern_ring_doorbell(const struct tern_ring *ring, u64 value)
{
	tern_ring_record(ring, value);
	/* writeq() is ordered after the record. */
	writeq(value, ring->doorbell);
}

/**
 * tern_ring_wq_doorbell() - Tell the adapter of new entries in a work
 *	queue.
 * @ring: the ring of the work queue
 * @value: the doorbell's value, with the new producer index
 *
 * A doorbell is a write to the BAR, which under a hypervisor is a trap. An
 * extended adapter that is polling the record anyway sets the queue's quiet
 * word, and the doorbell is then left out. The word of a base queue is never
 * set.
 *
 * No entry can be missed when the adapter stops polling. The driver writes the
 * record and then reads the quiet word. The adapter clears the quiet word and
 * then reads the record once more. With a full barrier on each side, at least
 * one of them sees the other's write, so either the doorbell is rung or the
 * adapter finds the entry.
 */
static inline void tern_ring_wq_doorbell(const struct tern_ring *ring,
					 u64 value)
{
	tern_ring_record(ring, value);
	/* The adapter clears the word, and then reads the record once more. */
	mb();
	if (!READ_ONCE(ring->record[TERN_QUIET_WORD / sizeof(__le64)]))
		writeq(value, ring->doorbell);
}

/* Returns whether @counter lies from @first up to, but not including, @end. */
static inline bool tern_counter_within(u16 counter, u16 first, u16 end)
{
	return (u16)(counter - first) < (u16)(end - first);
}

/* Returns the CQE at @counter, or NULL if the adapter has not written it. */
static inline struct tern_cqe *tern_ring_cqe(const struct tern_ring *ring,
					     u32 counter)
{
	struct tern_cqe *cqe = tern_ring_entry(ring, counter);
	bool owner = be32_to_cpu(READ_ONCE(cqe->header)) & TERN_CQE_OWNER;

	if (owner != tern_owner_bit(counter, ring->depth))
		return NULL;
	/* The rest of the entry is valid only after its owner bit. */
	dma_rmb();
	return cqe;
}

#endif
