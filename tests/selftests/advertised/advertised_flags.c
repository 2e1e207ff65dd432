// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test each advertised capability flag. A flag that has no test
 * here is a failure.
 */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>

#include "advertised.h"

#define FLAG(name, drive) { #name, name, drive }

struct flag {
	const char *name;
	uint64_t bit;
	void (*drive)(void);
};

static struct ibv_mr *bindable;
static struct ibv_srq *shared;
static uint64_t send_ops;

static void prepare(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	if (end == a && send_ops) {
		attr->comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		attr->send_ops_flags = send_ops;
	}
	if (end == b && shared) {
		EXPECT_EQ(ibv_dealloc_pd(b->pd), 0);
		b->pd = shared->pd;
		attr->pd = shared->pd;
		attr->srq = shared;
	}
}

static void connect_with(uint64_t ops, struct ibv_srq *srq)
{
	send_ops = ops;
	shared = srq;
	prepare_qp = prepare;
	rig_connect(&rig, PAGE);
	prepare_qp = NULL;
}

void connect_to_srq(struct ibv_srq *srq)
{
	connect_with(0, srq);
}

void post_shared_receive(struct ibv_srq *srq, size_t offset, size_t length)
{
	struct ibv_sge sge = sge_at(b, offset, length);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	EXPECT_EQ(ibv_post_srq_recv(srq, &wr, &bad), 0);
}

void connect_for_windows(void)
{
	rig_connect(&rig, PAGE);
	bindable = ibv_reg_mr(b->pd, b->memory, PAGE, IBV_ACCESS_MW_BIND);
	EXPECT(bindable);
}

uint32_t bind_window(struct ibv_mw *window)
{
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = { bindable, (uintptr_t)b->memory, PAGE,
			       IBV_ACCESS_REMOTE_READ },
	};
	struct ibv_send_wr wr = request(IBV_WR_BIND_MW, NULL, b, 0);

	if (window->type == IBV_MW_TYPE_1) {
		EXPECT_EQ(ibv_bind_mw(b->qp, window, &bind), 0);
	} else {
		window->rkey = ibv_inc_rkey(window->rkey);
		wr.bind_mw.mw = window;
		wr.bind_mw.rkey = window->rkey;
		wr.bind_mw.bind_info = bind.bind_info;
		post(b, &wr);
	}
	expect_completion(b, IBV_WC_SUCCESS);
	return window->rkey;
}

static struct ibv_mw *read_through_window(enum ibv_mw_type type)
{
	struct ibv_mw *window;

	connect_for_windows();
	window = ibv_alloc_mw(b->pd, type);
	EXPECT(window);
	expect_read((uintptr_t)b->memory, bind_window(window), 0, PAGE);
	return window;
}

static void window_1(void)
{
	read_through_window(IBV_MW_TYPE_1);
}

/* Type 2B differs from 2A in that the QP can go while the window is bound. */
static void window_2b(void)
{
	read_through_window(IBV_MW_TYPE_2);
	EXPECT_EQ(ibv_destroy_qp(b->qp), 0);
}

static void post_invalidation(struct end *end, enum ibv_wr_opcode opcode,
			      uint32_t key)
{
	struct ibv_send_wr wr = request(opcode, NULL, b, 0);

	wr.invalidate_rkey = key;
	post(end, &wr);
}

/*
 * Programs have no fast registration, so a window is the only thing that they
 * can create and invalidate. On a device without windows, this case shows that
 * the key reaches the peer, which then checks it.
 */
static void invalidation(void)
{
	struct ibv_mw *window;

	if (!device_limits().max_mw) {
		rig_connect(&rig, PAGE);
		post_receive(b, sge_at(b, 0, 0), 0);
		post_invalidation(a, IBV_WR_SEND_WITH_INV, b->mr->rkey);
		expect_completion(b, IBV_WC_REM_ACCESS_ERR);
		expect_memory(&rig);
		return;
	}
	window = read_through_window(IBV_MW_TYPE_2);
	post_invalidation(b, IBV_WR_LOCAL_INV, window->rkey);
	expect_completion(b, IBV_WC_SUCCESS);
	post_receive(b, sge_at(b, 0, 0), 0);
	post_invalidation(a, IBV_WR_SEND_WITH_INV, bind_window(window));
	EXPECT_EQ(expect_completion(b, IBV_WC_SUCCESS).invalidated_rkey,
		  window->rkey);
	expect_completion(a, IBV_WC_SUCCESS);
	post_read(0, (uintptr_t)b->memory, window->rkey, 1);
	expect_completion(a, IBV_WC_REM_ACCESS_ERR);
}

