// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Fast registration with each advertised page size. A large page is whichever
 * one holds the memory of b, and only bytes of that memory are accessed.
 */
#include <linux/sizes.h>

#include "kverbs_steps.h"

#define PROBE 64

static struct scatterlist *list;

/* The byte of b's memory that entry @i of the list is about. They all differ. */
static u32 spot(u32 i)
{
	return (i * 7 + 3) % 16 * PAGE_SIZE + i % 32 * PROBE + 5;
}

static u64 page_of(u32 i, u64 size)
{
	return round_down(b->dma + spot(i), size);
}

/* The region has @count pages, and runs from the first one's spot to the last's. */
static int map_pages(u32 capacity, u32 count, u64 size)
{
	if (b->mr)
		EXPECT(!ib_dereg_mr(b->mr));
	b->mr = ib_alloc_mr(b->pd, IB_MR_TYPE_MEM_REG, capacity);
	if (IS_ERR(b->mr))
		return PTR_ERR(xchg(&b->mr, NULL));
	sg_init_table(list, count);
	for (u32 i = 0; i < count; i++) {
		u64 start = i ? page_of(i, size) : b->dma + spot(i);
		u64 end = i + 1 < count ? page_of(i, size) + size :
					  b->dma + spot(i) + PROBE;

		sg_dma_address(&list[i]) = start;
		sg_dma_len(&list[i]) = end - start;
	}
	return ib_map_mr_sg(b->mr, list, count, NULL, size);
}

static void drive_pages(u32 count, u64 size)
{
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR,
				.access = REMOTE_ACCESS };
	const u32 probed[] = { 0, count / 2, count - 1 };

	if (!EXPECT(map_pages(count, count, size) == count))
		return;
	wr.mr = b->mr;
	wr.key = b->mr->rkey;
	post(b, &wr.wr);
	expect_wc(b, IB_WC_SUCCESS);
	for (int i = 0; i < ARRAY_SIZE(probed); i++) {
		u32 page = probed[i];
		u64 addr = page_of(0, size) + page * size +
			   (b->dma + spot(page) - page_of(page, size));

		prandom_bytes_state(&rig.random, a->memory, PROBE);
		post_rdma(a, IB_WR_RDMA_WRITE, sge_at(a, 0, PROBE), addr,
			  wr.key);
		expect_wc(a, IB_WC_SUCCESS);
		EXPECT(!memcmp(a->memory, b->memory + spot(page), PROBE));
	}
	post(b, &(struct ib_send_wr){ .opcode = IB_WR_LOCAL_INV,
				      .ex.invalidate_rkey = wr.key });
	expect_wc(b, IB_WC_SUCCESS);
}

static void with_list(void (*steps)(const struct ib_device_attr *most))
{
	const struct ib_device_attr *most = &b->id->device->attrs;

	list = kvcalloc(most->max_fast_reg_page_list_len + 1, sizeof(*list),
			GFP_KERNEL);
	if (EXPECT(list))
		steps(most);
	kvfree(list);
}

/* Short lists travel in the SQE, and the longest also reaches max_mr_size. */
static void size_steps(const struct ib_device_attr *most)
{
	for (u64 size = 1; size && !failed; size <<= 1) {
		u32 longest = min_t(u64, most->max_fast_reg_page_list_len,
				    most->max_mr_size >> ilog2(size));

		if (!(most->page_size_cap & size))
			continue;
		for (u32 count = 1; count <= min(longest, 5U); count *= 2)
			drive_pages(count, size);
		drive_pages(longest, size);
		if (longest + 3 <= most->max_fast_reg_page_list_len)
			EXPECT(map_pages(longest + 3, longest + 3, size) ==
			       -EINVAL);
		if (failed)
			pr_info("the pages have %llu bytes\n", size);
	}
}

static void page_sizes(void)
{
	with_list(size_steps);
}

static void refusal_steps(const struct ib_device_attr *most)
{
	u32 pages = most->max_fast_reg_page_list_len;
	u64 sizes = most->page_size_cap;

	EXPECT(map_pages(pages + 1, 1, PAGE_SIZE) == -EINVAL);
	EXPECT(map_pages(1, 1, BIT_ULL(__ffs64(sizes) - 1)) == -EINVAL);
	EXPECT(map_pages(1, 1, BIT_ULL(fls64(sizes))) == -EINVAL);
	EXPECT(map_pages(1, 1, 3 * PAGE_SIZE) == -EINVAL);
	/* An MR takes as many pages as it was made for, whatever room it has. */
	EXPECT(map_pages(3, 4, PAGE_SIZE) == 3);
	EXPECT(map_pages(pages, pages + 1, PAGE_SIZE) == pages);
}

static void refused_pages(void)
{
	with_list(refusal_steps);
}

/* These need no adapter that takes a page size from the SQE. */
static void common_steps(const struct ib_device_attr *most)
{
	drive_pages(most->max_fast_reg_page_list_len, SZ_4K);
	drive_pages(most->max_fast_reg_page_list_len, PAGE_SIZE);
	/* The RNBD server has an MR for each of its chunks. */
	drive_pages(1, SZ_128K);
	drive_pages(2, SZ_128K);
}

static void common_page_sizes(void)
{
	with_list(common_steps);
}

const struct kverbs_case page_cases[] = {
	{ "common_page_sizes", common_page_sizes },
	{ "page_size_cap", page_sizes },
	{ "max_fast_reg_page_list_len", refused_pages },
	{}
};
