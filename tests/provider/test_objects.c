// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Contexts, capabilities, SRQs, and the creation and destruction of queues. */
#include "rig.h"

static void assert_refused(const void *object, int err)
{
	assert_null(object);
	assert_int_equal(errno, err);
}

static u32 depth_for(int entries)
{
	struct ibv_cq *cq = ibv_create_cq(rig.context, entries, NULL, NULL, 0);
	u32 depth;

	assert_non_null(cq);
	assert_true(cq->cqe >= entries);
	depth = to_cq(cq)->depth;
	assert_int_equal(ibv_destroy_cq(cq), 0);
	return depth;
}

static void base_cqs_have_spare_entries_within_the_limit(void **state)
{
	assert_int_equal(depth_for(1), 64);
	assert_int_equal(depth_for(510), 512);
	assert_int_equal(depth_for(511), 1024);
	assert_int_equal(depth_for(1024), 1024);
	assert_int_equal(driver.queries, 1);
}

static void wide_cqs_need_no_query(void **state)
{
	assert_int_equal(depth_for(1), 1);
	assert_int_equal(depth_for(512), 512);
	assert_int_equal(driver.queries, 0);
}

static void a_failed_open_leaves_nothing(void **state)
{
	driver.query_error = EIO;
	assert_refused(fake_open(), EIO);
	driver.flags = 0;
	assert_refused(fake_open(), EOPNOTSUPP);
}

static void the_base_adapter_has_only_rc(void **state)
{
	struct ibv_cq_init_attr_ex cq = {
		.cqe = 1, .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP
	};
	struct ibv_qp_init_attr_ex qp = qp_attr(IBV_QPT_UD);
	struct ibv_srq_init_attr srq = { .attr = { 1, 1 } };

	assert_refused(ibv_create_qp_ex(rig.context, &qp), EOPNOTSUPP);
	qp.qp_type = IBV_QPT_RC;
	qp.send_ops_flags = IBV_QP_EX_WITH_BIND_MW;
	assert_refused(ibv_create_qp_ex(rig.context, &qp), EOPNOTSUPP);
	assert_refused(ibv_create_cq_ex(rig.context, &cq), EOPNOTSUPP);
	assert_refused(ibv_create_srq(rig.pd, &srq), EOPNOTSUPP);
	assert_refused(ibv_alloc_mw(rig.pd, IBV_MW_TYPE_1), EOPNOTSUPP);
	assert_int_equal(ibv_resize_cq(rig.cq, 100), EOPNOTSUPP);
}

static void iwarp_has_srqs_but_no_address_handles(void **state)
{
	driver.iwarp = true;
	reopen();
	assert_int_equal(ibv_destroy_srq(make_srq(1)), 0);
	assert_refused(ibv_create_ah(rig.pd, &(struct ibv_ah_attr){}),
		       EOPNOTSUPP);
}

static void impossible_queues_are_refused(void **state)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_DRIVER);

	assert_refused(ibv_create_qp_ex(rig.context, &attr), EOPNOTSUPP);
	for (size_t i = 0; i < sizeof(attr.cap) / sizeof(u32); i++) {
		attr = qp_attr(IBV_QPT_RC);
		memset((u8 *)&attr.cap + i * sizeof(u32), 0xff, sizeof(u32));
		assert_refused(ibv_create_qp_ex(rig.context, &attr), EINVAL);
	}
	assert_refused(ibv_create_cq(rig.context, 0, NULL, NULL, 0), EINVAL);
	assert_refused(ibv_create_cq(rig.context, -1, NULL, NULL, 0), EINVAL);
}

/* The teardown would find the PD busy, or the sanitizer a leak. */
static void the_drivers_refusals_leave_nothing(void **state)
{
	struct ibv_qp_init_attr_ex qp = qp_attr(IBV_QPT_RC);
	struct ibv_srq_init_attr srq = { .attr = { 1, 1 } };

	driver.error = ENOMEM;
	assert_refused(ibv_create_qp_ex(rig.context, &qp), ENOMEM);
	assert_refused(ibv_create_cq(rig.context, 1, NULL, NULL, 0), ENOMEM);
	assert_refused(ibv_create_srq(rig.pd, &srq), ENOMEM);
	driver.error = 0;
}

static void a_qp_works_on_after_a_refused_destruction(void **state)
{
	driver.error = EBUSY;
	assert_int_equal(ibv_destroy_qp(rig.qp), EBUSY);
	assert_int_equal(post_recv(rig.qp, 1), 0);
	complete(TERN_QUEUE_RECV, 0, TERN_WC_FLUSHED);
	expect_completion(1, IBV_WC_WR_FLUSH_ERR);

	/* A device that has been removed answers like this. */
	driver.error = EIO;
	assert_int_equal(ibv_destroy_qp(rig.qp), 0);
	rig.qp = NULL;
}

static struct ibv_srq *use_srq(u32 max_wr)
{
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC);

	attr.srq = make_srq(max_wr);
	replace_qp(attr);
	return attr.srq;
}

