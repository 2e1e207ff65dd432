// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The rules that hold for every transport, seen by one that only takes notes. */
#include "verbs/lone_qp.h"
#include "verbs/qp_state.h"
#include "verbs/request.h"
#include "verbs/status.h"

#define WINDOW_TEST(f) cmocka_unit_test_setup_teardown(f, start, lone_qp_end)
#define NO_SUCH_OPCODE 31

static struct engine engine;
static unsigned int transmitted;
static int stopped_for;

static bool transmit(struct qp *qp, struct request *next, struct turn *turn)
{
	if (next) {
		transmitted++;
		send_window_transmitted(qp, next);
	}
	return next;
}

static void init(struct qp *qp)
{
	transmitted = 0;
	stopped_for = -1;
}

static void take_turn(struct qp *qp, struct turn *turn)
{
	send_window_run(qp, turn, transmit);
}

static void stop(struct qp *qp, enum stop_cause cause)
{
	stopped_for = cause;
}

static int start(void **state)
{
	static const struct transport_ops notes = { .init = init,
						    .take_turn = take_turn,
						    .stop = stop };
	static u64 counters[COUNTERS];

	lone_qp_start(&engine, counters, &notes);
	return 0;
}

static void answer_oldest(void)
{
	struct request oldest;

	assert_true(send_window_oldest(lone_qp, &oldest));
	send_window_complete(lone_qp, &oldest, NO_ERROR);
	qp_schedule(lone_qp);
	run_scheduler(&lone_sched, 0);
}

static void a_fence_waits_for_reads_but_not_for_writes(void **state)
{
	lone_qp_post(TERN_OP_READ, 0);
	lone_qp_post(TERN_OP_WRITE, 0);
	lone_qp_post(TERN_OP_SEND, TERN_SQE_FENCE);
	assert_int_equal(transmitted, 2);
	answer_oldest();
	assert_int_equal(transmitted, 3);
}

static void reads_keep_their_limit(void **state)
{
	lone_qp->policy.max_reads = 2;
	for (int i = 0; i < 4; i++)
		lone_qp_post(TERN_OP_READ, 0);
	assert_int_equal(transmitted, 2);
	answer_oldest();
	assert_int_equal(transmitted, 3);
}

static void an_error_waits_for_the_requests_before_it(void **state)
{
	lone_qp_post(TERN_OP_WRITE, 0);
	lone_qp_post(NO_SUCH_OPCODE, 0);
	lone_qp_post(TERN_OP_WRITE, 0);
	lone_qp_expect("");
	answer_oldest();
	lone_qp_expect("00 08 0f");
	assert_int_equal(transmitted, 1);
	assert_int_equal(stopped_for, STOP_FAILED);
}

static void a_draining_queue_only_repeats_what_it_has_started(void **state)
{
	lone_qp_post(TERN_OP_WRITE, 0);
	qp_set_state(lone_qp, TERN_ROCE_SQD);
	send_window_rewind(lone_qp);
	lone_qp_post(TERN_OP_WRITE, 0);
	answer_oldest();
	assert_int_equal(transmitted, 2);
	qp_set_state(lone_qp, TERN_ROCE_RTS);
	run_scheduler(&lone_sched, 0);
	assert_int_equal(transmitted, 3);
}

static void the_transport_learns_why_it_stops(void **state)
{
	qp_set_state(lone_qp, TERN_ROCE_ERROR);
	assert_int_equal(stopped_for, STOP_REQUESTED);
	engine_stop(&engine);
	assert_int_equal(stopped_for, STOP_ADAPTER_RESET);
}

/* A reason that the table lacks would complete its request as a success. */
static void every_error_has_a_status(void **state)
{
	for (enum reason reason = REASON_FLUSHED; reason < REASON_LINK_DOWN;
	     reason++) {
		u32 status =
			status_encode(error_of(reason), TERN_QUEUE_SEND, true);

		if (reason == REASON_NO_RECEIVE)
			continue;
		assert_true(status & TERN_CQE_STATUS);
		assert_true(status & TERN_CQE_EXACT_STATUS);
		if (reason >= REASON_NAK_INVALID_REQUEST)
			assert_int_not_equal(refusal_of(reason), REFUSAL_NONE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WINDOW_TEST(a_fence_waits_for_reads_but_not_for_writes),
		WINDOW_TEST(reads_keep_their_limit),
		WINDOW_TEST(an_error_waits_for_the_requests_before_it),
		WINDOW_TEST(a_draining_queue_only_repeats_what_it_has_started),
		WINDOW_TEST(the_transport_learns_why_it_stops),
		WINDOW_TEST(every_error_has_a_status),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
