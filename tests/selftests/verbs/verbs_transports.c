// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* These cases test the QP types besides RC: UD with multicast, UC and XRC. */
#include <fcntl.h>
#include <netinet/ip.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define SIZE (8 * PAGE)
#define GRH 40
#define QKEY 0x1234

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static struct ibv_qp *new_qp(struct end *end, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr attr = { .send_cq = end->cq,
					 .recv_cq = end->cq,
					 .cap = { DEPTH, DEPTH, 1, 1 },
					 .qp_type = type };
	struct ibv_qp *qp = ibv_create_qp(end->pd, &attr);

	EXPECT(qp);
	return qp;
}

static void start_ud(struct end *end)
{
	struct ibv_qp_attr attr = { .port_num = 1, .qkey = QKEY };

	end->qp = new_qp(end, IBV_QPT_UD);
	EXPECT_EQ(move_qp(end->qp, attr, IBV_QPS_INIT,
			  IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
				  IBV_QP_QKEY),
		  0);
	EXPECT_EQ(set_state(end->qp, IBV_QPS_RTR), 0);
	EXPECT_EQ(move_qp(end->qp, attr, IBV_QPS_RTS,
			  IBV_QP_STATE | IBV_QP_SQ_PSN),
		  0);
}

/* Returns an AH of a for the device itself, or for @group. */
static struct ibv_ah *set_up_ud(const union ibv_gid *group)
{
	struct ibv_ah_attr attr;
	struct ibv_ah *ah;

	need_wide();
	rig_connect(&rig, SIZE);
	start_ud(a);
	start_ud(b);
	attr = path_to(a, 0).ah_attr;
	if (group)
		attr.grh.dgid = *group;
	ah = ibv_create_ah(a->pd, &attr);
	EXPECT(ah);
	return ah;
}

static void send_datagram(struct end *from, struct ibv_ah *ah, uint32_t qpn,
			  uint32_t qkey, size_t length,
			  enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(from, PAGE, length);
	struct ibv_send_wr wr = request(IBV_WR_SEND, &sge, from, 0);

	wr.wr.ud.ah = ah;
	wr.wr.ud.remote_qpn = qpn;
	wr.wr.ud.remote_qkey = qkey;
	post(from, &wr);
	expect_completion(from, status);
}

static struct ibv_wc expect_datagram(struct end *to, const struct end *from,
				     size_t length)
{
	struct ibv_wc wc = expect_completion(to, IBV_WC_SUCCESS);

	EXPECT(wc.wc_flags & IBV_WC_GRH);
	EXPECT_EQ(wc.byte_len, GRH + length);
	EXPECT_EQ(wc.src_qp, from->qp->qp_num);
	EXPECT(!memcmp(to->memory + GRH, from->memory + PAGE, length));
	return wc;
}

static void datagram_and_answer(const void *data)
{
	struct ibv_ah *ah = set_up_ud(NULL);
	const struct iphdr *ip = (void *)(b->memory + GRH - sizeof(*ip));
	struct ibv_wc wc;

	post_receive(b, sge_at(b, 0, PAGE), 0);
	send_datagram(a, ah, b->qp->qp_num, QKEY, 1000, IBV_WC_SUCCESS);
	wc = expect_datagram(b, a, 1000);
	EXPECT(ip->saddr == device_address.sin_addr.s_addr && ip->tos == 0x28);
	EXPECT_EQ(wc.sl, 2);

	ah = ibv_create_ah_from_wc(b->pd, &wc, (struct ibv_grh *)b->memory, 1);
	EXPECT(ah);
	post_receive(a, sge_at(a, 0, GRH), 0);
	/* The top bit stands for the sender's own Q_Key. */
	send_datagram(b, ah, wc.src_qp, 0x80000000, 0, IBV_WC_SUCCESS);
	expect_datagram(a, b, 0);
}

static void bad_datagrams(const void *data)
{
	struct ibv_ah *ah = set_up_ud(NULL);

	post_receive(b, sge_at(b, 0, GRH + 100), 0);
	send_datagram(a, ah, b->qp->qp_num, QKEY + 1, 1, IBV_WC_SUCCESS);
	send_datagram(a, ah, b->qp->qp_num, QKEY, 101, IBV_WC_SUCCESS);
	send_datagram(a, ah, b->qp->qp_num, QKEY, 100, IBV_WC_SUCCESS);
	expect_datagram(b, a, 100);
	send_datagram(b, ah, a->qp->qp_num, QKEY, 1, IBV_WC_LOC_QP_OP_ERR);
}

