// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* What is particular to the QPs and the access rights of compat mode. */
#include <string.h>

#include "rig.h"

#define LENGTH 100

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static void make_unconnected_qps(void)
{
	rig_connect(&rig, PAGE);
	a->qp = unused_qp(a);
	b->qp = unused_qp(b);
}

static void connect_to(struct end *end, const struct end *peer)
{
	connect_by_hand(end->qp, path_to(end, peer->qp->qp_num));
}

static void either_end_first(const void *first)
{
	struct end *early = (struct end *)first, *late = early == a ? b : a;
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	make_unconnected_qps();
	connect_to(early, late);
	sge = sge_at(early, 0, LENGTH);
	wr = request(IBV_WR_RDMA_WRITE, &sge, late, 0);
	post(early, &wr);
	expect_no_completion(early);
	connect_to(late, early);
	expect_completion(early, IBV_WC_SUCCESS);
	memcpy(late->expected, early->memory, LENGTH);
	expect_traffic(&rig);
}

static void ends_that_disagree(const void *data)
{
	struct ibv_qp_attr path;

	make_unconnected_qps();
	path = path_to(a, b->qp->qp_num);
	path.sq_psn = 1;
	path.path_mtu = IBV_MTU_256;
	connect_by_hand(a->qp, path);
	connect_to(b, a);
	expect_traffic(&rig);
}

static void states_are_kept(const void *data)
{
	struct ibv_qp_attr path;

	make_unconnected_qps();
	path = path_to(a, b->qp->qp_num);
	expect_state(a, IBV_QPS_RESET);
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_RTR, TO_RTR), 0);
	expect_state(a, IBV_QPS_RTR);
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_RTS, TO_RTS), 0);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_SQD), EOPNOTSUPP);
	expect_state(a, IBV_QPS_RTS);
}

static void reset(const void *from_error)
{
	make_unconnected_qps();
	connect_to(a, b);
	connect_to(b, a);
	expect_traffic(&rig);
	if (from_error)
		EXPECT_EQ(set_state(a->qp, IBV_QPS_ERR), 0);
	if (is_wide()) {
		EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), 0);
		EXPECT_EQ(set_state(b->qp, IBV_QPS_RESET), 0);
		connect_to(a, b);
		connect_to(b, a);
	} else {
		EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), EOPNOTSUPP);
		expect_state(a, from_error ? IBV_QPS_ERR : IBV_QPS_RTS);
	}
	if (is_wide() || !from_error)
		expect_traffic(&rig);
}

/* GID 0 is the netdev's link-local address. */
static void ipv6(const void *data)
{
	struct ibv_qp_attr path;

	make_unconnected_qps();
	path = path_to(a, b->qp->qp_num);
	path.ah_attr.grh.sgid_index = 0;
	EXPECT(!ibv_query_gid(device_context(), 1, 0, &path.ah_attr.grh.dgid));
	if (path.ah_attr.grh.dgid.raw[0] != 0xfe)
		skip("the netdev has no link-local address");
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_RTR, TO_RTR), EAFNOSUPPORT);
	expect_state(a, IBV_QPS_INIT);
	connect_to(a, b);
	connect_to(b, a);
	expect_traffic(&rig);
}

static void use_rights(struct end *end, int access)
{
	end->mr = ibv_reg_mr(end->pd, end->memory, end->size, access);
	EXPECT(end->mr);
}

static void transfer(enum ibv_wr_opcode opcode, enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(a, 0, LENGTH);
	struct ibv_send_wr wr = request(opcode, &sge, b, 0);

	post(a, &wr);
	expect_completion(a, status);
	expect_memory(&rig);
}

static void writable_memory(const void *data)
{
	rig_connect(&rig, PAGE);
	use_rights(b, IBV_ACCESS_LOCAL_WRITE);
	memcpy(b->expected, a->memory, LENGTH);
	transfer(IBV_WR_RDMA_WRITE, IBV_WC_SUCCESS);
	transfer(IBV_WR_RDMA_READ, IBV_WC_REM_ACCESS_ERR);
}

static void read_only_memory(const void *data)
{
	rig_connect(&rig, PAGE);
	use_rights(a, IBV_ACCESS_LOCAL_WRITE);
	use_rights(b, IBV_ACCESS_REMOTE_READ);
	memcpy(a->expected, b->memory, LENGTH);
	transfer(IBV_WR_RDMA_READ, IBV_WC_SUCCESS);
	a->memory[0] = ++a->expected[0];
	transfer(IBV_WR_RDMA_WRITE, IBV_WC_REM_ACCESS_ERR);
}

static const struct test_case cases[] = {
	{ "the older QP connects first", either_end_first, &rig.a, COMPAT },
	{ "the newer QP connects first", either_end_first, &rig.b, COMPAT },
	{ "PSNs and MTUs need not agree", ends_that_disagree, NULL, COMPAT },
	{ "a query tells the state, and SQD is refused", states_are_kept, NULL,
	  COMPAT },
	{ "a reset works or is refused", reset, NULL, COMPAT },
	{ "a reset after an error works or is refused", reset, "error",
	  COMPAT },
	{ "IPv6 is refused, and the QP stays usable", ipv6, NULL, COMPAT },
	{ "writable memory gains remote write alone", writable_memory, NULL,
	  COMPAT },
	{ "read-only memory gains nothing", read_only_memory, NULL, COMPAT },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
