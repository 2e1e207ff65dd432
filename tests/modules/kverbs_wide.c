// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The kernel verbs that need the extended adapter. */
#include <linux/delay.h>
#include <rdma/ib_addr.h>

#include "kverbs_steps.h"

#define QKEY 0x1234
#define GRH 40

static unsigned long events;

static void note_event(struct ib_event *event, void *context)
{
	set_bit(event->event, &events);
}

static bool event_comes(enum ib_event_type type)
{
	unsigned long deadline = jiffies + PATIENCE;

	while (!test_bit(type, &events) && time_before(jiffies, deadline))
		msleep(20);
	return test_and_clear_bit(type, &events);
}

static int move_qp(struct ib_qp *qp, struct ib_qp_attr attr,
		   enum ib_qp_state state, int mask)
{
	attr.qp_state = state;
	return ib_modify_qp(qp, &attr, mask | IB_QP_STATE);
}

static void start_qp(struct ib_qp *qp, u32 peer)
{
	struct ib_qp_attr attr = {
		.ah_attr = own_address(),
		.port_num = 1,
		.qkey = QKEY,
		.qp_access_flags = REMOTE_ACCESS,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer,
		.max_rd_atomic = 1,
		.max_dest_rd_atomic = 1,
		.timeout = 17,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
	int init = IB_QP_QKEY, rtr = 0, rts = 0;

	if (qp->qp_type != IB_QPT_UD) {
		init = IB_QP_ACCESS_FLAGS;
		rtr = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN;
	}
	if (qp->qp_type == IB_QPT_RC) {
		rtr |= IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER;
		rts = IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
		      IB_QP_MAX_QP_RD_ATOMIC;
	}
	EXPECT(!move_qp(qp, attr, IB_QPS_INIT,
			init | IB_QP_PKEY_INDEX | IB_QP_PORT));
	EXPECT(!move_qp(qp, attr, IB_QPS_RTR, rtr));
	EXPECT(!move_qp(qp, attr, IB_QPS_RTS, rts | IB_QP_SQ_PSN));
}

/* Run @steps with new QPs in the place of rdma_cm's. That of b may use @srq. */
static void with_qps(enum ib_qp_type type, struct ib_srq *srq,
		     void (*steps)(void))
{
	struct end *ends[] = { a, b };

	events = 0;
	for (int i = 0; i < 2; i++) {
		struct ib_qp_init_attr attr = {
			.event_handler = note_event,
			.qp_type = type,
			.send_cq = ends[i]->cq,
			.recv_cq = ends[i]->cq,
			.srq = i ? srq : NULL,
			.sq_sig_type = IB_SIGNAL_REQ_WR,
			.cap = { DEPTH, DEPTH, 16, 16, 256 },
		};

		ends[i]->qp = ib_create_qp(ends[i]->pd, &attr);
	}
	if (EXPECT(!IS_ERR(a->qp) && !IS_ERR(b->qp))) {
		start_qp(a->qp, b->qp->qp_num);
		start_qp(b->qp, a->qp->qp_num);
		steps();
	}
	for (int i = 0; i < 2; i++)
		if (!IS_ERR(ends[i]->qp))
			ib_destroy_qp(ends[i]->qp);
}

static void send_bytes(u32 length)
{
	struct ib_sge sge = sge_at(a, 0, length);

	post(a, &(struct ib_send_wr){
			.opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = 1 });
	expect_wc(a, IB_WC_SUCCESS);
	EXPECT(expect_wc(b, IB_WC_SUCCESS)->byte_len == length);
	EXPECT(!memcmp(a->memory, b->memory, length));
}

static void masked_atomics(void)
{
	struct ib_sge sge = sge_at(a, 0, sizeof(u64));
	struct ib_atomic_wr wr = {
		.wr = { .opcode = IB_WR_MASKED_ATOMIC_FETCH_AND_ADD,
			.sg_list = &sge,
			.num_sge = 1 },
		.remote_addr = IOVA,
		.rkey = fast_register(b, 1),
		.compare_add = 0x010101,
		.compare_add_mask = 0x80,
	};
	u64 *target = (u64 *)b->memory;

	if (!a->id->device->attrs.masked_atomic_cap) {
		left_out = LACKING;
		return;
	}
	*target = 0x10ffff;
	post(a, &wr.wr);
	EXPECT(expect_wc(a, IB_WC_SUCCESS)->opcode == IB_WC_MASKED_FETCH_ADD);
	EXPECT(*(u64 *)a->memory == 0x10ffff && *target == 0x120000);

	wr.wr.opcode = IB_WR_MASKED_ATOMIC_CMP_AND_SWP;
	wr.compare_add = 0x02ffff;
	wr.compare_add_mask = 0x0f0000;
	wr.swap = 0x555555;
	wr.swap_mask = 0x0f00ff;
	for (int i = 0; i < 2; i++) {
		post(a, &wr.wr);
		EXPECT(expect_wc(a, IB_WC_SUCCESS)->opcode ==
		       IB_WC_MASKED_COMP_SWAP);
		EXPECT(*target == 0x150055);
		wr.swap = 0;
	}
}

static void atomic_write(void)
{
	post_rdma(a, IB_WR_ATOMIC_WRITE, sge_at(a, 3, 8), IOVA + 8,
		  fast_register(b, 1));
	EXPECT(expect_wc(a, IB_WC_SUCCESS)->opcode == IB_WC_ATOMIC_WRITE);
	EXPECT(!memcmp(a->memory + 3, b->memory + 8, 8));
}

static void scatter_steps(void)
{
	struct ib_sge sges[16];
	struct ib_recv_wr receive = { .wr_cqe = &b->cqe,
				      .sg_list = sges,
				      .num_sge = 16 };
	struct ib_rdma_wr read = {
		.wr = { .opcode = IB_WR_RDMA_READ,
			.sg_list = sges,
			.num_sge = 16 },
		.remote_addr = IOVA,
		.rkey = fast_register(b, 1),
	};

	for (int i = 0; i < 16; i++)
		sges[i] = sge_at(a, (15 - i) * 200, 100);
	post(a, &read.wr);
	expect_wc(a, IB_WC_SUCCESS);
	for (int i = 0; i < 16; i++) {
		EXPECT(!memcmp(a->memory + (15 - i) * 200, b->memory + i * 100,
			       100));
		sges[i] = sge_at(b, i * 16, 16);
	}
	EXPECT(!ib_post_recv(b->qp, &receive, NULL));
	for (int i = 0; i < 16; i++)
		sges[i].addr = (uintptr_t)a->memory + i * 16;
	post(a, &(struct ib_send_wr){ .opcode = IB_WR_SEND,
				      .send_flags = IB_SEND_INLINE,
				      .sg_list = sges,
				      .num_sge = 16 });
	expect_wc(a, IB_WC_SUCCESS);
	EXPECT(expect_wc(b, IB_WC_SUCCESS)->byte_len == 256);
	EXPECT(!memcmp(a->memory, b->memory, 256));
}

static void many_sges(void)
{
	with_qps(IB_QPT_RC, NULL, scatter_steps);
}

static void reset_steps(void)
{
	for (int round = 0; round < 100 && !failed; round++) {
		post_receive(b);
		send_bytes(round);
		post_receive(b);
		EXPECT(!move_qp(a->qp, (struct ib_qp_attr){}, IB_QPS_RESET, 0));
		EXPECT(!move_qp(b->qp, (struct ib_qp_attr){}, IB_QPS_RESET, 0));
		start_qp(a->qp, b->qp->qp_num);
		start_qp(b->qp, a->qp->qp_num);
	}
}

static void hundred_resets(void)
{
	with_qps(IB_QPT_RC, NULL, reset_steps);
}

static void uc_steps(void)
{
	post_receive(b);
	send_bytes(100);
}

static void unreliable_connection(void)
{
	with_qps(IB_QPT_UC, NULL, uc_steps);
}

static void multicast_steps(void)
{
	union ib_gid group = { { [10] = 0xff, 0xff, 239, 255, 1 } };
	struct rdma_ah_attr attr = own_address();
	struct ib_sge sge = sge_at(a, 0, 50);
	struct ib_ud_wr wr = {
		.wr = { .opcode = IB_WR_SEND, .sg_list = &sge, .num_sge = 1 },
		.remote_qpn = IB_MULTICAST_QPN,
		.remote_qkey = QKEY,
	};

	group.raw[15] = attr.grh.dgid.raw[15];
	attr.grh.dgid = group;
	ip_eth_mc_map(*(__be32 *)&group.raw[12], attr.roce.dmac);
	wr.ah = rdma_create_ah(a->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
	if (!EXPECT(!IS_ERR(wr.ah)))
		return;
	EXPECT(!ib_attach_mcast(b->qp, &group, 0));
	post_receive(b);
	post(a, &wr.wr);
	expect_wc(a, IB_WC_SUCCESS);
	EXPECT(expect_wc(b, IB_WC_SUCCESS)->src_qp == a->qp->qp_num);
	EXPECT(!memcmp(a->memory, b->memory + GRH, 50));
	EXPECT(!ib_detach_mcast(b->qp, &group, 0));
	rdma_destroy_ah(wr.ah, RDMA_DESTROY_AH_SLEEPABLE);
}

static void multicast(void)
{
	with_qps(IB_QPT_UD, NULL, multicast_steps);
}

/* Returns how many receives fitted. */
static int fill(struct ib_srq *srq)
{
	struct ib_sge sge = sge_at(b, 0, 128);
	struct ib_recv_wr wr = { .wr_cqe = &b->cqe,
				 .sg_list = &sge,
				 .num_sge = 1 };
	int count = 0;

	while (!ib_post_srq_recv(srq, &wr, NULL))
		count++;
	return count;
}

static void srq_steps(void)
{
	struct ib_srq_attr attr = { .max_wr = 8, .srq_limit = 2 };
	struct ib_srq *srq = b->qp->srq;

	EXPECT(fill(srq) == 4);
	send_bytes(1);
	EXPECT(fill(srq) == 1);
	EXPECT(!ib_modify_srq(srq, &attr, IB_SRQ_MAX_WR | IB_SRQ_LIMIT));
	EXPECT(fill(srq) == 4);
	for (int i = 0; i < 7; i++)
		send_bytes(10 + i);
	EXPECT(event_comes(IB_EVENT_SRQ_LIMIT_REACHED));

	/* Nobody polls for this one, so the QP's end has to give it back. */
	post(a, &(struct ib_send_wr){ .opcode = IB_WR_SEND });
	expect_wc(a, IB_WC_SUCCESS);
	EXPECT(!move_qp(b->qp, (struct ib_qp_attr){}, IB_QPS_ERR, 0));
	EXPECT(event_comes(IB_EVENT_QP_LAST_WQE_REACHED));
}

static void shared_receives(void)
{
	struct ib_srq_init_attr attr = { note_event, .attr = { 4, 1 } };
	struct ib_srq *srq = ib_create_srq(b->pd, &attr);

	if (!EXPECT(!IS_ERR(srq)))
		return;
	with_qps(IB_QPT_RC, srq, srq_steps);
	EXPECT(fill(srq) == 8);
	ib_destroy_srq(srq);
}

static void moderation(void)
{
	EXPECT(!rdma_set_cq_moderation(b->cq, 100, 20000));
	post_receive(b);
	send_bytes(8);
}

const struct kverbs_case wide_cases[] = {
	{ "masked_atomics", masked_atomics },
	{ "atomic_write", atomic_write },
	{ "many_sges", many_sges, .roce_only = true },
	{ "hundred_resets", hundred_resets, .roce_only = true },
	{ "unreliable_connection", unreliable_connection, .unreliable = true },
	{ "multicast", multicast, .unreliable = true },
	{ "shared_receives", shared_receives, IB_POLL_DIRECT, true },
	{ "moderation", moderation, IB_POLL_SOFTIRQ },
	{}
};