static u32 tag_at(struct ibv_srq *ibsrq, u16 pi)
{
	struct tern_srq *srq = to_srq(ibsrq);
	const struct tern_rqe *rqe =
		tern_entry(&srq->shape, srq->buffer.rings, pi);

	return le32toh(rqe->tag);
}

static void end_srq(struct ibv_srq *srq)
{
	replace_qp(qp_attr(IBV_QPT_RC));
	assert_int_equal(ibv_destroy_srq(srq), 0);
}

static void shared_receives_complete_once_in_any_order(void **state)
{
	struct ibv_srq *srq = use_srq(2);

	assert_int_equal(post_recv(rig.qp, 0), EINVAL);
	assert_int_equal(post_srq_recv(srq, 1), 0);
	assert_int_equal(post_srq_recv(srq, 2), 0);
	assert_int_equal(post_srq_recv(srq, 3), ENOMEM);
	complete(TERN_QUEUE_RECV, 2, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_RECV, tag_at(srq, 1), TERN_WC_SUCCESS);
	complete(TERN_QUEUE_RECV, tag_at(srq, 1), TERN_WC_SUCCESS);
	complete(TERN_QUEUE_RECV, tag_at(srq, 0), TERN_WC_SUCCESS);
	expect_completion(2, IBV_WC_SUCCESS);
	expect_completion(1, IBV_WC_SUCCESS);
	expect_no_completion();
	end_srq(srq);
}

static void a_destroyed_qp_gives_its_shared_receives_back(void **state)
{
	struct ibv_srq *srq = use_srq(1);

	assert_int_equal(post_srq_recv(srq, 1), 0);
	complete(TERN_QUEUE_RECV, tag_at(srq, 0), TERN_WC_SUCCESS);
	replace_qp(qp_attr(IBV_QPT_RC));
	assert_int_equal(post_srq_recv(srq, 2), 0);
	end_srq(srq);
}

static void an_srq_keeps_its_receives_when_it_grows(void **state)
{
	struct ibv_srq_attr attr = { .max_wr = 4 };
	struct ibv_srq *srq = use_srq(2);

	for (int i = 0; i < 2; i++)
		assert_int_equal(post_srq_recv(srq, i), 0);
	driver.error = ENOMEM;
	assert_int_equal(ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR), ENOMEM);
	assert_int_equal(post_srq_recv(srq, 2), ENOMEM);
	driver.error = 0;
	assert_int_equal(ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR), 0);
	for (int i = 2; i < 4; i++)
		assert_int_equal(post_srq_recv(srq, i), 0);
	for (int i = 0; i < 4; i++) {
		complete(TERN_QUEUE_RECV, tag_at(srq, i), TERN_WC_SUCCESS);
		expect_completion(i, IBV_WC_SUCCESS);
	}
	end_srq(srq);
}

static void complete_xrc(struct ibv_srq *srq, u32 added_to_number)
{
	struct tern_cqe cqe =
		cqe_for(77, TERN_QUEUE_XRC, tag_at(srq, 0), TERN_WC_SUCCESS);

	cqe.srqn = htobe32(to_srq(srq)->number + added_to_number);
	write_cqe(cqe);
}

static void an_xrc_entry_must_name_an_srq_of_its_cq(void **state)
{
	struct ibv_srq_init_attr_ex attr = {
		.attr = { 1, 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
		.pd = rig.pd,
		.cq = rig.cq,
	};
	struct ibv_srq *xrc = ibv_create_srq_ex(rig.context, &attr),
		       *plain = make_srq(1);

	assert_int_equal(post_srq_recv(xrc, 1), 0);
	assert_int_equal(post_srq_recv(plain, 2), 0);
	complete_xrc(plain, 0);
	complete_xrc(xrc, TERN_MAX_SRQS);
	expect_no_completion();
	complete_xrc(xrc, 0);
	assert_int_equal(expect_completion(1, IBV_WC_SUCCESS).qp_num, 77);
	assert_int_equal(ibv_destroy_srq(xrc), 0);
	assert_int_equal(ibv_destroy_srq(plain), 0);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		ON_BASE(base_cqs_have_spare_entries_within_the_limit),
		ON_WIDE(wide_cqs_need_no_query),
		ON_BASE(a_failed_open_leaves_nothing),
		ON_BASE(the_base_adapter_has_only_rc),
		ON_WIDE(iwarp_has_srqs_but_no_address_handles),
		ON_BOTH(impossible_queues_are_refused),
		ON_WIDE(the_drivers_refusals_leave_nothing),
		ON_BOTH(a_qp_works_on_after_a_refused_destruction),
		ON_WIDE(shared_receives_complete_once_in_any_order),
		ON_WIDE(a_destroyed_qp_gives_its_shared_receives_back),
		ON_WIDE(an_srq_keeps_its_receives_when_it_grows),
		ON_WIDE(an_xrc_entry_must_name_an_srq_of_its_cq),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