static void system_image(void)
{
	uint64_t guid = be64toh(device_limits().sys_image_guid);
	char text[20];

	snprintf(text, sizeof(text), "%04x:%04x:%04x:%04x",
		 (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
		 (uint16_t)(guid >> 16), (uint16_t)guid);
	EXPECT(guid &&
	       !strcmp(text, first_line(device_file("sys_image_guid"))));
}

/* The sender would wait for ever, unless the receiver refuses the message. */
static void rnr_nak(void)
{
	struct ibv_send_wr wr;
	struct ibv_qp_attr path;

	rig_connect(&rig, PAGE);
	a->qp = small_qp(a, IBV_QPT_RC);
	path = path_to(a, a->qp->qp_num);
	path.timeout = 0;
	path.rnr_retry = 0;
	connect_by_hand(a->qp, path);
	wr = request(IBV_WR_SEND, NULL, a, 0);
	post(a, &wr);
	expect_completion(a, is_wide() ? IBV_WC_RNR_RETRY_EXC_ERR :
					 IBV_WC_GENERAL_ERR);
}

static void srq_resize(void)
{
	struct ibv_srq_init_attr init = { .attr = { 1, 1 } };
	struct ibv_srq *srq =
		ibv_create_srq(ibv_alloc_pd(device_context()), &init);
	struct ibv_srq_attr attr = { device_limits().max_srq_wr + 1 };

	EXPECT(srq);
	connect_to_srq(srq);
	post_shared_receive(srq, 0, 100);
	EXPECT_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR), EINVAL);
	attr.max_wr--;
	EXPECT_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR), 0);
	post_shared_receive(srq, 100, 100);
	expect_send(&rig, 0, 100);
	expect_send(&rig, 100, 100);
}

static void xrc(void)
{
	struct ibv_xrcd_init_attr domain = {
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT
	};
	struct ibv_qp_init_attr_ex target = {
		.qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD
	};
	struct ibv_srq_init_attr_ex queue = {
		.attr = { 1, 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
	};
	struct ibv_send_wr wr;
	struct ibv_srq *srq;
	struct ibv_sge sge;

	rig_connect(&rig, PAGE);
	queue.xrcd = target.xrcd = ibv_open_xrcd(device_context(), &domain);
	EXPECT(queue.xrcd);
	queue.pd = b->pd;
	queue.cq = b->cq;
	srq = ibv_create_srq_ex(device_context(), &queue);
	a->qp = small_qp(a, IBV_QPT_XRC_SEND);
	b->qp = ibv_create_qp_ex(device_context(), &target);
	EXPECT(srq && b->qp);
	connect_by_hand(a->qp, path_to(a, b->qp->qp_num));
	connect_by_hand(b->qp, path_to(b, a->qp->qp_num));

	post_shared_receive(srq, 0, PAGE);
	sge = sge_at(a, 0, PAGE);
	wr = request(IBV_WR_SEND, &sge, b, 0);
	EXPECT_EQ(ibv_get_srq_num(srq, &wr.qp_type.xrc.remote_srqn), 0);
	post(a, &wr);
	expect_completion(b, IBV_WC_SUCCESS);
	memcpy(b->expected, a->memory, PAGE);
	expect_memory(&rig);
}

static struct ibv_qp_ex *start_batch(void)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(a->qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	return qp;
}

static void finish_batch(struct ibv_qp_ex *qp, enum ibv_wc_opcode opcode)
{
	EXPECT_EQ(ibv_wr_complete(qp), 0);
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).opcode, opcode);
	expect_memory(&rig);
}

