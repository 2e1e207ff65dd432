// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Each cell of the table in verbs.md that describes this device is true. */
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define LIMIT(name) { #name, limits.name }
#define MOST_INLINE 4096

struct fact {
	const char *name;
	unsigned long long value;
};

static char table_path[4096];
static struct ibv_pd *pd;
static struct ibv_cq *cq;

static bool makes_qp(enum ibv_qp_type type, unsigned int inline_bytes)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = cq,
		.recv_cq = type == IBV_QPT_XRC_SEND ? NULL : cq,
		.cap = { 1, 1, 1, 1, inline_bytes },
		.qp_type = type,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
	};
	struct ibv_qp *qp = ibv_create_qp_ex(pd->context, &attr);

	return qp && !ibv_destroy_qp(qp);
}

static unsigned int most_inline(void)
{
	unsigned int bytes = 0;

	for (unsigned int step = MOST_INLINE; step; step /= 2)
		if (makes_qp(IBV_QPT_RC, bytes + step))
			bytes += step;
	return bytes;
}

static struct ibv_mr *register_page(int access)
{
	static char page[PAGE];

	return ibv_reg_mr(pd, page, sizeof(page), access);
}

/*
 * Read a row's name, and its value for this device. Returns false if the line
 * is no row of the table.
 */
static bool read_row(char *line, const char **name, unsigned long long *value)
{
	int column = (device_mode != ROCE) + 2 * !is_wide();
	char *cell;

	if (strncmp(line, "| `", 3) != 0)
		return false;
	*name = strtok(line, "|` ");
	for (int i = is_minimal() ? 4 : column; i >= 0; i--)
		cell = strtok(NULL, "| ");
	EXPECT(cell);
	for (*value = !strcmp(cell, "yes"); *cell; cell++)
		if (*cell >= '0' && *cell <= '9')
			*value = *value * 10 + *cell - '0';
	return true;
}

static void compare(const struct fact *facts, size_t count)
{
	FILE *table = fopen(table_path, "r");
	unsigned long long value;
	size_t rows = 0, wrong = 0;
	const char *name;
	char line[512];

	EXPECT(table);
	while (fgets(line, sizeof(line), table)) {
		if (!read_row(line, &name, &value))
			continue;
		EXPECT(rows < count && !strcmp(name, facts[rows].name));
		if (facts[rows].value != value && ++wrong)
			printf("# %s is %llu, not %llu\n", name,
			       facts[rows].value, value);
		rows++;
	}
	EXPECT_EQ(rows, count);
	EXPECT_EQ(wrong, 0);
}

static void compare_with(struct ibv_context *context,
			 struct ibv_device_attr limits)
{
	struct ibv_srq_init_attr srq = { .attr = { 1, 1 } };
	struct ibv_modify_cq_attr moderation = { IBV_CQ_ATTR_MODERATE,
						 { 2, 2 } };
	struct ibv_xrcd_init_attr xrcd = {
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT
	};
	struct ibv_ah_attr address = { .grh = { .dgid.raw = { 0xff, 0x0e },
						.hop_limit = 1 },
				       .is_global = 1,
				       .port_num = 1 };
	const struct fact facts[] = {
		{ "IBV_QPT_RC", makes_qp(IBV_QPT_RC, 0) },
		{ "IBV_QPT_UC", makes_qp(IBV_QPT_UC, 0) },
		{ "IBV_QPT_UD", makes_qp(IBV_QPT_UD, 0) },
		{ "IBV_QPT_XRC_SEND", makes_qp(IBV_QPT_XRC_SEND, 0) },
		{ "IBV_QPT_RAW_PACKET", makes_qp(IBV_QPT_RAW_PACKET, 0) },
		{ "ibv_create_ah", !!ibv_create_ah(pd, &address) },
		{ "ibv_open_xrcd", !!ibv_open_xrcd(context, &xrcd) },
		{ "ibv_create_srq", !!ibv_create_srq(pd, &srq) },
		{ "ibv_alloc_mw", !!ibv_alloc_mw(pd, IBV_MW_TYPE_2) },
		{ "ibv_rereg_mr",
		  !ibv_rereg_mr(register_page(0), IBV_REREG_MR_CHANGE_ACCESS,
				NULL, NULL, 0, IBV_ACCESS_REMOTE_READ) },
		{ "ibv_resize_cq", !ibv_resize_cq(cq, 4 * DEPTH) },
		{ "ibv_modify_cq", !ibv_modify_cq(cq, &moderation) },
		{ "ibv_alloc_dm",
		  !!ibv_alloc_dm(context, &(struct ibv_alloc_dm_attr){ 8 }) },
		{ "IBV_ACCESS_ON_DEMAND",
		  !!register_page(IBV_ACCESS_ON_DEMAND) },
		{ "atomic_cap", limits.atomic_cap != IBV_ATOMIC_NONE },
		LIMIT(max_qp),
		LIMIT(max_qp_wr),
		LIMIT(max_sge),
		LIMIT(max_sge_rd),
		{ "max_inline_data", most_inline() },
		LIMIT(max_qp_rd_atom),
		LIMIT(max_cq),
		LIMIT(max_cqe),
		LIMIT(max_pd),
		LIMIT(max_mr),
		LIMIT(max_mr_size),
		LIMIT(max_mw),
		LIMIT(max_ah),
		LIMIT(max_srq),
		LIMIT(max_srq_wr),
		LIMIT(max_mcast_grp),
	};

	compare(facts, ARRAY_SIZE(facts));
}

static void table_is_true(const void *data)
{
	struct ibv_context *context = device_context();

	if (!getenv("LAB_GUEST"))
		skip("the table describes the lab's adapters");
	need_own_provider();
	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, DEPTH, NULL, NULL, 0);
	EXPECT(pd && cq);
	compare_with(context, device_limits());
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "the table of verbs and limits is true", table_is_true },
	};

	snprintf(table_path, sizeof(table_path), "%s/verbs.md",
		 dirname(strdupa(argv[0])));
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
