/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Page lists, and the rings that live in them. */
#ifndef TERND_MEMORY_PAGES_H
#define TERND_MEMORY_PAGES_H

#include <tern/cmd.h>

#include "memory/address_space.h"

/**
 * struct pages - A page list.
 * @addr: The pages themselves, or only the top table.
 * @count: The number of pages.
 * @shift: The logarithm of their size.
 * @level: The levels of tables, or 0 if @addr holds the pages.
 * @table_bits: The logarithm of the entries in one page of a table.
 *
 * Tables stay in guest memory, and are read at each use.
 */
struct pages {
	u64 addr[TERN_INLINE_PAGES];
	u64 count;
	u8 shift;
	u8 level;
	u8 table_bits;
};

/**
 * struct ring - A queue of entries of one size.
 * @pages: Its memory.
 * @offset: Where it starts in the first page.
 * @depth: The number of entries, which is a power of two.
 * @entry_size: The bytes of each entry.
 */
struct ring {
	struct pages pages;
	u32 offset;
	u32 depth;
	u32 entry_size;
};

/* This is dma_translate() for byte @offset from the start of the first page. */
u8 *pages_translate(struct address_space *space, const struct pages *pages,
		    u64 offset, u64 *length, enum dma_access access);
bool pages_cover(const struct pages *pages, u64 offset, u64 length);

struct ring ring_contiguous(u64 addr, u32 depth, u32 entry_size);
bool ring_is_valid(const struct ring *ring, u32 max_depth);
/* Return false if @layout describes no valid ring. */
bool ring_decode(struct ring *ring, const struct tern_ring_layout *layout,
		 u32 max_depth);
/* A logarithm that is too large gives 0, which no ring accepts. */
u32 ring_size_from_log(u32 log_size);
/* What software wrote before the record is visible afterwards. */
bool record_read(struct address_space *space, u64 addr, u64 *value);
bool ring_read(struct address_space *space, const struct ring *ring,
	       u32 counter, void *entry);
/* Write an entry, and last of all the byte that has its owner bit. */
bool ring_publish(struct address_space *space, const struct ring *ring,
		  u32 counter, const void *entry, unsigned int owner_byte);

static inline bool stride_is_valid(u32 stride)
{
	return stride >= TERN_SLOT_SIZE && stride <= TERN_WIDE_MAX_ENTRY;
}

#endif
