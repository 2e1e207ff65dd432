// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Windows, page lists and rings. */
#include "memory/one_window.h"

#define SPACE_TEST(f) \
	cmocka_unit_test_setup_teardown(f, open_space, close_space)
#define PAGE_AT(number) (SPACE_BASE + (number) * 4096ULL)

static void a_translation_ends_with_its_window(void **state)
{
	u64 last = SPACE_BASE + SPACE_SIZE - 1, length = 100;

	assert_non_null(dma_translate(&guest_space, last, &length, DMA_READ));
	assert_int_equal(length, 1);
	assert_null(dma_object(&guest_space, last, 2, DMA_READ));
	assert_null(dma_object(&guest_space, last + 1, 1, DMA_READ));
	assert_null(dma_object(&guest_space, SPACE_BASE - 1, 1, DMA_READ));
}

static void the_recent_window_is_forgotten(void **state)
{
	space_at(SPACE_BASE);
	dma_enable(&guest_space, false);
	assert_null(dma_object(&guest_space, SPACE_BASE, 1, DMA_READ));
	dma_enable(&guest_space, true);
	space_at(SPACE_BASE);
	assert_int_equal(dma_unmap(&guest_space, SPACE_BASE, SPACE_SIZE), 0);
	assert_null(dma_object(&guest_space, SPACE_BASE, 1, DMA_READ));
}

static void adjacent_pages_are_one_piece(void **state)
{
	const struct pages pages = {
		.addr = { PAGE_AT(0) }, .count = 3, .shift = 12, .level = 1
	};
	u64 length = 3 * 4096ULL;

	put64(space_at(PAGE_AT(0)), PAGE_AT(4));
	put64(space_at(PAGE_AT(0) + 8), PAGE_AT(5));
	put64(space_at(PAGE_AT(0) + 16), PAGE_AT(2));
	assert_ptr_equal(pages_translate(&guest_space, &pages, 96, &length,
					 DMA_READ),
			 space_at(PAGE_AT(4) + 96));
	assert_int_equal(length, 2 * 4096 - 96);
	assert_ptr_equal(pages_translate(&guest_space, &pages, 8192, &length,
					 DMA_READ),
			 space_at(PAGE_AT(2)));
	assert_int_equal(length, 4096);
	assert_null(pages_translate(&guest_space, &pages, 12288, &length,
				    DMA_READ));
}

static void the_owner_bit_flips_with_each_lap(void **state)
{
	const struct ring ring = ring_contiguous(SPACE_BASE, 2, 16);
	const u8 entry[16] = { 0x01, [15] = 0x0f };

	for (u32 counter = 0; counter < 3; counter++)
		assert_true(
			ring_publish(&guest_space, &ring, counter, entry, 0));
	expect_bytes(space_at(SPACE_BASE),
		     "01000000 00000000 00000000 0000000f 81");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPACE_TEST(a_translation_ends_with_its_window),
		SPACE_TEST(the_recent_window_is_forgotten),
		SPACE_TEST(adjacent_pages_are_one_piece),
		SPACE_TEST(the_owner_bit_flips_with_each_lap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
