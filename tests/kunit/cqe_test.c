// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The driver's decoder of CQEs against the vectors that the provider passes too,
 * and its count of a CQ's events.
 */
#include <kunit/test.h>

/* The tracepoints are tern.ko's own, so this module goes without them. */
#define NOTRACE
#include "cq_events.c"
#include "poll.c"

#define VERBS(name) IB_##name
#include "../vectors/cqes.h"

/* Decoding needs only the first of the functions that these files call. */
void tern_qp_mark_stopped(struct tern_qp *qp)
{
	qp->stopped = true;
}

bool tern_srq_retire(struct tern_srq *srq, u32 tag, struct tern_srq_wr *wr)
{
	return false;
}

bool tern_cq_has_overrun(struct tern_cq *cq)
{
	return false;
}

void tern_eq_catch_up(struct tern_eq *eq)
{
}

void tern_adapter_fail_soon(struct tern_dev *dev, const char *reason)
{
}

/* A QP that has one request outstanding in each queue, and its CQ. */
struct scene {
	struct tern_dev dev;
	struct tern_cq cq;
	struct tern_qp qp;
	struct tern_wr send, receive;
};

static void post_one(struct tern_wq *wq, struct tern_wr *wr)
{
	wr->signalled = true;
	wr->slots = 1;
	wq->wrs = wr;
	wq->shape = (struct tern_wq_shape){ .max_wr = 1, .depth = 1 };
	wq->queue.ring.depth = 1;
	wq->pi = 1;
}

static struct scene *make_scene(struct kunit *test, enum vector_format format)
{
	struct scene *scene = kunit_kzalloc(test, sizeof(*scene), GFP_KERNEL);
	struct tern_qp *qp;

	KUNIT_ASSERT_NOT_NULL(test, scene);
	qp = &scene->qp;
	qp->dev = &scene->dev;
	qp->format = format == VECTOR_WIDE ? &tern_wide_qp_format :
					     &tern_base_qp_format;
	qp->ibqp.send_cq = &scene->cq.ibcq;
	qp->ibqp.recv_cq = &scene->cq.ibcq;
	scene->send = (struct tern_wr){ VECTOR_SEND_ID, VECTOR_SEND_LENGTH,
					.opcode = IB_WC_SEND };
	scene->receive = (struct tern_wr){ VECTOR_RECV_ID, VECTOR_RECV_LENGTH };
	post_one(&qp->sq, &scene->send);
	post_one(&qp->rq, &scene->receive);
	return scene;
}

static void expect_vector(struct kunit *test, const struct cqe_vector *vector,
			  enum vector_format format)
{
	struct scene *scene = make_scene(test, format);
	int flags =
		(vector->immediate ? IB_WC_WITH_IMM : 0) |
		(vector->invalidated ? IB_WC_WITH_INVALIDATE : 0) |
		(vector->src_qp ? IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE : 0);
	struct tern_cqe cqe = {};
	struct ib_wc wc;

	scene->qp.type = vector->src_qp ? TERN_QP_UD : TERN_QP_RC;
	vector_bytes((u8 *)&cqe, vector->hex[format]);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(cqe.qpn), VECTOR_QPN);
	KUNIT_ASSERT_TRUE(test,
			  tern_decode_cqe(&scene->cq, &scene->qp, &cqe, &wc));
	KUNIT_EXPECT_EQ(test, wc.wr_id, vector->wr_id);
	KUNIT_EXPECT_EQ(test, wc.status, vector->status);
	KUNIT_EXPECT_EQ(test, wc.vendor_err, vector->vendor_err);
	KUNIT_EXPECT_EQ(test, scene->qp.stopped, !!vector->status);
	if (vector->status)
		return;
	KUNIT_EXPECT_EQ(test, wc.opcode, vector->opcode);
	KUNIT_EXPECT_EQ(test, wc.byte_len, vector->byte_len);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, flags);
	KUNIT_EXPECT_EQ(test, wc.src_qp, vector->src_qp);
	if (vector->immediate)
		KUNIT_EXPECT_EQ(test, be32_to_cpu(wc.ex.imm_data),
				vector->immediate);
	else
		KUNIT_EXPECT_EQ(test, wc.ex.invalidate_rkey,
				vector->invalidated);
}

static void shared_cqes(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(cqe_vectors); i++)
		for (int format = 0; format < VECTOR_FORMATS; format++)
			if (cqe_vectors[i].hex[format])
				expect_vector(test, &cqe_vectors[i], format);
}

/* The next arm carries this count, and the adapter discards it if it is off. */
static void only_the_adapters_events_count(struct kunit *test)
{
	struct scene *scene = make_scene(test, VECTOR_BASE);
	struct xarray *cqs = &scene->dev.vector_cqs[0];
	struct tern_eq eq = { .dev = &scene->dev };

	spin_lock_init(&eq.lock);
	xa_init(cqs);
	KUNIT_ASSERT_EQ(test, xa_insert(cqs, 1, &scene->cq, GFP_KERNEL), 0);
	scene->cq.eq = &eq;
	scene->cq.armed = true;
	tern_cq_raise_event(&scene->cq);
	KUNIT_EXPECT_FALSE(test, scene->cq.armed);
	KUNIT_EXPECT_EQ(test, scene->cq.events, 0);
	scoped_guard(spinlock_irqsave, &eq.lock)
		tern_cq_notify(&eq, 1);
	KUNIT_EXPECT_EQ(test, scene->cq.events, 1);
	xa_destroy(cqs);
}

static struct kunit_case cases[] = { KUNIT_CASE(shared_cqes),
				     KUNIT_CASE(only_the_adapters_events_count),
				     {} };

static struct kunit_suite suite = { .name = "tern_cqe", .test_cases = cases };
kunit_test_suite(suite);
