/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Page lists, and the rings that live in them. */
#ifndef TERND_PAGES_H
#define TERND_PAGES_H

#include <tern/queue.h>

#include "dma.h"

/* Tables stay in guest memory and are read at each use. */
struct pages {
	u64 addr[TERN_INLINE_PAGES]; /* the pages, or the top table alone */
	u64 count;
	u8 shift;
	u8 level;
	u8 table_bits; /* log2 of the entries in a page of a table */
};

struct ring {
	struct pages pages;
	u32 offset;
	u32 depth;
	u32 entry_size;
};

/* Like dma_translate(), for byte @offset from the start of the first page. */
u8 *pages_translate(struct dma *dma, const struct pages *pages, u64 offset,
		    u64 *length, enum dma_access access);
bool pages_cover(const struct pages *pages, u64 offset, u64 length);

struct ring ring_contiguous(u64 addr, u32 depth, u32 entry_size);
bool ring_is_valid(const struct ring *ring, u32 max_depth);
bool ring_read(struct dma *dma, const struct ring *ring, u32 counter,
	       void *entry);
/* Write an entry, and last of all the byte that has its owner bit. */
bool ring_publish(struct dma *dma, const struct ring *ring, u32 counter,
		  const void *entry, unsigned int owner_byte);

#endif
