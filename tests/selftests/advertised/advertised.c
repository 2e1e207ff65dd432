// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Whatever the device and its port advertise must work, with checked data, and
 * one more than the limit must be refused. No case knows which adapter it has.
 * Each case reads the advertised value and tests that value.
 */
#include <string.h>
#include <unistd.h>

#include <rdma/ib_user_verbs.h>

#include "advertised.h"

#define FORGET(field) memset(&(field), 0, sizeof(field))

struct rig rig;

struct ibv_device_attr_ex advertised_device(void)
{
	struct ibv_device_attr_ex attr;

	EXPECT_EQ(ibv_query_device_ex(device_context(), NULL, &attr), 0);
	return attr;
}

struct ibv_port_attr advertised_port(void)
{
	struct ibv_port_attr attr;

	EXPECT_EQ(ibv_query_port(device_context(), 1, &attr), 0);
	return attr;
}

bool has_time_for(size_t count)
{
	return count <= QUICK_COUNT || setting("TERN_FULL", 0);
}

struct ibv_qp *try_qp(const struct end *end, enum ibv_qp_type type,
		      struct ibv_qp_cap *cap)
{
	struct ibv_qp_init_attr attr = { .send_cq = end->cq,
					 .recv_cq = end->cq,
					 .cap = *cap,
					 .qp_type = type };
	struct ibv_qp *qp = ibv_create_qp(end->pd, &attr);

	*cap = attr.cap;
	return qp;
}

struct ibv_qp *small_qp(const struct end *end, enum ibv_qp_type type)
{
	struct ibv_qp *qp =
		try_qp(end, type, &(struct ibv_qp_cap){ 2, 2, 1, 1 });

	EXPECT(qp);
	return qp;
}

void post_read(size_t offset, uint64_t addr, uint32_t key, size_t length)
{
	struct ibv_sge sge = sge_at(a, offset, length);
	struct ibv_send_wr wr = request(IBV_WR_RDMA_READ, &sge, b, 0);

	wr.wr.rdma.remote_addr = addr;
	wr.wr.rdma.rkey = key;
	post(a, &wr);
}

void expect_read(uint64_t addr, uint32_t key, size_t source, size_t length)
{
	memset(a->memory, 0, length);
	post_read(0, addr, key, length);
	expect_completion(a, IBV_WC_SUCCESS);
	memcpy(a->expected, b->memory + source, length);
	expect_memory(&rig);
}

/* libibverbs sends the older query inside an ioctl. Old versions write it. */
static struct ib_uverbs_query_device_resp written_query(void)
{
	struct ib_uverbs_query_device_resp resp;
	struct {
		struct ib_uverbs_cmd_hdr header;
		uint64_t response;
	} command = { { IB_USER_VERBS_CMD_QUERY_DEVICE, sizeof(command) / 4,
			sizeof(resp) / 4 },
		      (uintptr_t)&resp };

	memset(&resp, 0xff, sizeof(resp));
	EXPECT_EQ(write(device_context()->cmd_fd, &command, sizeof(command)),
		  sizeof(command));
	return resp;
}

static void queries_agree(const void *data)
{
	struct ib_uverbs_query_device_resp written = written_query();
	struct ibv_device_attr_ex extended;
	struct ibv_device_attr plain;

	EXPECT_EQ(ibv_query_device(device_context(), &plain), 0);
	EXPECT_EQ(ibv_query_device_ex(device_context(), NULL, &extended), 0);
	EXPECT(!memcmp(&plain, &extended.orig_attr, sizeof(plain)));
	EXPECT_EQ((uint32_t)extended.device_cap_flags_ex,
		  plain.device_cap_flags);
	EXPECT_EQ(written.max_sge_rd, plain.max_sge_rd);
	EXPECT_EQ(written.device_cap_flags, plain.device_cap_flags);
	EXPECT(plain.node_guid ==
	       ibv_get_device_guid(device_context()->device));
	EXPECT_EQ(extended.phys_port_cnt_ex, plain.phys_port_cnt);
	for (int port = 1; port <= plain.phys_port_cnt + 1; port++)
		EXPECT_EQ(!ibv_query_port(device_context(), port,
					  &(struct ibv_port_attr){}),
			  port <= plain.phys_port_cnt);
}

