// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Polling, also when the adapter writes entries that it should not. */
#include <stdio.h>

#include "rig.h"

#define RANDOM_ROUNDS 100000

static void entries_that_name_nothing_are_passed_over(void **state)
{
	assert_int_equal(post_send(rig.qp, 1, IBV_SEND_SIGNALED), 0);
	write_cqe(cqe_for(VECTOR_QPN + 1, TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS));
	write_cqe(cqe_for(~0U, TERN_QUEUE_XRC, 0, TERN_WC_SUCCESS));
	complete(TERN_QUEUE_RECV, 0, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_SEND, 1, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_SEND, 0x8000, TERN_WC_FLUSHED);
	expect_no_completion();

	complete(TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS);
	expect_completion(1, IBV_WC_SUCCESS);
	expect_no_completion();
}

static void a_number_beyond_the_table_names_no_qp(void **state)
{
	assert_int_equal(post_send(rig.qp, 1, IBV_SEND_SIGNALED), 0);
	write_cqe(cqe_for(VECTOR_QPN + TERN_MAX_QPS, TERN_QUEUE_SEND, 0,
			  TERN_WC_SUCCESS));
	expect_no_completion();
}

/* Taking such an entry would change that queue without its own CQ's lock. */
static void a_queue_of_another_cq_is_left_alone(void **state)
{
	struct ibv_cq *other = ibv_create_cq(rig.context, DEPTH, NULL, NULL, 0);
	struct ibv_qp_init_attr_ex attr = qp_attr(IBV_QPT_RC);

	attr.send_cq = other;
	replace_qp(attr);
	assert_int_equal(post_send(rig.qp, 1, IBV_SEND_SIGNALED), 0);
	assert_int_equal(post_send(rig.qp, 2, IBV_SEND_SIGNALED), 0);
	assert_int_equal(post_recv(rig.qp, 3), 0);
	complete(TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_SEND, 1, TERN_WC_GENERAL);
	complete(TERN_QUEUE_RECV, 0, TERN_WC_SUCCESS);
	expect_completion(3, IBV_WC_SUCCESS);
	replace_qp(qp_attr(IBV_QPT_RC));
	assert_int_equal(ibv_destroy_cq(other), 0);
}

static void the_middle_of_an_sqe_names_no_request(void **state)
{
	struct ibv_sge sge = {};

	assert_int_equal(post(rig.qp,
			      (struct ibv_send_wr){ 1, NULL, &sge, 1,
						    IBV_WR_RDMA_WRITE }),
			 0);
	complete(TERN_QUEUE_SEND, 1, TERN_WC_SUCCESS);
	expect_no_completion();
}

static void an_early_error_flushes_what_it_overtakes(void **state)
{
	for (int i = 0; i < 4; i++) {
		assert_int_equal(post_send(rig.qp, i,
					   i == 1 ? 0 : IBV_SEND_SIGNALED),
				 0);
		assert_int_equal(post_recv(rig.qp, 10 + i), 0);
	}
	complete(TERN_QUEUE_SEND, 3, TERN_WC_RETRY_EXCEEDED);
	complete(TERN_QUEUE_SEND, 0, TERN_WC_FLUSHED);
	complete(TERN_QUEUE_RECV, 1, TERN_WC_GENERAL);
	expect_completion(0, IBV_WC_WR_FLUSH_ERR);
	expect_completion(2, IBV_WC_WR_FLUSH_ERR);
	expect_completion(3, IBV_WC_RETRY_EXC_ERR);
	expect_completion(10, IBV_WC_WR_FLUSH_ERR);
	expect_completion(11, IBV_WC_GENERAL_ERR);
	expect_no_completion();
}

static struct tern_cqe random_cqe(void)
{
	const struct tern_qp *qp = to_qp(rig.qp);
	struct tern_cqe cqe;

