// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The kernel verbs that every adapter has. */
#include "kverbs_steps.h"

static void invalidate(struct end *end, u32 key)
{
	post(end, &(struct ib_send_wr){ .opcode = IB_WR_LOCAL_INV,
					.ex.invalidate_rkey = key });
	EXPECT(expect_wc(end, IB_WC_SUCCESS)->opcode == IB_WC_LOCAL_INV);
}

static void expect_dead_key(struct end *user, u32 key)
{
	post_rdma(user, IB_WR_RDMA_READ, sge_at(user, 0, 8), IOVA, key);
	expect_wc(user, IB_WC_REM_ACCESS_ERR);
}

/* Up to four pages travel in the SQE, and more in the MR's table. */
static void fast_registration(void)
{
	u32 key = 0;

	for (int pages = 1; pages <= 8; pages++) {
		if (key)
			invalidate(b, key);
		key = fast_register(b, pages);
		prandom_bytes_state(&rig.random, a->memory, MEMORY_SIZE);
		post_rdma(a, IB_WR_RDMA_WRITE, sge_at(a, 0, pages * PAGE_SIZE),
			  IOVA, key);
		expect_wc(a, IB_WC_SUCCESS);
		for (int i = 0; i < pages; i++)
			EXPECT(!memcmp(b->memory + 2 * i * PAGE_SIZE,
				       a->memory + i * PAGE_SIZE, PAGE_SIZE));
	}
	expect_dead_key(a, key - 1);
}

static void local_invalidate(void)
{
	u32 key = fast_register(b, 1);

	invalidate(b, key);
	expect_dead_key(a, key);
}

static void send_with_invalidate(void)
{
	u32 key = fast_register(b, 1);
	const struct ib_wc *wc;

	post_receive(b);
	post(a, &(struct ib_send_wr){ .opcode = IB_WR_SEND_WITH_INV,
				      .ex.invalidate_rkey = key });
	wc = expect_wc(b, IB_WC_SUCCESS);
	EXPECT(wc->wc_flags & IB_WC_WITH_INVALIDATE);
	EXPECT(wc->ex.invalidate_rkey == key);
	expect_wc(a, IB_WC_SUCCESS);
	expect_dead_key(a, key);
}

static void read_with_invalidate(void)
{
	u32 source = fast_register(b, 1), sink = fast_register(a, 1);

	post_rdma(a, IB_WR_RDMA_READ_WITH_INV,
		  (struct ib_sge){ IOVA, PAGE_SIZE, sink }, IOVA, source);
	EXPECT(expect_wc(a, IB_WC_SUCCESS)->opcode == IB_WC_RDMA_READ);
	EXPECT(!memcmp(a->memory, b->memory, PAGE_SIZE));
	expect_dead_key(b, sink);
}

static void dma_mr(void)
{
	/* ib_core makes one only with a whole PD, and a warning in the log. */
	b->mr = b->pd->device->ops.get_dma_mr(b->pd, REMOTE_ACCESS);
	if (!EXPECT(!IS_ERR(b->mr)))
		return;
	b->mr->device = b->pd->device;
	post_rdma(a, IB_WR_RDMA_WRITE, sge_at(a, 0, 9000), b->dma + 5,
		  b->mr->rkey);
	expect_wc(a, IB_WC_SUCCESS);
	EXPECT(!memcmp(b->memory + 5, a->memory, 9000));
	EXPECT(!b->pd->device->ops.dereg_mr(b->mr, NULL));
	b->mr = NULL;

	post_rdma(a, IB_WR_RDMA_READ, sge_at(a, 0, 8), b->dma,
		  b->pd->local_dma_lkey);
	expect_wc(a, IB_WC_REM_ACCESS_ERR);
}

static void atomics(void)
{
	struct ib_sge sge = sge_at(a, 0, sizeof(u64));
	struct ib_atomic_wr wr = {
		.wr = { .sg_list = &sge, .num_sge = 1 },
		.remote_addr = IOVA,
		.rkey = fast_register(b, 1),
		.compare_add = 40,
		.swap = 2,
	};

	*(u64 *)b->memory = 40;
	wr.wr.opcode = IB_WR_ATOMIC_CMP_AND_SWP;
	post(a, &wr.wr);
	EXPECT(expect_wc(a, IB_WC_SUCCESS)->opcode == IB_WC_COMP_SWAP);
	EXPECT(*(u64 *)a->memory == 40);
	wr.wr.opcode = IB_WR_ATOMIC_FETCH_AND_ADD;
	post(a, &wr.wr);
	EXPECT(expect_wc(a, IB_WC_SUCCESS)->opcode == IB_WC_FETCH_ADD);
	EXPECT(*(u64 *)a->memory == 2 && *(u64 *)b->memory == 42);
}

