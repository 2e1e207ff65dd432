// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Behind an IOMMU, each small page of an MR is a mapping of its own. */
#include <string.h>
#include <sys/mman.h>

#include "rig.h"

#define MIB (1 << 20)
/* This is more pages than the 65,535 mappings that vfio-user promises. */
#define SIZE (300 * MIB)

static void every_part_can_be_read(const void *data)
{
	unsigned char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ibv_mr *mr;
	struct rig rig;

	EXPECT(memory != MAP_FAILED);
	/* A kernel that refuses this has no huge pages anyway. */
	madvise(memory, SIZE, MADV_NOHUGEPAGE);
	rig_connect(&rig, PAGE);
	mr = ibv_reg_mr(rig.b.pd, memory, SIZE, ALL_ACCESS);
	EXPECT(mr);
	for (size_t at = MIB - sizeof(at); at < SIZE; at += MIB) {
		struct ibv_sge sge = sge_at(&rig.a, 0, sizeof(at));
		struct ibv_send_wr wr =
			request(IBV_WR_RDMA_READ, &sge, &rig.b, 0);

		memcpy(memory + at, &at, sizeof(at));
		wr.wr.rdma.remote_addr = (uintptr_t)memory + at;
		wr.wr.rdma.rkey = mr->rkey;
		post(&rig.a, &wr);
		expect_completion(&rig.a, IBV_WC_SUCCESS);
		EXPECT(!memcmp(rig.a.memory, &at, sizeof(at)));
	}
	EXPECT(!ibv_dereg_mr(mr));
	rig_destroy(&rig);
}

int main(int argc, char **argv)
{
	const struct test_case cases[] = {
		{ "every part of 300 MiB in small pages can be read",
		  every_part_can_be_read },
	};

	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