	for (size_t i = 0; i < sizeof(cqe); i++)
		((u8 *)&cqe)[i] = random();
	/* Most entries come close to a request, or none would get far. */
	if (random() % 8) {
		bool is_send = random() % 2;
		u16 counter = (is_send ? qp->sq.pi : qp->rq.pi) -
			      random() % (5L * DEPTH);

		cqe.header &= ~htobe32(TERN_CQE_QUEUE |
				       (random() % 2 ? TERN_CQE_STATUS : 0));
		cqe.header |= htobe32(FIELD_PREP(TERN_CQE_QUEUE, !is_send));
		cqe.qpn = htobe32(VECTOR_QPN);
		cqe.counter = htobe32(counter);
	}
	return cqe;
}

/* Sends have even ids and receives odd ones, and both kinds count upwards. */
static void random_entries_complete_nothing_twice(void **state)
{
	const char *setting = getenv("TERN_SEED");
	unsigned int seed = setting ? strtoul(setting, NULL, 10) : 1;
	struct ibv_sge sges[TERN_MAX_SEND_SGE] = {};
	u64 next[2] = { 0, 1 }, lowest[2] = {};
	unsigned int completions = 0;

	printf("# TERN_SEED=%u\n", seed);
	srandom(seed);
	for (int round = 0; round < RANDOM_ROUNDS; round++) {
		struct ibv_send_wr wr = { next[0],
					  NULL,
					  sges,
					  (int)(random() % 7),
					  IBV_WR_RDMA_WRITE,
					  random() % 2 ? IBV_SEND_SIGNALED :
							 0 };
		struct ibv_wc wc;
		int polled;

		next[0] += post(rig.qp, wr) ? 0 : 2;
		next[1] += post_recv(rig.qp, next[1]) ? 0 : 2;
		write_cqe(random_cqe());
		while ((polled = ibv_poll_cq(rig.cq, 1, &wc)) == 1) {
			assert_in_range(wc.wr_id, lowest[wc.wr_id % 2],
					next[wc.wr_id % 2] - 1);
			assert_in_range(wc.status, 0, IBV_WC_GENERAL_ERR);
			lowest[wc.wr_id % 2] = wc.wr_id + 1;
			completions++;
		}
		assert_int_equal(polled, 0);
	}
	assert_true(completions > RANDOM_ROUNDS / 100);
}

static void a_wide_cq_publishes_its_ci(void **state)
{
	assert_int_equal(post_recv(rig.qp, 1), 0);
	complete(TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS);
	complete(TERN_QUEUE_RECV, 0, TERN_WC_SUCCESS);
	expect_completion(1, IBV_WC_SUCCESS);
	assert_int_equal(le64toh(*to_cq(rig.cq)->buffer.records), 2);
}

static void an_overrun_of_a_base_cq_shows_for_good(void **state)
{
	struct ibv_wc wc;

	for (int i = 0; i < rig.cq->cqe; i++)
		complete(TERN_QUEUE_SEND, 0, TERN_WC_FLUSHED);
	expect_no_completion();
	for (int i = 0; i <= rig.cq->cqe; i++)
		complete(TERN_QUEUE_SEND, 0, TERN_WC_FLUSHED);
	assert_int_equal(ibv_poll_cq(rig.cq, 1, &wc), -EOVERFLOW);
	assert_int_equal(ibv_poll_cq(rig.cq, 1, &wc), -EOVERFLOW);
}

static void the_extended_poll_has_timestamps(void **state)
{
	struct tern_cqe cqe =
		cqe_for(VECTOR_QPN, TERN_QUEUE_RECV, 0, TERN_WC_SUCCESS);
	struct ibv_cq_ex *cq = &to_cq(rig.cq)->verbs.cq_ex;
	struct ibv_poll_cq_attr attr = {};

	assert_int_equal(ibv_start_poll(cq, &attr), ENOENT);
	assert_int_equal(post_recv(rig.qp, 1), 0);
	cqe.length = htobe32(5);
	cqe.time_high = htobe32(6);
	cqe.time_low = htobe32(7);
	write_cqe(cqe);
	assert_int_equal(ibv_start_poll(cq, &attr), 0);
	assert_int_equal(cq->wr_id, 1);
	assert_int_equal(ibv_wc_read_opcode(cq), IBV_WC_RECV);
	assert_int_equal(ibv_wc_read_byte_len(cq), 5);
	assert_int_equal(ibv_wc_read_completion_ts(cq), 0x600000007);
	assert_int_equal(ibv_next_poll(cq), ENOENT);
	ibv_end_poll(cq);
}

