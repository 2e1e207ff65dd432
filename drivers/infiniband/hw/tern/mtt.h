/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Page lists in the forms that the adapter reads. */
#ifndef TERN_MTT_H
#define TERN_MTT_H

#include <linux/dma-mapping.h>

#include <tern/cmd.h>

#define TERN_MTT_PAGE_ENTRIES (PAGE_SIZE / sizeof(__le64))

/**
 * struct tern_mtt_table - One table of a page list, in coherent memory.
 * @entries: the bus addresses of pages, or of tables of the level below
 * @dma: the table's own bus address
 */
struct tern_mtt_table {
	__le64 *entries;
	dma_addr_t dma;
};

/**
 * struct tern_mtt - A page list.
 * @root: the pages at level 0; otherwise its first entry is the top table
 * @nr_pages: how many pages it has room for
 * @page_shift: log2 of their size
 * @level: how many levels of tables there are
 * @tables: the leaves first, and then each level above them
 * @nr_tables: how many tables there are
 * @table_entries: how many entries each table has
 */
struct tern_mtt {
	u64 root[TERN_INLINE_PAGES];
	u64 nr_pages;
	u8 page_shift;
	u8 level;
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
