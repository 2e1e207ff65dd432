// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Building the page lists that the adapter reads. */
#include <linux/slab.h>

#include "mtt.h"

static void tern_mtt_shape(struct tern_mtt *mtt, bool multi_level)
{
	size_t width = mtt->nr_pages;

	mtt->table_entries = multi_level ? min(width, TERN_MTT_PAGE_ENTRIES) :
					   width;
	do {
		width = DIV_ROUND_UP(width, mtt->table_entries);
		mtt->nr_tables += width;
		mtt->level++;
	} while (width > 1);
}

static void tern_mtt_link(struct tern_mtt *mtt)
{
	size_t width = DIV_ROUND_UP(mtt->nr_pages, mtt->table_entries);
	struct tern_mtt_table *level = mtt->tables;

	while (width > 1) {
		struct tern_mtt_table *above = level + width;

		for (size_t i = 0; i < width; i++)
			above[i / mtt->table_entries]
				.entries[i % mtt->table_entries] =
				cpu_to_le64(level[i].dma);
		level = above;
		width = DIV_ROUND_UP(width, mtt->table_entries);
	}
	mtt->root[0] = level->dma;
}

/**
 * tern_mtt_alloc() - Make an empty page list, to fill with tern_mtt_set().
 * @dma_dev: the device that will read it
 * @mtt: filled in, but for the page size
 * @nr_pages: at least 1
 * @max_inline: how many pages the command itself can hold
 * @multi_level: use a tree of pages rather than one contiguous table
 *
 * Return: 0, -ENOMEM, or -EINVAL if the adapter cannot walk such a tree.
 */
int tern_mtt_alloc(struct device *dma_dev, struct tern_mtt *mtt, u64 nr_pages,
		   unsigned int max_inline, bool multi_level)
{
	*mtt = (struct tern_mtt){ .nr_pages = nr_pages };
	if (nr_pages <= max_inline)
		return 0;
	tern_mtt_shape(mtt, multi_level);
	if (mtt->level > TERN_MR_MAX_LEVEL ||
	    (mtt->level == 1 && !FIELD_FIT(TERN_MR_PAGES, nr_pages)))
		return -EINVAL;

	mtt->tables = kvzalloc_objs(*mtt->tables, mtt->nr_tables);
	if (!mtt->tables)
		return -ENOMEM;
	for (size_t i = 0; i < mtt->nr_tables; i++) {
		struct tern_mtt_table *table = &mtt->tables[i];

		table->entries =
			dma_alloc_coherent(dma_dev,
					   mtt->table_entries * sizeof(__le64),
					   &table->dma,
					   GFP_KERNEL | __GFP_NOWARN);
		if (!table->entries) {
			mtt->nr_tables = i;
			tern_mtt_free(dma_dev, mtt);
			return -ENOMEM;
		}
	}
	tern_mtt_link(mtt);
	return 0;
}

/**
 * tern_mtt_free() - Free the tables of a page list.
 * @dma_dev: the device that reads the list
 * @mtt: the list
 */
void tern_mtt_free(struct device *dma_dev, struct tern_mtt *mtt)
{
	for (size_t i = 0; i < mtt->nr_tables; i++)
		dma_free_coherent(dma_dev, mtt->table_entries * sizeof(__le64),
				  mtt->tables[i].entries, mtt->tables[i].dma);
	kvfree(mtt->tables);
}

/**
 * tern_mtt_split() - Rewrite a table of larger pages in the list's page size.
 * @mtt: a list of one table, which holds the larger pages
 * @shift: log2 of their size
 * @first: how many small pages to leave out of the first large one
 * @count: how many small pages to list
 */
void tern_mtt_split(struct tern_mtt *mtt, u8 shift, u32 first, u32 count)
{
	__le64 *entries = mtt->tables[0].entries;

	/* Going backwards, no large page is overwritten before its last use. */
	while (count--) {
		u64 offset = (u64)(first + count) << mtt->page_shift;
		u64 page = le64_to_cpu(entries[offset >> shift]);

		entries[count] =
			cpu_to_le64(page + (offset & (BIT_ULL(shift) - 1)));
	}
}
