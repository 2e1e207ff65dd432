// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Each allocation and each command of a verb fails in turn. The debug kernel
 * notices what that leaks.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rig.h"
#include "inject.h"

#define MANY_PAGES (600 * PAGE)

struct verb {
	const char *name;
	bool (*attempt)(void); /* This calls the verb, and undoes it. */
	void (*need)(void);
	enum mode mode;
};

static struct rig rig;
static struct end *const a = &rig.a;
/* These are called right before and right after the verb. */
static void (*arm)(void), (*disarm)(void);
static int nth, fail_nth;
static bool was_reached;

#define ATTEMPT(creation, destroy)                     \
	({                                             \
		__auto_type _made = (arm(), creation); \
		disarm();                              \
		if (_made)                             \
			EXPECT_EQ(destroy(_made), 0);  \
		!!_made;                               \
	})

static bool open_device(void)
{
	return ATTEMPT(ibv_open_device(a->pd->context->device),
		       ibv_close_device);
}

static bool alloc_pd(void)
{
	return ATTEMPT(ibv_alloc_pd(a->pd->context), ibv_dealloc_pd);
}

static bool reg_mr(void)
{
	return ATTEMPT(ibv_reg_mr(a->pd, a->memory, a->size, ALL_ACCESS),
		       ibv_dereg_mr);
}

static bool create_cq(void)
{
	return ATTEMPT(ibv_create_cq(a->pd->context, 4000, NULL, NULL, 0),
		       ibv_destroy_cq);
}

static bool create_qp(void)
{
	struct ibv_qp_init_attr attr = { .send_cq = a->cq,
					 .recv_cq = a->cq,
					 .qp_type = IBV_QPT_RC,
					 .cap = { 1000, 1000, 1, 1 } };

	return ATTEMPT(ibv_create_qp(a->pd, &attr), ibv_destroy_qp);
}

static bool create_srq(void)
{
	struct ibv_srq_init_attr attr = { .attr = { 1000, 1 } };

	return ATTEMPT(ibv_create_srq(a->pd, &attr), ibv_destroy_srq);
}

static bool create_ah(void)
{
	struct ibv_ah_attr attr = path_to(a, 0).ah_attr;

	return ATTEMPT(ibv_create_ah(a->pd, &attr), ibv_destroy_ah);
}

static bool alloc_mw(void)
{
	return ATTEMPT(ibv_alloc_mw(a->pd, IBV_MW_TYPE_2), ibv_dealloc_mw);
}

static bool resize_cq(void)
{
	int err = (arm(), ibv_resize_cq(a->cq, 4 * a->cq->cqe % 4000 + 100));

	disarm();
	return !err;
}

static bool connect_or_accept(bool accepts)
{
	struct rdma_conn_param param = with_data(NULL, 0);
	struct rig other;
	int err;

	rig_prepare(&other);
	if (accepts) {
		EXPECT(!rdma_connect(other.a.id, &param));
		take_request(&other.b);
	}
	arm();
	err = accepts ? rdma_accept(other.b.id, &param) :
			rdma_connect(other.a.id, &param);
	disarm();
	rig_destroy(&other);
	return !err;
}

static bool try_connect(void)
{
	return connect_or_accept(false);
}

static bool try_accept(void)
{
	return connect_or_accept(true);
}

static void arm_allocation(void)
{
	dprintf(fail_nth, "%d", nth);
}

static void disarm_allocation(void)
{
	char left[16] = "";

	EXPECT(pread(fail_nth, left, sizeof(left) - 1, 0) > 0);
	dprintf(fail_nth, "0");
	was_reached = !atoi(left);
}

static void arm_command(void)
{
	inject("command fail nth=%d", nth);
}

static void disarm_command(void)
{
	inject("none");
}

static void fail_in_turn(const struct verb *verb)
{
	if (verb->need)
		verb->need();
	rig_connect(&rig, MANY_PAGES);
	for (nth = 1; !verb->attempt() || was_reached; nth++)
		EXPECT(nth < 1000);
	printf("# %d steps\n", nth - 1);
	expect_traffic(&rig);
	rig_destroy(&rig);
	expect_nothing_left();
}

static void fail_allocations(const void *verb)
{
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	if (fail_nth < 0)
		skip("the kernel cannot fail allocations");
	EXPECT_EQ(
		shell("cd /sys/kernel/debug/failslab && echo 0 >verbose && echo N >ignore-gfp-wait"),
		0);
	arm = arm_allocation;
	disarm = disarm_allocation;
	fail_in_turn(verb);
	EXPECT(nth > 1);
}

static void fail_commands(const void *verb)
{
	arm = arm_command;
	disarm = disarm_command;
	fail_in_turn(verb);
}

static const struct verb verbs[] = {
	{ "opening the device", open_device },
	{ "making a PD", alloc_pd },
	{ "making an MR", reg_mr },
	{ "making a CQ", create_cq },
	{ "making a QP", create_qp },
	{ "making an SRQ", create_srq, need_wide },
	{ "making an AH", create_ah, need_wide, ROCE },
	{ "making a window", alloc_mw, need_wide },
	{ "resizing a CQ", resize_cq, need_wide },
	{ "connecting", try_connect },
	{ "accepting", try_accept },
};

int main(int argc, char **argv)
{
	static struct test_case cases[2 * ARRAY_SIZE(verbs)];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct verb *verb = &verbs[i / 2];
		char *name;

		EXPECT(asprintf(&name, "%s, with failing %s", verb->name,
				i % 2 ? "commands" : "allocations") > 0);
		cases[i] = (struct test_case){ name,
					       i % 2 ? fail_commands :
						       fail_allocations,
					       verb, verb->mode };
	}
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
