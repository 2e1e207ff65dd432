// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test the extended adapter's windows, re-registration, flushes and
 * keys.
 */
#include <rdma/ib_user_verbs.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define SIZE (4 * PAGE)
#define START 128
#define LENGTH 1000

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;
static struct ibv_mr *region;

static void with_new_operations(struct end *end,
				struct ibv_qp_init_attr_ex *attr)
{
	attr->comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	attr->send_ops_flags = IBV_QP_EX_WITH_FLUSH |
			       IBV_QP_EX_WITH_ATOMIC_WRITE;
}

/* @region covers the memory of b once more. */
static void set_up(int access)
{
	need_wide();
	prepare_qp = with_new_operations;
	rig_connect(&rig, SIZE);
	region = ibv_reg_mr(b->pd, b->memory, SIZE, access);
	EXPECT(region);
}

/* Write @length bytes to @addr, which stands for @offset in the memory of b. */
static void write_through(uint32_t key, uint64_t addr, size_t offset,
			  size_t length, enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(a, rand() % PAGE, length);
	struct ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &sge, b, 0);

	wr.wr.rdma.remote_addr = addr;
	wr.wr.rdma.rkey = key;
	post(a, &wr);
	expect_completion(a, status);
	if (!status)
		memcpy(b->expected + offset, (void *)sge.addr, length);
	expect_memory(&rig);
}

static void write_window(uint32_t key, size_t length, enum ibv_wc_status status)
{
	write_through(key, (uintptr_t)b->memory + START, START, length, status);
}

static struct ibv_mw *new_window(enum ibv_mw_type type, int access)
{
	struct ibv_mw *window;

	set_up(access);
	window = ibv_alloc_mw(b->pd, type);
	EXPECT(window);
	return window;
}

/* Returns the window's new key. */
static uint32_t bind_window(struct ibv_mw *window, size_t length, int access,
			    enum ibv_wc_status status)
{
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = { region, (uintptr_t)b->memory + START, length,
			       access },
	};
	struct ibv_send_wr wr = request(IBV_WR_BIND_MW, NULL, b, 0);
	struct ibv_wc wc;

	wr.bind_mw.mw = window;
	wr.bind_mw.rkey = ibv_inc_rkey(window->rkey);
	wr.bind_mw.bind_info = bind.bind_info;
	if (window->type == IBV_MW_TYPE_1)
		EXPECT_EQ(ibv_bind_mw(b->qp, window, &bind), 0);
	else
		post(b, &wr);
	wc = expect_completion(b, status);
	EXPECT(status || wc.opcode == IBV_WC_BIND_MW);
	return window->type == IBV_MW_TYPE_1 ? window->rkey : wr.bind_mw.rkey;
}

#define BINDABLE (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND)

static uint32_t open_window(struct ibv_mw *window)
{
	uint32_t key = bind_window(window, LENGTH, IBV_ACCESS_REMOTE_WRITE,
				   IBV_WC_SUCCESS);

	write_window(key, LENGTH, IBV_WC_SUCCESS);
	return key;
}

static const enum ibv_mw_type type_1 = IBV_MW_TYPE_1, type_2 = IBV_MW_TYPE_2;

static void window_bounds(const void *data)
{
	uint32_t key = open_window(
		new_window(*(const enum ibv_mw_type *)data, BINDABLE));

	write_window(key, LENGTH + 1, IBV_WC_REM_ACCESS_ERR);
}

static void window_rights(const void *data)
{
	struct ibv_mw *window =
		new_window(IBV_MW_TYPE_2, BINDABLE | ALL_ACCESS);

	write_window(bind_window(window, LENGTH, IBV_ACCESS_REMOTE_READ,
				 IBV_WC_SUCCESS),
		     1, IBV_WC_REM_ACCESS_ERR);
}

static void rebinding(const void *data)
{
	struct ibv_mw *window = new_window(IBV_MW_TYPE_1, BINDABLE);
	uint32_t old = open_window(window);

	EXPECT(open_window(window) != old);
	write_window(old, 1, IBV_WC_REM_ACCESS_ERR);
}

