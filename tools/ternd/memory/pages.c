// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdint.h>
#include <string.h>

#include "memory/pages.h"

#define CONTIGUOUS_SHIFT 32
#define OWNER_MASK 0x80

static u64 table_entry(const u8 *table, u64 index)
{
	__le64 entry;

	memcpy(&entry, table + index * sizeof(entry), sizeof(entry));
	return le64toh(entry);
}

/* Find the leaf entry of page @index, and how many follow it in one piece. */
static const u8 *find_leaf(struct address_space *space,
			   const struct pages *pages, u64 index, u64 *entries)
{
	u64 table = pages->addr[0], length;
	const u8 *entry;

	for (int level = pages->level; level > 1; level--) {
		unsigned int bits = pages->table_bits * (level - 1);

		entry = dma_object(space, table + (index >> bits) * 8, 8,
				   DMA_READ);
		if (!entry)
			return NULL;
		table = table_entry(entry, 0);
		index &= BIT_ULL(bits) - 1;
	}
	if (pages->level > 1)
		*entries = MIN(*entries, BIT_ULL(pages->table_bits) - index);
	length = *entries * 8;
	entry = dma_translate(space, table + index * 8, &length, DMA_READ);
	*entries = length / 8;
	return *entries ? entry : NULL;
}

u8 *pages_translate(struct address_space *space, const struct pages *pages,
		    u64 offset, u64 *length, enum dma_access access)
{
	u64 page_size = BIT_ULL(pages->shift), index = offset >> pages->shift;
	u64 run = page_size, addr;

	if (index >= pages->count)
		return NULL;
	offset &= page_size - 1;
	if (pages->level) {
		u64 entries = pages->count - index;
		const u8 *leaf = find_leaf(space, pages, index, &entries);

		if (!leaf)
			return NULL;
		addr = table_entry(leaf, 0);
		for (u64 i = 1; i < entries && run < offset + *length &&
				table_entry(leaf, i) == addr + run;
		     i++)
			run += page_size;
	} else {
		addr = pages->addr[index];
	}
	*length = MIN(*length, run - offset);
	return dma_translate(space, addr + offset, length, access);
}

bool pages_cover(const struct pages *pages, u64 offset, u64 length)
{
	if (!pages->level && pages->count > TERN_INLINE_PAGES)
		return false;
	if (pages->level > 1 &&
	    pages->count > BIT_ULL(pages->table_bits * pages->level))
		return false;
	return !length || (offset + length - 1) >> pages->shift < pages->count;
}

struct ring ring_contiguous(u64 addr, u32 depth, u32 entry_size)
{
	return (struct ring){
		.pages = { .addr = { addr },
			   .count = 1,
			   .shift = CONTIGUOUS_SHIFT },
		.depth = depth,
		.entry_size = entry_size,
	};
}

bool ring_is_valid(const struct ring *ring, u32 max_depth)
{
	return ring->depth && powerof2(ring->depth) &&
	       ring->depth <= max_depth && !(ring->offset % ring->entry_size) &&
	       pages_cover(&ring->pages, ring->offset,
			   (u64)ring->depth * ring->entry_size);
}

u32 ring_size_from_log(u32 log_size)
{
	return log_size < 32 ? BIT(log_size) : 0;
}

bool ring_decode(struct ring *ring, const struct tern_ring_layout *layout,
		 u32 max_depth)
{
	*ring = (struct ring){
		.pages = { .addr = { le64toh(layout->addr) },
			   .count = layout->in_table ? le32toh(layout->pages) :
						       1,
			   .shift = layout->page_shift,
			   .level = !!layout->in_table },
		.offset = le32toh(layout->offset),
		.depth = ring_size_from_log(layout->log_depth),
		.entry_size = ring_size_from_log(layout->log_stride),
	};
	return layout->page_shift >= TERN_PAGE_SHIFT &&
	       layout->page_shift <= CONTIGUOUS_SHIFT &&
	       stride_is_valid(ring->entry_size) &&
	       ring_is_valid(ring, max_depth);
}

bool record_read(struct address_space *space, u64 addr, u64 *value)
{
	const u64 *host = dma_object(space, addr, sizeof(*host), DMA_READ);

	if (!host || (uintptr_t)host % sizeof(*host))
		return false;
	*value = le64toh(__atomic_load_n(host, __ATOMIC_ACQUIRE));
	return true;
}

static u8 *ring_entry(struct address_space *space, const struct ring *ring,
		      u32 counter, enum dma_access access)
{
	u64 offset = (u64)(counter & (ring->depth - 1)) * ring->entry_size;
	u64 length = ring->entry_size;
	u8 *entry = pages_translate(space, &ring->pages, ring->offset + offset,
				    &length, access);

	return length == ring->entry_size ? entry : NULL;
}

bool ring_read(struct address_space *space, const struct ring *ring,
	       u32 counter, void *entry)
{
	const u8 *source = ring_entry(space, ring, counter, DMA_READ);

	if (source)
		memcpy(entry, source, ring->entry_size);
	return source;
}

bool ring_publish(struct address_space *space, const struct ring *ring,
		  u32 counter, const void *entry, unsigned int owner_byte)
{
	u8 *target = ring_entry(space, ring, counter, DMA_WRITE);
	unsigned int rest = owner_byte + 1;
	const u8 *bytes = entry;
	u8 owner;

	if (!target)
		return false;
	memcpy(target, bytes, owner_byte);
	memcpy(target + rest, bytes + rest, ring->entry_size - rest);
	owner = tern_owner_bit(counter, ring->depth) ? OWNER_MASK : 0;
	__atomic_store_n(target + owner_byte, bytes[owner_byte] | owner,
			 __ATOMIC_RELEASE);
	return true;
}
