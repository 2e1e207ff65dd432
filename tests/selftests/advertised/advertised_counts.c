// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases reach the advertised numbers of objects. All users of a device
 * share those limits.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "advertised.h"

#define LIMIT(name) offsetof(struct ibv_device_attr, name)

struct kind {
	/* This is the offset of the limit in struct ibv_device_attr. */
	size_t limit;
	/* "rdma resource" counts the objects under this name. */
	const char *tracked;
	size_t bytes; /* One object takes at most this much memory. */
	void *(*make)(void);
	int (*destroy)(void *object);
	/*
	 * This function checks that an object works. Without it, a new
	 * connection gets the numbers of the last two objects.
	 */
	void (*use)(void *object);
};

static void *make_pd(void)
{
	return ibv_alloc_pd(device_context());
}

static void *make_cq(void)
{
	return ibv_create_cq(device_context(), 1, NULL, NULL, 0);
}

static void *make_qp_of_a(void)
{
	return try_qp(a, IBV_QPT_RC, &(struct ibv_qp_cap){ 1, 1, 1, 1 });
}

static void *make_srq(void)
{
	return ibv_create_srq(b->pd,
			      &(struct ibv_srq_init_attr){ .attr = { 1, 1 } });
}

static void *make_mr(void)
{
	return ibv_reg_mr(b->pd, b->memory, PAGE, ALL_ACCESS);
}

static void *make_mw(void)
{
	return ibv_alloc_mw(b->pd, IBV_MW_TYPE_1);
}

static void *make_ah(void)
{
	static struct ibv_ah_attr attr;

	if (!attr.port_num)
		attr = path_to(a, 0).ah_attr;
	return ibv_create_ah(a->pd, &attr);
}

#define DESTROYER(type, verb)                   \
	static int destroy_##type(void *object) \
	{                                       \
		return verb(object);            \
	}

DESTROYER(pd, ibv_dealloc_pd)
DESTROYER(cq, ibv_destroy_cq)
DESTROYER(qp, ibv_destroy_qp)
DESTROYER(srq, ibv_destroy_srq)
DESTROYER(mr, ibv_dereg_mr)
DESTROYER(mw, ibv_dealloc_mw)
DESTROYER(ah, ibv_destroy_ah)

static void use_srq(void *srq)
{
	connect_to_srq(srq);
	post_shared_receive(srq, 0, 100);
	expect_send(&rig, 0, 100);
}

static void use_mw(void *mw)
{
	expect_read((uintptr_t)b->memory, bind_window(mw), 0, PAGE);
}

static void use_ah(void *ah)
{
	expect_datagram_through(ah);
}

const struct kind pds = { LIMIT(max_pd), "pd", PAGE / 4, make_pd, destroy_pd };
const struct kind cqs = { LIMIT(max_cq), "cq", 3 * PAGE, make_cq, destroy_cq };
const struct kind qps = { LIMIT(max_qp), "qp", 6 * PAGE, make_qp_of_a,
			  destroy_qp };
const struct kind srqs = { LIMIT(max_srq), "srq",	3 * PAGE,
			   make_srq,	   destroy_srq, use_srq };
const struct kind mrs = { LIMIT(max_mr), "mr", PAGE / 2, make_mr, destroy_mr };
/* Windows and MRs take their keys from one table. */
const struct kind mws = { LIMIT(max_mw), "mr",	     PAGE / 4,
			  make_mw,	 destroy_mw, use_mw };
const struct kind ahs = { LIMIT(max_ah), NULL,	     PAGE / 4,
			  make_ah,	 destroy_ah, use_ah };

static int in_use(const struct kind *kind)
{
	char command[128], word[32];
	int count = 0;
	FILE *summary;

	snprintf(command, sizeof(command), "rdma resource show %s",
		 device_name());
	summary = popen(command, "r");
	EXPECT(summary);
	while (fscanf(summary, "%31s", word) == 1)
		if (kind->tracked && !strcmp(word, kind->tracked))
			EXPECT_EQ(fscanf(summary, "%d", &count), 1);
	EXPECT_EQ(pclose(summary), 0);
	/* QP 1 has a number of its own. */
	return count - (kind == &qps && device_mode != IWARP);
}

void count(const void *data)
{
	const struct kind *kind = data;
	struct ibv_device_attr limits = device_limits();
	int limit = *(int *)((char *)&limits + kind->limit), left;
	void *previous = NULL, *last = NULL;
	struct sysinfo host;

	if (!has_time_for(limit))
		skip("so many need TERN_FULL=1");
	EXPECT(!sysinfo(&host));
	if (limit * kind->bytes > host.totalram * host.mem_unit / 2)
		skip("so many need more memory");
	connect_for_windows();
	if (!limit) {
		EXPECT_REFUSED(kind->make(), EOPNOTSUPP);
		return;
	}
	for (left = limit - in_use(kind); left; left--) {
		previous = last;
		last = kind->make();
		if (!last)
			fail("the last %d of %d were refused: %m", left, limit);
	}
	EXPECT(!kind->make());
	/* A number is free as soon as its object has been destroyed. */
	EXPECT_EQ(kind->destroy(last), 0);
	last = kind->make();
	EXPECT(last);
	if (kind->use)
		return kind->use(last);
	EXPECT(!kind->destroy(last) && !kind->destroy(previous));
	expect_service();
}