static void bound_region_stays(const void *data)
{
	struct ibv_mw *window = new_window(IBV_MW_TYPE_1, BINDABLE);

	open_window(window);
	EXPECT_EQ(ibv_dereg_mr(region), EBUSY);
	EXPECT(ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
			    0));
	write_window(window->rkey, 1, IBV_WC_SUCCESS);
	bind_window(window, 0, 0, IBV_WC_SUCCESS);
	EXPECT_EQ(ibv_dereg_mr(region), 0);
	write_window(window->rkey, 1, IBV_WC_REM_ACCESS_ERR);
}

static void invalidation(const void *remotely)
{
	struct ibv_mw *window = new_window(IBV_MW_TYPE_2, BINDABLE);
	uint32_t key = open_window(window);
	struct ibv_send_wr wr = request(
		remotely ? IBV_WR_SEND_WITH_INV : IBV_WR_LOCAL_INV, NULL, b, 0);
	struct ibv_wc wc;

	wr.invalidate_rkey = key;
	post_receive(b, sge_at(b, 0, 0), 0);
	post(remotely ? a : b, &wr);
	wc = expect_completion(b, IBV_WC_SUCCESS);
	if (remotely) {
		EXPECT(wc.wc_flags & IBV_WC_WITH_INV &&
		       wc.invalidated_rkey == key);
		expect_completion(a, IBV_WC_SUCCESS);
	}
	write_window(key, 1, IBV_WC_REM_ACCESS_ERR);
}

static void zero_based(const void *data)
{
	struct ibv_mw *window = new_window(IBV_MW_TYPE_2, BINDABLE);
	uint32_t key = bind_window(
		window, LENGTH, IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_ZERO_BASED,
		IBV_WC_SUCCESS);

	write_through(key, 7, START + 7, LENGTH - 7, IBV_WC_SUCCESS);
}

static void other_qp(const void *data)
{
	uint32_t key = open_window(new_window(IBV_MW_TYPE_2, BINDABLE));

	for (int i = 0; i < 2; i++) {
		struct end *end = i ? a : b;
		struct ibv_qp_init_attr attr = { .send_cq = end->cq,
						 .recv_cq = end->cq,
						 .cap = { 1, 1, 1, 1 },
						 .qp_type = IBV_QPT_RC };

		end->qp = ibv_create_qp(end->pd, &attr);
		EXPECT(end->qp);
	}
	connect_by_hand(a->qp, path_to(a, b->qp->qp_num));
	connect_by_hand(b->qp, path_to(b, a->qp->qp_num));
	write_window(key, 1, IBV_WC_REM_ACCESS_ERR);
}

struct bad_bind {
	int access;
	size_t length;
};

static const struct bad_bind unbindable = { ALL_ACCESS, 1 };
static const struct bad_bind read_only = { IBV_ACCESS_MW_BIND, 1 };
static const struct bad_bind too_long = { BINDABLE, SIZE };

static void bad_bind(const void *data)
{
	const struct bad_bind *bad = data;

	bind_window(new_window(IBV_MW_TYPE_2, bad->access), bad->length,
		    IBV_ACCESS_REMOTE_WRITE, IBV_WC_MW_BIND_ERR);
}

static void reregistration(const void *data)
{
	struct ibv_pd *other;

	set_up(0);
	EXPECT(!ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
			     ALL_ACCESS));
	write_window(region->rkey, LENGTH, IBV_WC_SUCCESS);
	EXPECT(!ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_TRANSLATION, NULL,
			     b->memory + START, LENGTH, 0));
	write_window(region->rkey, LENGTH, IBV_WC_SUCCESS);
	/* A re-registration that fails leaves the MR as it was. */
	EXPECT(ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_TRANSLATION, NULL,
			    (void *)PAGE, 1, 0));
	write_window(region->rkey, LENGTH, IBV_WC_SUCCESS);
	other = ibv_alloc_pd(device_context());
	EXPECT(!ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_PD, other, NULL, 0,
			     0));
	write_window(region->rkey, 1, IBV_WC_REM_ACCESS_ERR);
}