static void destroying_a_qp_removes_only_its_entries(void **state)
{
	struct ibv_qp *other = make_qp(qp_attr(IBV_QPT_RC));

	/* The entries are to lie across the end of the ring. */
	while (rig.written < to_cq(rig.cq)->depth - 3) {
		complete(TERN_QUEUE_SEND, 0, TERN_WC_SUCCESS);
		expect_no_completion();
	}
	for (int i = 0; i < 3; i++) {
		assert_int_equal(post_recv(rig.qp, i), 0);
		assert_int_equal(post_recv(other, 10 + i), 0);
		complete(TERN_QUEUE_RECV, i, TERN_WC_SUCCESS);
		write_cqe(cqe_for(other->qp_num, TERN_QUEUE_RECV, i,
				  TERN_WC_SUCCESS));
	}
	assert_int_equal(ibv_destroy_qp(other), 0);
	assert_int_equal(rig.written - to_cq(rig.cq)->ci, 3);
	for (int i = 0; i < 3; i++)
		expect_completion(i, IBV_WC_SUCCESS);
	expect_no_completion();
}

static void flush_during_destruction(void)
{
	assert_int_equal(driver.holds, 1);
	complete(TERN_QUEUE_RECV, 0, TERN_WC_FLUSHED);
	expect_no_completion();
}

static void destroy_with_held_event(void)
{
	assert_int_equal(post_recv(rig.qp, 1), 0);
	driver.event_held = true;
	replace_qp(qp_attr(IBV_QPT_RC));
	assert_int_equal(driver.holds, 0);
}

static void the_flush_of_a_destruction_is_hidden(void **state)
{
	__le64 *doorbell = tern_doorbell(to_context(rig.context),
					 TERN_CQ_DOORBELL, to_cq(rig.cq)->cqn);
	struct ibv_qp *other = make_qp(qp_attr(IBV_QPT_RC));
	struct ibv_comp_channel channel = {};

	rig.cq->channel = &channel;
	driver.on_destroy_qp = flush_during_destruction;
	destroy_with_held_event();
	assert_int_equal(driver.deliveries, 0);
	assert_true(take_doorbell(doorbell) & TERN_DB_ARM);

	/* This time the event also stands for another QP's completion. */
	driver.on_destroy_qp = NULL;
	assert_int_equal(post_recv(other, 2), 0);
	write_cqe(cqe_for(other->qp_num, TERN_QUEUE_RECV, 0, TERN_WC_SUCCESS));
	destroy_with_held_event();
	assert_int_equal(driver.deliveries, 1);
	assert_int_equal(take_doorbell(doorbell), 0);
	expect_completion(2, IBV_WC_SUCCESS);
	rig.cq->channel = NULL;
	assert_int_equal(ibv_destroy_qp(other), 0);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		ON_BOTH(entries_that_name_nothing_are_passed_over),
		ON_BOTH(a_number_beyond_the_table_names_no_qp),
		ON_BOTH(a_queue_of_another_cq_is_left_alone),
		ON_BASE(the_middle_of_an_sqe_names_no_request),
		ON_BOTH(an_early_error_flushes_what_it_overtakes),
		ON_BOTH(random_entries_complete_nothing_twice),
		ON_WIDE(a_wide_cq_publishes_its_ci),
		ON_BASE(an_overrun_of_a_base_cq_shows_for_good),
		ON_WIDE(the_extended_poll_has_timestamps),
		ON_BOTH(destroying_a_qp_removes_only_its_entries),
		ON_BASE(the_flush_of_a_destruction_is_hidden),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
