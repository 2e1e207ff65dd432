// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <kunit/test.h>

#include "ring.h"

static struct tern_ring ring_of(struct kunit *test, u32 depth)
{
	struct tern_ring ring = {
		.entries =
			kunit_kcalloc(test, depth, TERN_SLOT_SIZE, GFP_KERNEL),
		.depth = depth,
		.entry_size = TERN_SLOT_SIZE,
	};

	KUNIT_ASSERT_NOT_NULL(test, ring.entries);
	return ring;
}

static void write_wraps_by_slots(struct kunit *test)
{
	struct tern_ring ring = ring_of(test, 4);
	u8 data[3][TERN_SLOT_SIZE], (*slots)[TERN_SLOT_SIZE] = ring.entries;

	for (int i = 0; i < ARRAY_SIZE(data); i++)
		memset(data[i], i + 1, TERN_SLOT_SIZE);
	tern_ring_write(&ring, 0xffff, data, 3);
	KUNIT_EXPECT_MEMEQ(test, slots[3], data[0], TERN_SLOT_SIZE);
	KUNIT_EXPECT_MEMEQ(test, slots[0], data[1], 2 * TERN_SLOT_SIZE);
	KUNIT_EXPECT_NULL(test, memchr_inv(slots[2], 0, TERN_SLOT_SIZE));
}

static void owner_bit_alternates(struct kunit *test)
{
	for (u32 depth = 1; depth <= 8; depth *= 2) {
		struct tern_ring ring = ring_of(test, depth);

		for (u32 counter = 0; counter < 4 * depth; counter++) {
			u8 *entry = tern_ring_entry(&ring, counter);

			KUNIT_EXPECT_NULL(test, tern_ring_cqe(&ring, counter));
			entry[0] = counter / depth % 2 ? 0x00 : 0x80;
			KUNIT_EXPECT_PTR_EQ(test, (void *)entry,
					    tern_ring_cqe(&ring, counter));
		}
	}
}

static void windows_wrap(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, tern_counter_within(5, 5, 5));
	KUNIT_EXPECT_TRUE(test, tern_counter_within(5, 5, 6));
	KUNIT_EXPECT_FALSE(test, tern_counter_within(4, 5, 6));
	KUNIT_EXPECT_TRUE(test, tern_counter_within(0xffff, 0xfffe, 2));
	KUNIT_EXPECT_TRUE(test, tern_counter_within(1, 0xfffe, 2));
	KUNIT_EXPECT_FALSE(test, tern_counter_within(2, 0xfffe, 2));
	KUNIT_EXPECT_TRUE(test, tern_counter_within(0x3fff, 0xc000, 0x4000));
}

static struct kunit_case cases[] = { KUNIT_CASE(write_wraps_by_slots),
				     KUNIT_CASE(owner_bit_alternates),
				     KUNIT_CASE(windows_wrap),
				     {} };

static struct kunit_suite suite = { .name = "tern_ring", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("KUnit suites of the tern driver");
MODULE_LICENSE("Dual BSD/GPL");
