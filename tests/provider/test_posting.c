// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The contract of posting: bad_wr, full queues, batches, doorbells and flushes. */
#include "rig.h"

static struct ibv_sge sges[TERN_WIDE_MAX_SGE + 1];

static u64 doorbell_value(u16 pi)
{
	return (u64)VECTOR_QPN << 32 | pi;
}

static u64 take_sq_doorbell(void)
{
	return take_doorbell(to_qp(rig.qp)->sq.doorbell);
}

static void a_bad_send_ends_its_list(void **state)
{
	struct ibv_send_wr *bad_wr, wrs[] = {
		{ 1, &wrs[1], .opcode = IBV_WR_SEND },
		{ 2, &wrs[2], sges, TERN_MAX_SEND_SGE + 1, IBV_WR_SEND },
		{ 3, NULL, .opcode = IBV_WR_SEND },
	};

	assert_int_equal(ibv_post_send(rig.qp, wrs, &bad_wr), EINVAL);
	assert_ptr_equal(bad_wr, &wrs[1]);
	assert_int_equal(take_sq_doorbell(), doorbell_value(1));

	assert_int_equal(post_send(rig.qp, 4, 0), 0);
	complete(TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_SEND, 1, TERN_WC_SUCCESS);
	expect_completion(1, IBV_WC_SUCCESS);
	expect_completion(4, IBV_WC_SUCCESS);
}

static void a_bad_receive_ends_its_list(void **state)
{
	struct ibv_recv_wr *bad_wr, wrs[] = {
		{ 1, &wrs[1] },
		{ 2, &wrs[2], sges, 4 },
		{ 3 },
	};

	assert_int_equal(ibv_post_recv(rig.qp, wrs, &bad_wr), EINVAL);
	assert_ptr_equal(bad_wr, &wrs[1]);
	wrs[1].num_sge = -1;
	assert_int_equal(ibv_post_recv(rig.qp, &wrs[1], &bad_wr), EINVAL);
	assert_int_equal(take_doorbell(to_qp(rig.qp)->rq.doorbell),
			 doorbell_value(1));
}

static void bad_sends_are_refused(void **state)
{
	static const char text[TERN_MAX_INLINE + 1];
	struct ibv_sge long_text = { (uintptr_t)text, sizeof(text) };
	struct ibv_sge huge[] = { { 0, 1U << 31 }, { 0, 1 } };
	struct ibv_sge short_word = { 0, 7 };
	const struct ibv_send_wr wrs[] = {
		{ 0, NULL, sges, -1, IBV_WR_SEND },
		{ 0, NULL, sges, -1, IBV_WR_SEND, IBV_SEND_INLINE },
		{ 0, NULL, huge, 2, IBV_WR_RDMA_WRITE },
		{ 0, NULL, huge, 2, IBV_WR_RDMA_READ },
		{ 0, NULL, &long_text, 1, IBV_WR_SEND, IBV_SEND_INLINE },
		{ 0, NULL, &short_word, 1, IBV_WR_ATOMIC_FETCH_AND_ADD },
		{ 0, NULL, NULL, 0, IBV_WR_ATOMIC_CMP_AND_SWP },
		{ .opcode = IBV_WR_TSO },
		{ .opcode = 1000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wrs); i++)
		assert_int_equal(post(rig.qp, wrs[i]), EINVAL);
	assert_int_equal(take_sq_doorbell(), 0);
}

static void each_type_has_its_opcodes(void **state)
{
	const struct ibv_send_wr write = { .opcode = IBV_WR_RDMA_WRITE };

	replace_qp(qp_attr(IBV_QPT_UC));
	assert_int_equal(post(rig.qp, write), 0);
	assert_int_equal(
		post(rig.qp,
		     (struct ibv_send_wr){ .opcode = IBV_WR_RDMA_READ }),
		EINVAL);
	replace_qp(qp_attr(IBV_QPT_UD));
	assert_int_equal(post(rig.qp, write), EINVAL);
	/* This datagram has no address handle. */
	assert_int_equal(post_send(rig.qp, 0, 0), EINVAL);
}

static void atomics_need_their_capability(void **state)
{
	struct ibv_sge word = { 0, 8 };
	const struct ibv_send_wr add = { 0, NULL, &word, 1,
					 IBV_WR_ATOMIC_FETCH_AND_ADD };

	assert_int_equal(post(rig.qp, add), 0);
	driver.flags &= ~TERN_CONTEXT_ATOMICS;
	reopen();
	assert_int_equal(post(rig.qp, add), EINVAL);
}

static void posts_wait_for_their_state(void **state)
{
	set_state(rig.qp, IBV_QPS_RESET);
	assert_int_equal(post_recv(rig.qp, 0), EINVAL);
	set_state(rig.qp, IBV_QPS_RTR);
	assert_int_equal(post_recv(rig.qp, 0), 0);
	assert_int_equal(post_send(rig.qp, 0, 0), EINVAL);
}