/* When the flush completes, the write before it is visible. */
static void flush_global(void)
{
	struct ibv_qp_ex *qp;
	struct ibv_mr *mr;

	connect_with(IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_FLUSH, NULL);
	mr = ibv_reg_mr(b->pd, b->memory, PAGE,
			ALL_ACCESS | IBV_ACCESS_FLUSH_GLOBAL);
	EXPECT(mr);
	qp = start_batch();
	qp->wr_flags = 0;
	ibv_wr_rdma_write(qp, mr->rkey, (uintptr_t)b->memory);
	ibv_wr_set_sge(qp, a->mr->lkey, (uintptr_t)a->memory, PAGE);
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_flush(qp, mr->rkey, (uintptr_t)b->memory, PAGE, IBV_FLUSH_GLOBAL,
		     IBV_FLUSH_RANGE);
	memcpy(b->expected, a->memory, PAGE);
	finish_batch(qp, IBV_WC_FLUSH);
}

static void atomic_write(void)
{
	struct ibv_qp_ex *qp;

	connect_with(IBV_QP_EX_WITH_ATOMIC_WRITE, NULL);
	qp = start_batch();
	ibv_wr_atomic_write(qp, b->mr->rkey, (uintptr_t)b->memory, a->memory);
	memcpy(b->expected, a->memory, sizeof(uint64_t));
	finish_batch(qp, IBV_WC_ATOMIC_WRITE);
}

static void ip_gids(void)
{
	union ibv_gid own = { { [10] = 0xff, 0xff } }, gid;
	int index = 0;

	memcpy(own.raw + 12, &device_address.sin_addr, 4);
	do
		EXPECT(!ibv_query_gid(device_context(), 1, index++, &gid));
	while (memcmp(&gid, &own, sizeof(gid)));
}

static void grh_required(void)
{
	struct ibv_qp_attr path;
	struct ibv_qp *qp;

	rig_connect(&rig, PAGE);
	qp = small_qp(a, IBV_QPT_RC);
	path = path_to(a, qp->qp_num);
	EXPECT_EQ(move_qp(qp, path, IBV_QPS_INIT, TO_INIT), 0);
	path.ah_attr.is_global = false;
	EXPECT_EQ(move_qp(qp, path, IBV_QPS_RTR, TO_RTR), EINVAL);
	path.ah_attr.is_global = true;
	EXPECT_EQ(move_qp(qp, path, IBV_QPS_RTR, TO_RTR), 0);
}

static void drive_flags(uint64_t advertised, const struct flag *flags)
{
	for (; flags->name; flags++) {
		if (!(advertised & flags->bit))
			continue;
		printf("# %s\n", flags->name);
		flags->drive();
		advertised &= ~flags->bit;
	}
	if (advertised)
		fail("nothing drives the flags %#llx",
		     (unsigned long long)advertised);
}

void device_flags(const void *data)
{
	static const struct flag flags[] = {
		FLAG(IBV_DEVICE_SYS_IMAGE_GUID, system_image),
		FLAG(IBV_DEVICE_MEM_MGT_EXTENSIONS, invalidation),
		FLAG(IBV_DEVICE_RC_RNR_NAK_GEN, rnr_nak),
		FLAG(IBV_DEVICE_SRQ_RESIZE, srq_resize),
		FLAG(IBV_DEVICE_MEM_WINDOW, window_1),
		FLAG(IBV_DEVICE_MEM_WINDOW_TYPE_2B, window_2b),
		FLAG(IBV_DEVICE_XRC, xrc),
		FLAG(IB_UVERBS_DEVICE_FLUSH_GLOBAL, flush_global),
		FLAG(IB_UVERBS_DEVICE_ATOMIC_WRITE, atomic_write),
		{}
	};

	drive_flags(advertised_device().device_cap_flags_ex, flags);
}

void port_flags(const void *data)
{
	static const struct flag capabilities[] = { FLAG(IBV_PORT_CM_SUP,
							 expect_service),
						    FLAG(IBV_PORT_IP_BASED_GIDS,
							 ip_gids),
						    {} },
				 demands[] = { FLAG(IB_UVERBS_QPF_GRH_REQUIRED,
						    grh_required),
					       {} };

	drive_flags(advertised_port().port_cap_flags, capabilities);
	drive_flags(advertised_port().flags, demands);
}