static struct ibv_qp_ex *start_request(void)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(a->qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	return qp;
}

static struct ibv_wc flush(size_t length, int level, enum ibv_wc_status status)
{
	struct ibv_qp_ex *qp = start_request();

	ibv_wr_flush(qp, region->rkey, (uintptr_t)b->memory, length,
		     IBV_FLUSH_GLOBAL, level);
	EXPECT_EQ(ibv_wr_complete(qp), 0);
	return expect_completion(a, status);
}

static void flushes(const void *data)
{
	struct ibv_device_attr_ex limits;

	need_wide();
	EXPECT(!ibv_query_device_ex(device_context(), NULL, &limits));
	if (!(limits.device_cap_flags_ex & IB_UVERBS_DEVICE_FLUSH_GLOBAL))
		skip("this kernel has no flush");
	set_up(ALL_ACCESS | IBV_ACCESS_FLUSH_GLOBAL);
	EXPECT_EQ(flush(SIZE, IBV_FLUSH_RANGE, IBV_WC_SUCCESS).opcode,
		  IBV_WC_FLUSH);
	flush(2 * SIZE, IBV_FLUSH_MR, IBV_WC_SUCCESS);
	expect_traffic(&rig);
	flush(SIZE + 1, IBV_FLUSH_RANGE, IBV_WC_REM_ACCESS_ERR);
}

static void flush_without_right(const void *data)
{
	set_up(ALL_ACCESS);
	flush(1, IBV_FLUSH_MR, IBV_WC_REM_ACCESS_ERR);
}

static void atomic_write(const void *data)
{
	set_up(ALL_ACCESS);
	for (size_t offset = 8; offset < 16; offset += 4) {
		struct ibv_qp_ex *qp = start_request();

		ibv_wr_atomic_write(qp, region->rkey,
				    (uintptr_t)b->memory + offset, "abcdefgh");
		EXPECT_EQ(ibv_wr_complete(qp), 0);
	}
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).opcode,
		  IBV_WC_ATOMIC_WRITE);
	expect_completion(a, IBV_WC_REM_INV_REQ_ERR);
	memcpy(b->expected + 8, "abcdefgh", 8);
	expect_memory(&rig);
}

/* With 26 random bits, chance fails this less than once in a billion runs. */
static void unpredictable_keys(const void *data)
{
	uint32_t previous = 0, step = 0, varying = 0;
	int repeated_steps = 0;

	set_up(0);
	for (int i = 0; i < 48; i++) {
		struct ibv_mr *mr = ibv_reg_mr(b->pd, b->memory, 1, 0);

		EXPECT(mr);
		repeated_steps += mr->rkey - previous == step;
		varying |= i ? mr->rkey ^ previous : 0;
		step = mr->rkey - previous;
		previous = mr->rkey;
	}
	EXPECT(repeated_steps < 2 && __builtin_popcount(varying) >= 24);
}

static const struct test_case cases[] = {
	{ "a window of type 1 has bounds", window_bounds, &type_1 },
	{ "a window of type 2 has bounds", window_bounds, &type_2 },
	{ "a window has its own rights", window_rights },
	{ "binding again ends the old key", rebinding },
	{ "an MR stays while a window is bound", bound_region_stays },
	{ "a window is invalidated locally", invalidation },
	{ "a window is invalidated by a send", invalidation, "remotely" },
	{ "a window can start at 0", zero_based },
	{ "a window of type 2 serves one QP", other_qp, .mode = ROCE },
	{ "no bind without the right", bad_bind, &unbindable },
	{ "no writable window on read-only memory", bad_bind, &read_only },
	{ "no window past the MR", bad_bind, &too_long },
	{ "an MR changes its rights, memory and PD", reregistration },
	{ "flushes of a range and of an MR", flushes },
	{ "no flush without the right", flush_without_right },
	{ "atomic writes, which must be aligned", atomic_write },
	{ "keys are unpredictable", unpredictable_keys },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