static void a_full_sq_has_room_after_a_poll(void **state)
{
	const struct ibv_send_wr largest = { 7, NULL, sges, TERN_MAX_SEND_SGE,
					     IBV_WR_RDMA_WRITE };
	u32 entries = rig.format == VECTOR_BASE ? TERN_SQE_MAX_SLOTS : 1;

	for (int i = 0; i < DEPTH; i++)
		assert_int_equal(post(rig.qp, largest), 0);
	assert_int_equal(post_send(rig.qp, 0, 0), ENOMEM);
	assert_int_equal(take_sq_doorbell(), doorbell_value(DEPTH * entries));

	/* The second request's completion also retires the unsignalled first. */
	complete(TERN_QUEUE_SEND, entries, TERN_WC_SUCCESS);
	assert_int_equal(post_send(rig.qp, 0, 0), ENOMEM);
	expect_completion(7, IBV_WC_SUCCESS);
	assert_int_equal(post(rig.qp, largest), 0);
	assert_int_equal(post(rig.qp, largest), 0);
	assert_int_equal(post_send(rig.qp, 0, 0), ENOMEM);
}

static void a_full_rq_has_room_after_a_poll(void **state)
{
	for (int i = 0; i < DEPTH; i++)
		assert_int_equal(post_recv(rig.qp, i), 0);
	assert_int_equal(post_recv(rig.qp, 0), ENOMEM);
	complete(TERN_QUEUE_RECV, 0, TERN_WC_SUCCESS);
	expect_completion(0, IBV_WC_SUCCESS);
	assert_int_equal(post_recv(rig.qp, 0), 0);
	assert_int_equal(post_recv(rig.qp, 0), ENOMEM);
}

static void counters_wrap(void **state)
{
	for (u32 i = 0; i < 70000; i++) {
		assert_int_equal(post_send(rig.qp, i, IBV_SEND_SIGNALED), 0);
		assert_int_equal(post_recv(rig.qp, ~i), 0);
		complete(TERN_QUEUE_SEND, (u16)i, TERN_WC_SUCCESS);
		complete(TERN_QUEUE_RECV, (u16)i, TERN_WC_SUCCESS);
		expect_completion(i, IBV_WC_SUCCESS);
		expect_completion(~i, IBV_WC_SUCCESS);
	}
}

static struct ibv_qp_ex *batch_of_sends(int count)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(rig.qp);

	ibv_wr_start(qp);
	for (int i = 0; i < count; i++)
		ibv_wr_send(qp);
	return qp;
}

static void a_batch_is_posted_whole_or_not_at_all(void **state)
{
	struct ibv_qp_ex *qp;

	assert_int_equal(ibv_wr_complete(batch_of_sends(DEPTH + 1)), ENOMEM);
	ibv_wr_abort(batch_of_sends(2));
	qp = batch_of_sends(2);
	ibv_wr_set_sge(qp, 1, 2, 3);
	ibv_wr_set_inline_data(qp, "a second payload", 16);
	ibv_wr_send(qp);
	assert_int_equal(ibv_wr_complete(qp), EINVAL);
	assert_int_equal(take_sq_doorbell(), 0);

	assert_int_equal(ibv_wr_complete(batch_of_sends(DEPTH)), 0);
	assert_int_equal(take_sq_doorbell(), doorbell_value(DEPTH));
}

static void a_quiet_queue_gets_no_doorbell(void **state)
{
	__le64 *record = to_qp(rig.qp)->sq.record;
	__le64 *quiet = (__le64 *)((uintptr_t)record ^ 16);

	*quiet = htole64(1);
	assert_int_equal(post_send(rig.qp, 0, 0), 0);
	assert_int_equal(le64toh(*record), doorbell_value(1));
	assert_int_equal(take_sq_doorbell(), 0);
	*quiet = 0;
	assert_int_equal(post_send(rig.qp, 0, 0), 0);
	assert_int_equal(take_sq_doorbell(), doorbell_value(2));
}

static void only_a_stopped_base_qp_asks_for_flushes(void **state)
{
	assert_int_equal(post_send(rig.qp, 1, 0), 0);
	assert_int_equal(driver.reflushes, 0);
	complete(TERN_QUEUE_SEND, 0, TERN_WC_RETRY_EXCEEDED);
	expect_completion(1, IBV_WC_RETRY_EXC_ERR);
	assert_int_equal(post_send(rig.qp, 2, 0), 0);
	assert_int_equal(post_recv(rig.qp, 3), 0);
	assert_int_equal(driver.reflushes, rig.format == VECTOR_BASE ? 2 : 0);
}

static void a_reset_restarts_the_queues(void **state)
{
	for (int iwarp = 0; iwarp < 2; iwarp++) {
		bool restarts = !iwarp || rig.format == VECTOR_WIDE;

		driver.iwarp = iwarp;
		reopen();
		assert_int_equal(post_send(rig.qp, 1, 0), 0);
		set_state(rig.qp, IBV_QPS_RESET);
		set_state(rig.qp, IBV_QPS_RTS);
		assert_int_equal(post_send(rig.qp, 2, 0), 0);
		assert_int_equal(take_sq_doorbell(),
				 doorbell_value(restarts ? 1 : 2));
	}
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		ON_BOTH(a_bad_send_ends_its_list),
		ON_BOTH(a_bad_receive_ends_its_list),
		ON_BOTH(bad_sends_are_refused),
		ON_WIDE(each_type_has_its_opcodes),
		ON_BOTH(atomics_need_their_capability),
		ON_BOTH(posts_wait_for_their_state),
		ON_BOTH(a_full_sq_has_room_after_a_poll),
		ON_BOTH(a_full_rq_has_room_after_a_poll),
		ON_BOTH(counters_wrap),
		ON_BOTH(a_batch_is_posted_whole_or_not_at_all),
		ON_WIDE(a_quiet_queue_gets_no_doorbell),
		ON_BOTH(only_a_stopped_base_qp_asks_for_flushes),
		ON_BOTH(a_reset_restarts_the_queues),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