/* Enough of them, of every size, to wrap the SQ and the CQ. */
static void inline_sends(void)
{
	for (u32 length = 1; length <= 96; length++) {
		struct ib_sge sge = { (uintptr_t)a->memory + length, length };
		const struct ib_wc *wc;

		post_receive(b);
		post(a, &(struct ib_send_wr){
				.opcode = IB_WR_SEND_WITH_IMM,
				.send_flags = IB_SEND_INLINE,
				.ex.imm_data = cpu_to_be32(length),
				.sg_list = &sge,
				.num_sge = 1,
			});
		wc = expect_wc(b, IB_WC_SUCCESS);
		EXPECT(wc->byte_len == length && wc->wc_flags & IB_WC_WITH_IMM);
		EXPECT(wc->ex.imm_data == cpu_to_be32(length));
		EXPECT(!memcmp(b->memory, a->memory + length, length));
		expect_wc(a, IB_WC_SUCCESS);
	}
}

static void drain(void)
{
	for (int i = 0; i < DEPTH - 1; i++) {
		post_receive(a);
		post(a, &(struct ib_send_wr){ .opcode = IB_WR_SEND });
	}
	ib_drain_qp(a->qp);
	EXPECT(a->completed == 2 * (DEPTH - 1));
	while (a->seen < a->completed)
		expect_wc(a, IB_WC_WR_FLUSH_ERR);
}

static void post_after_error(void)
{
	expect_dead_key(a, 0);
	for (int i = 0; i < 2 * DEPTH; i++) {
		post(a, &(struct ib_send_wr){ .opcode = IB_WR_SEND });
		post_receive(a);
		expect_wc(a, IB_WC_WR_FLUSH_ERR);
		expect_wc(a, IB_WC_WR_FLUSH_ERR);
	}
	EXPECT(!next_completion(a, HZ / 10));
}

static void full_queues(void)
{
	static struct ib_send_wr sends[DEPTH + 1];
	static struct ib_recv_wr receives[DEPTH + 1];
	const struct ib_send_wr *bad_send = NULL;
	const struct ib_recv_wr *bad_receive = NULL;

	for (int i = 0; i <= DEPTH; i++) {
		sends[i] = (struct ib_send_wr){
			.next = i < DEPTH ? &sends[i + 1] : NULL,
			.wr_cqe = &a->cqe,
			.opcode = IB_WR_SEND,
			.send_flags = i == DEPTH - 1 ? IB_SEND_SIGNALED : 0,
		};
		receives[i] = (struct ib_recv_wr){
			.next = i < DEPTH ? &receives[i + 1] : NULL,
			.wr_cqe = &b->cqe,
		};
	}
	/* One completion retires the unsignalled sends, so it works twice. */
	for (int round = 0; round < 2; round++) {
		EXPECT(ib_post_send(a->qp, sends, &bad_send) == -ENOMEM);
		EXPECT(bad_send == &sends[DEPTH]);
		EXPECT(ib_post_recv(b->qp, receives, &bad_receive) == -ENOMEM);
		EXPECT(bad_receive == &receives[DEPTH]);
		for (int i = 0; i < DEPTH; i++)
			expect_wc(b, IB_WC_SUCCESS);
		expect_wc(a, IB_WC_SUCCESS);
	}
}

