/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Page lists in the forms that the adapter reads. */
#ifndef TERN_MTT_H
#define TERN_MTT_H

#include <linux/dma-mapping.h>

#include <tern/cmd.h>

#define TERN_MTT_PAGE_ENTRIES (PAGE_SIZE / sizeof(__le64))

struct tern_mtt_table {
	__le64 *entries;
	dma_addr_t dma;
};

struct tern_mtt {
	/* Level 0: the pages. Otherwise the first is the top table. */
	u64 root[TERN_INLINE_PAGES];
	u64 nr_pages;
	u8 page_shift;
	u8 level;
	/* The leaves come first, then each level above them. */
	struct tern_mtt_table *tables;
	size_t nr_tables;
	size_t table_entries;
};

int tern_mtt_alloc(struct device *dma_dev, struct tern_mtt *mtt, u64 nr_pages,
		   unsigned int max_inline, bool multi_level);
void tern_mtt_free(struct device *dma_dev, struct tern_mtt *mtt);
void tern_mtt_split(struct tern_mtt *mtt, u8 shift, u32 first, u32 count);

static inline void tern_mtt_set(struct tern_mtt *mtt, size_t page, u64 addr)
{
	if (mtt->level > 1)
		mtt->tables[page / TERN_MTT_PAGE_ENTRIES]
			.entries[page % TERN_MTT_PAGE_ENTRIES] =
			cpu_to_le64(addr);
	else if (mtt->level)
		mtt->tables[0].entries[page] = cpu_to_le64(addr);
	else
		mtt->root[page] = addr;
}

#endif