static void send_queue_error(const void *data)
{
	struct ibv_ah *ah = set_up_ud(NULL);
	struct ibv_ah_attr attr = path_to(b, 0).ah_attr;

	post_receive(a, sge_at(a, 0, PAGE), 0);
	post_receive(b, sge_at(b, 0, PAGE), 0);
	send_datagram(a, ah, b->qp->qp_num, QKEY, 4097, IBV_WC_LOC_LEN_ERR);
	expect_state(a, IBV_QPS_SQE);
	send_datagram(a, ah, b->qp->qp_num, QKEY, 1, IBV_WC_WR_FLUSH_ERR);
	send_datagram(b, ibv_create_ah(b->pd, &attr), a->qp->qp_num, QKEY, 2,
		      IBV_WC_SUCCESS);
	expect_datagram(a, b, 2);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_RTS), 0);
	send_datagram(a, ah, b->qp->qp_num, QKEY, 3, IBV_WC_SUCCESS);
	expect_datagram(b, a, 3);
}

static void multicast(const void *data)
{
	/*
	 * The group is 239.255.0.n with the host's own n, so that no other test
	 * joins it.
	 */
	const union ibv_gid group = {
		{ [10] = 0xff,
		  0xff,
		  239,
		  255,
		  0,
		  ntohl(device_address.sin_addr.s_addr) }
	};
	struct ibv_ah *ah = set_up_ud(&group);
	struct end third = *b;

	third.cq = ibv_create_cq(device_context(), DEPTH, NULL, NULL, 0);
	start_ud(&third);
	give_memory(&third, SIZE);
	EXPECT_EQ(ibv_attach_mcast(b->qp, &group, 0), 0);
	/* RoCE ignores the LID, so the QP stays a member until both are detached. */
	EXPECT_EQ(ibv_attach_mcast(third.qp, &group, 0), 0);
	EXPECT_EQ(ibv_attach_mcast(third.qp, &group, 0xc001), 0);
	for (int i = 0; i < 2; i++) {
		post_receive(b, sge_at(b, 0, PAGE), 0);
		post_receive(&third, sge_at(&third, 0, PAGE), 0);
	}
	send_datagram(a, ah, 0xffffff, QKEY, 10, IBV_WC_SUCCESS);
	expect_datagram(b, a, 10);
	expect_datagram(&third, a, 10);

	EXPECT_EQ(ibv_detach_mcast(b->qp, &group, 0), 0);
	EXPECT_EQ(ibv_detach_mcast(third.qp, &group, 0), 0);
	send_datagram(a, ah, 0xffffff, QKEY, 20, IBV_WC_SUCCESS);
	expect_datagram(&third, a, 20);
	expect_no_completion(b);
	EXPECT_EQ(ibv_detach_mcast(third.qp, &group, 0xc001), 0);
	EXPECT_EQ(ibv_destroy_qp(third.qp), 0);
}

static void connect_ends(void)
{
	connect_by_hand(a->qp, path_to(a, b->qp->qp_num));
	connect_by_hand(b->qp, path_to(b, a->qp->qp_num));
}

static void unreliable_connection(const void *data)
{
	struct ibv_send_wr *bad, wr;
	struct ibv_sge sge;

	need_wide();
	rig_connect(&rig, SIZE);
	a->qp = new_qp(a, IBV_QPT_UC);
	b->qp = new_qp(b, IBV_QPT_UC);
	connect_ends();
	sge = sge_at(a, 0, 3 * PAGE + 1);
	wr = request(IBV_WR_RDMA_READ, &sge, b, 0);
	EXPECT_EQ(ibv_post_send(a->qp, &wr, &bad), EINVAL);

	/*
	 * The send is too long for its receive, and the first write ends past
	 * the MR. Both are simply lost.
	 */
	post_receive(b, sge_at(b, 0, 10), 7);
	wr = request(IBV_WR_SEND, &sge, b, 0);
	post(a, &wr);
	wr = request(IBV_WR_RDMA_WRITE, &sge, b, SIZE - PAGE);
	post(a, &wr);
	wr = request(IBV_WR_RDMA_WRITE_WITH_IMM, &sge, b, PAGE);
	post(a, &wr);
	for (int i = 0; i < 3; i++)
		expect_completion(a, IBV_WC_SUCCESS);
	EXPECT_EQ(expect_completion(b, IBV_WC_SUCCESS).wr_id, 7);
	memcpy(b->expected + PAGE, a->memory, sge.length);
	post_receive(b, sge_at(b, 5 * PAGE, 3 * PAGE), 8);
	EXPECT_EQ(expect_send(&rig, 5 * PAGE, 2 * PAGE + 9).wr_id, 8);
}