/* Two QPs flush into one CQ in turns, and then one is destroyed. */
static void destroy_purges(void)
{
	struct ib_qp_attr error = { .qp_state = IB_QPS_ERR };
	struct ib_qp_attr init = { .qp_state = IB_QPS_INIT, .port_num = 1 };
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.send_cq = a->cq,
		.recv_cq = a->cq,
		.cap = { DEPTH, DEPTH, 1, 1 },
	};
	struct ib_recv_wr wr = { .wr_cqe = &a->cqe };
	struct ib_qp *other = ib_create_qp(a->pd, &attr);

	if (!EXPECT(!IS_ERR(other)))
		return;
	EXPECT(!ib_modify_qp(other, &init,
			     IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT |
				     IB_QP_ACCESS_FLAGS));
	EXPECT(!ib_modify_qp(other, &error, IB_QP_STATE));
	EXPECT(!ib_modify_qp(a->qp, &error, IB_QP_STATE));
	for (int i = 0; i < DEPTH; i++) {
		EXPECT(!ib_post_recv(other, &wr, NULL));
		post_receive(a);
	}
	ib_destroy_qp(other);
	for (int i = 0; i < DEPTH; i++)
		expect_wc(a, IB_WC_WR_FLUSH_ERR);
	EXPECT(!next_completion(a, HZ / 10));
}

#ifdef CONFIG_FAULT_INJECTION
enum {
	FAILED_CQ = BIT(0),
	FAILED_QP = BIT(1),
	FAILED_MR = BIT(2),
	FAILED_SRQ = BIT(3),
};

/* Returns the objects that could not be made. */
static unsigned int make_and_destroy(void)
{
	struct ib_device *device = a->id->device;
	struct ib_srq_init_attr shared = { .attr = { 100, 1 } };
	struct ib_cq *cq = ib_alloc_cq(device, NULL, 300, 0, IB_POLL_DIRECT);
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC,
					.send_cq = cq,
					.recv_cq = cq,
					.cap = { 100, 100, 1, 1 } };
	struct ib_qp *qp = IS_ERR(cq) ? ERR_CAST(cq) :
					ib_create_qp(a->pd, &attr);
	struct ib_mr *mr = ib_alloc_mr(a->pd, IB_MR_TYPE_MEM_REG, 100);
	struct ib_srq *srq = ib_create_srq(a->pd, &shared);

	if (!IS_ERR(srq))
		ib_destroy_srq(srq);
	if (!IS_ERR(mr))
		ib_dereg_mr(mr);
	if (!IS_ERR(qp))
		ib_destroy_qp(qp);
	if (!IS_ERR(cq))
		ib_free_cq(cq);
	return (IS_ERR(cq) ? FAILED_CQ : 0) |
	       (IS_ERR(qp) && !IS_ERR(cq) ? FAILED_QP : 0) |
	       (IS_ERR(mr) ? FAILED_MR : 0) |
	       (IS_ERR(srq) && device->attrs.max_srq ? FAILED_SRQ : 0);
}

/*
 * Tables of numbers and the kernel's detectors allocate only now and then. That
 * shifts the later allocations, so one sweep can step over any of them.
 */
#define SWEEPS 3

static void failing_allocations(void)
{
	unsigned int ever_failed = 0, failed;

	for (int sweep = 0; sweep < SWEEPS; sweep++) {
		unsigned int nth = 0;

		do {
			WRITE_ONCE(current->fail_nth, ++nth);
			failed = make_and_destroy();
			ever_failed |= failed;
		} while (!xchg(&current->fail_nth, 0));
		EXPECT(!failed);
	}
	EXPECT(ever_failed ==
	       (FAILED_CQ | FAILED_QP | FAILED_MR |
		(a->id->device->attrs.max_srq ? FAILED_SRQ : 0)));
}
#endif

const struct kverbs_case base_cases[] = {
	{ "fast_registration", fast_registration },
	{ "local_invalidate", local_invalidate },
	{ "send_with_invalidate", send_with_invalidate },
	{ "read_with_invalidate", read_with_invalidate },
	{ "dma_mr", dma_mr },
#ifdef CONFIG_FAULT_INJECTION
	{ "failing_allocations", failing_allocations },
#endif
	{ "atomics", atomics, .atomics = true },
	{ "sends_polled_in_softirq", inline_sends, IB_POLL_SOFTIRQ },
	{ "sends_polled_in_work", inline_sends, IB_POLL_WORKQUEUE },
	{ "sends_polled_in_unbound_work", inline_sends,
	  IB_POLL_UNBOUND_WORKQUEUE },
	{ "sends_polled_directly", inline_sends, IB_POLL_DIRECT },
	{ "drain", drain },
	{ "drain_polled_directly", drain, IB_POLL_DIRECT },
	{ "post_after_error", post_after_error },
	{ "full_queues", full_queues },
	{ "destroy_purges", destroy_purges, IB_POLL_DIRECT },
	{}
};
