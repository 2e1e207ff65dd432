// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <kunit/device.h>
#include <kunit/test.h>

#include "mtt.c"

#define E TERN_MTT_PAGE_ENTRIES

static const struct shape {
	u64 pages;
	unsigned int max_inline;
	bool multi_level;
	u8 level;
	size_t tables;
} shapes[] = {
	{ 1, 4, true, 0, 0 },	      { 4, 4, true, 0, 0 },
	{ 1, 0, false, 1, 1 },	      { 2, 1, false, 1, 1 },
	{ 5, 4, true, 1, 1 },	      { E, 4, true, 1, 1 },
	{ E + 1, 4, false, 1, 1 },    { E + 1, 4, true, 2, 2 + 1 },
	{ E * E, 4, true, 2, E + 1 }, { E * E + 1, 4, true, 3, E + 1 + 2 + 1 },
};

static struct device *dma_device(struct kunit *test)
{
	struct device *dev = kunit_device_register(test, "tern_mtt");

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, dev);
	KUNIT_ASSERT_EQ(test, dma_coerce_mask_and_coherent(dev, U64_MAX), 0);
	return dev;
}

static u64 read_entry(const struct tern_mtt *mtt, u64 table, u64 index)
{
	for (size_t i = 0; i < mtt->nr_tables; i++)
		if (mtt->tables[i].dma == table)
			return le64_to_cpu(mtt->tables[i].entries[index]);
	return 0;
}

/* Follow bus addresses, as the adapter does. */
static u64 walk(const struct tern_mtt *mtt, u64 page)
{
	u64 table = mtt->root[0];

	if (!mtt->level)
		return mtt->root[page];
	if (mtt->level == 1)
		return read_entry(mtt, table, page);
	if (mtt->level == 3)
		table = read_entry(mtt, table, page / E / E);
	return read_entry(mtt, read_entry(mtt, table, page / E % E), page % E);
}

static void every_form(struct kunit *test)
{
	struct device *dev = dma_device(test);

	for (int i = 0; i < ARRAY_SIZE(shapes); i++) {
		const struct shape *shape = &shapes[i];
		u64 last = shape->pages - 1;
		struct tern_mtt mtt;

		KUNIT_ASSERT_EQ(test,
				tern_mtt_alloc(dev, &mtt, shape->pages,
					       shape->max_inline,
					       shape->multi_level),
				0);
		KUNIT_EXPECT_EQ(test, mtt.level, shape->level);
		KUNIT_EXPECT_EQ(test, mtt.nr_tables, shape->tables);
		for (u64 page = 0; page <= last; page++)
			tern_mtt_set(&mtt, page, (page + 1) << 12);
		for (u64 page = 0; page < last; page += last / 97 + 1)
			KUNIT_EXPECT_EQ(test, walk(&mtt, page),
					(page + 1) << 12);
		KUNIT_EXPECT_EQ(test, walk(&mtt, last), shape->pages << 12);
		tern_mtt_free(dev, &mtt);
	}
}

static void too_many_pages(struct kunit *test)
{
	struct device *dev = dma_device(test);
	struct tern_mtt mtt;

	KUNIT_EXPECT_EQ(test, tern_mtt_alloc(dev, &mtt, E * E * E + 1, 4, true),
			-EINVAL);
	KUNIT_EXPECT_EQ(test, tern_mtt_alloc(dev, &mtt, 1 << 20, 4, false),
			-EINVAL);
}

/* Three pages of 16 KiB, without the first three and the last two small ones */
static void large_pages_are_split(struct kunit *test)
{
	static const u64 small[] = { 0x93000, 0x10000, 0x11000, 0x12000,
				     0x13000, 0x54000, 0x55000 };
	__le64 entries[ARRAY_SIZE(small)] = { cpu_to_le64(0x90000),
					      cpu_to_le64(0x10000),
					      cpu_to_le64(0x54000) };
	struct tern_mtt_table table = { .entries = entries };
	struct tern_mtt mtt = { .page_shift = 12, .tables = &table };

	tern_mtt_split(&mtt, 14, 3, ARRAY_SIZE(small));
	for (int i = 0; i < ARRAY_SIZE(small); i++)
		KUNIT_EXPECT_EQ(test, le64_to_cpu(entries[i]), small[i]);
}

static struct kunit_case cases[] = { KUNIT_CASE(every_form),
				     KUNIT_CASE(large_pages_are_split),
				     KUNIT_CASE(too_many_pages),
				     {} };

static struct kunit_suite suite = { .name = "tern_mtt", .test_cases = cases };
kunit_test_suite(suite);