static struct ibv_xrcd *new_domain(void)
{
	struct ibv_xrcd_init_attr attr = {
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT
	};
	struct ibv_xrcd *domain = ibv_open_xrcd(device_context(), &attr);

	EXPECT(domain);
	return domain;
}

/* Returns the number of an SRQ that has one receive at the start of @end. */
static uint32_t new_xrc_srq(struct end *end, struct ibv_xrcd *domain)
{
	struct ibv_srq_init_attr_ex attr = {
		.attr = { 1, 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
		.pd = end->pd,
		.xrcd = domain,
		.cq = end->cq,
	};
	struct ibv_srq *srq = ibv_create_srq_ex(device_context(), &attr);
	struct ibv_sge sge = sge_at(end, 0, 2 * PAGE);
	struct ibv_recv_wr *bad, wr = { (uintptr_t)end, NULL, &sge, 1 };
	uint32_t number;

	EXPECT(srq && !ibv_get_srq_num(srq, &number));
	EXPECT_EQ(ibv_post_srq_recv(srq, &wr, &bad), 0);
	return number;
}

static void post_xrc(enum ibv_wr_opcode opcode, size_t length,
		     const struct end *to, uint32_t srqn,
		     enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(a, 0, length);
	struct ibv_send_wr wr = request(opcode, &sge, to, 0);

	wr.qp_type.xrc.remote_srqn = srqn;
	post(a, &wr);
	expect_completion(a, status);
}

/* One QP serves two SRQs, and each of those has its own PD and CQ. */
static void xrc(const void *other_domain)
{
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_XRC_RECV, .comp_mask = IBV_QP_INIT_ATTR_XRCD
	};
	struct end third, *ends[] = { b, &third };
	uint32_t numbers[2];

	need_wide();
	rig_connect(&rig, SIZE);
	attr.xrcd = new_domain();
	a->qp = new_qp(a, IBV_QPT_XRC_SEND);
	b->qp = ibv_create_qp_ex(device_context(), &attr);
	EXPECT(b->qp);
	connect_ends();
	third = *b;
	third.pd = ibv_alloc_pd(device_context());
	third.cq = ibv_create_cq(device_context(), DEPTH, NULL, NULL, 0);
	give_memory(&third, SIZE);

	for (int i = 0; i < 2; i++) {
		numbers[i] = new_xrc_srq(ends[i], attr.xrcd);
		post_xrc(IBV_WR_RDMA_READ, SIZE, ends[i], numbers[i],
			 IBV_WC_SUCCESS);
		EXPECT(!memcmp(a->memory, ends[i]->memory, SIZE));
		post_xrc(IBV_WR_ATOMIC_FETCH_AND_ADD, 8, ends[i], numbers[i],
			 IBV_WC_SUCCESS);
		memset(a->memory, i, SIZE);
		post_xrc(IBV_WR_SEND, 5000, ends[i], numbers[i],
			 IBV_WC_SUCCESS);
		EXPECT(expect_completion(ends[i], IBV_WC_SUCCESS).wr_id ==
		       (uintptr_t)ends[i]);
		EXPECT(!memcmp(a->memory, ends[i]->memory, 5000));
	}
	if (other_domain)
		post_xrc(IBV_WR_SEND, 1, b, new_xrc_srq(b, new_domain()),
			 IBV_WC_REM_INV_REQ_ERR);
	else
		post_xrc(IBV_WR_RDMA_WRITE, 1, b, numbers[1],
			 IBV_WC_REM_ACCESS_ERR);
}

static const struct test_case cases[] = {
	{ "a datagram has its GRH, and can be answered", datagram_and_answer,
	  .mode = ROCE },
	{ "a bad datagram costs no receive", bad_datagrams, .mode = ROCE },
	{ "the SQ error state still receives, and ends", send_queue_error,
	  .mode = ROCE },
	{ "multicast reaches each member", multicast, .mode = ROCE },
	{ "UC drops what it cannot place, and goes on", unreliable_connection,
	  .mode = ROCE },
	{ "XRC keeps to the PD of the SRQ", xrc, .mode = ROCE },
	{ "XRC keeps to its domain", xrc, "other", ROCE },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