static void expect_zeroes(const void *object, size_t size, const char *type)
{
	for (size_t i = 0; i < size; i++)
		if (((const char *)object)[i])
			fail("no case drives the field at byte %zu of %s", i,
			     type);
}

/* A field belongs here if it only describes the device, or a case drives it. */
static void no_other_device_limits(const void *data)
{
	struct ibv_device_attr_ex ex;
	struct ibv_device_attr *attr = &ex.orig_attr;

	EXPECT_EQ(ibv_query_device_ex(device_context(), NULL, &ex), 0);
	FORGET(attr->fw_ver);
	attr->node_guid = attr->sys_image_guid = 0;
	attr->vendor_id = attr->vendor_part_id = attr->hw_ver = 0;
	ex.phys_port_cnt_ex = attr->phys_port_cnt = attr->max_pkeys = 0;
	ex.device_cap_flags_ex = attr->device_cap_flags = attr->atomic_cap = 0;
	attr->max_mr_size = attr->page_size_cap = 0;
	attr->max_qp_wr = attr->max_sge = attr->max_sge_rd = attr->max_cqe = 0;
	attr->max_srq_wr = attr->max_srq_sge = 0;
	attr->max_qp_rd_atom = attr->max_qp_init_rd_atom =
		attr->max_res_rd_atom = 0;
	attr->max_pd = attr->max_cq = attr->max_qp = attr->max_srq = 0;
	attr->max_mr = attr->max_mw = attr->max_ah = 0;
	attr->max_mcast_grp = attr->max_mcast_qp_attach =
		attr->max_total_mcast_qp_attach = 0;
	ex.completion_timestamp_mask = ex.hca_core_clock = 0;
	FORGET(ex.cq_mod_caps);
	expect_zeroes(&ex, sizeof(ex), "ibv_device_attr_ex");
}

static void no_other_port_limits(const void *data)
{
	struct ibv_port_attr attr;

	EXPECT_EQ(ibv_query_port(device_context(), 1, &attr), 0);
	attr.state = attr.phys_state = attr.link_layer = 0;
	attr.active_speed_ex = attr.active_speed = attr.active_width = 0;
	attr.max_mtu = attr.active_mtu = attr.max_msg_sz = 0;
	attr.gid_tbl_len = attr.pkey_tbl_len = 0;
	attr.port_cap_flags = attr.flags = 0;
	expect_zeroes(&attr, sizeof(attr), "ibv_port_attr");
}

static const struct ibv_qp_cap least = { 1, 1, 1, 1 }, odd = { 5, 3, 3, 1, 70 };

static const struct test_case cases[] = {
	{ "all forms of the query agree", queries_agree },
	{ "the device advertises nothing that is not driven here",
	  no_other_device_limits },
	{ "nor does its port", no_other_port_limits },
	{ "each capability flag of the device", device_flags },
	{ "each capability flag of the port", port_flags },
	{ "the caps granted to the smallest QP", granted_caps, &least },
	{ "the caps granted to a QP of odd sizes", granted_caps, &odd },
	{ "max_qp_wr, max_sge and max_sge_rd", largest_qp },
	{ "max_srq_wr and max_srq_sge", largest_srq },
	{ "max_cqe", largest_cq },
	{ "max_cqe completions wait in one CQ", full_cq },
	{ "num_comp_vectors", vectors },
	{ "max_qp_rd_atom and max_qp_init_rd_atom", read_depths },
	{ "hca_core_clock and completion_timestamp_mask", timestamps },
	{ "cq_mod_caps", moderation },
	{ "atomic_cap", atomics },
	{ "page_size_cap", page_sizes },
	{ "max_mr_size", largest_mr },
	{ "max_msg_sz", largest_message },
	{ "max_pkeys and pkey_tbl_len", pkeys },
	{ "gid_tbl_len", gids },
	{ "active_mtu and max_mtu", mtu },
	{ "max_mcast_grp and max_mcast_qp_attach", groups },
	{ "max_total_mcast_qp_attach", all_attachments },
	{ "max_pd", count, &pds },
	{ "max_cq", count, &cqs },
	{ "max_qp", count, &qps },
	{ "max_srq", count, &srqs },
	{ "max_mr", count, &mrs },
	{ "max_mw", count, &mws },
	{ "max_ah", count, &ahs },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
