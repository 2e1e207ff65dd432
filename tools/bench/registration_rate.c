// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Print how many GiB a second each RDMA device registers. The devices take
 * turns at the same 1 GiB, since its pages decide most of the time.
 */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "common.h"

#define GIB (1UL << 30)
#define DEVICES 2
#define TURNS 21

static double register_once(struct ibv_pd *pd, void *memory)
{
	double start = seconds(), rate;
	struct ibv_mr *mr = ibv_reg_mr(pd, memory, GIB, IBV_ACCESS_LOCAL_WRITE);

	rate = 1 / (seconds() - start);
	MUST(mr && !ibv_dereg_mr(mr));
	return rate;
}

static void measure(struct ibv_pd *pds[DEVICES], bool huge_pages)
{
	double rates[DEVICES][TURNS];
	void *memory;

	MUST(!prctl(PR_SET_THP_DISABLE, !huge_pages, 0, 0, 0));
	memory = touched_memory(GIB);
	for (int turn = 0; turn < TURNS; turn++)
		for (int i = 0; i < DEVICES; i++)
			rates[i][turn] = register_once(pds[i], memory);
	munmap(memory, GIB);
	for (int i = 0; i < DEVICES; i++)
		printf("%s register_%s_pages %f\n",
		       ibv_get_device_name(pds[i]->context->device),
		       huge_pages ? "huge" : "small", median(rates[i], TURNS));
}

int main(void)
{
	struct ibv_pd *pds[DEVICES];
	int count = 0;
	struct ibv_device **devices = ibv_get_device_list(&count);

	if (count != DEVICES)
		errx(EXIT_FAILURE, "there are %d RDMA devices, not %d", count,
		     DEVICES);
	for (int i = 0; i < DEVICES; i++) {
		struct ibv_context *context = ibv_open_device(devices[i]);

		MUST(context);
		pds[i] = ibv_alloc_pd(context);
		MUST(pds[i]);
	}
	/* Huge pages are available only before memory has become fragmented. */
	measure(pds, true);
	measure(pds, false);
	return 0;
}
