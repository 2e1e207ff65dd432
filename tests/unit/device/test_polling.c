// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Quiet words: no request may be left waiting for a doorbell that never comes. */
#include <pthread.h>
#include <sched.h>

#include "device/wide_guest.h"

#define USEC 1000
#define RACES 20000

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp from, to;

static u64 *word(const struct test_qp *qp, u64 offset)
{
	return (u64 *)host(qp->guest, qp->records + offset);
}

/* Post an empty write as a provider does. Return the doorbell, if one is due. */
static u64 announce(struct test_qp *qp)
{
	u8 *sqe = host(qp->guest, qp->sq + qp->sq_pi++ % DEPTH * STRIDE);
	u64 value = (u64)qp->qpn << 32 | qp->sq_pi;

	put64(sqe, qp->sq_pi);
	__atomic_store_n(word(qp, 0), value, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return __atomic_load_n(word(qp, 16), __ATOMIC_RELAXED) ? 0 : value;
}

static bool post(struct test_qp *qp)
{
	u64 doorbell = announce(qp);

	if (doorbell)
		ring(qp->guest, 0x5f000, doorbell);
	return doorbell;
}

static u64 executed(void)
{
	return one->adapter->node.engine.stats[TERN_STAT_TX_REQUESTS];
}

static bool sleeps(void)
{
	return sched_run(&fabric.sched, fabric.sched.now) == SCHED_NEVER;
}

static void a_busy_sq_needs_one_doorbell(void **state)
{
	connect_wide(&from, &to, 0, 0);
	assert_true(post(&from));
	for (int i = 0; i < 100; i++) {
		assert_false(post(&from));
		run_for(USEC);
	}
	assert_int_equal(executed(), 101);
	run_for(30 * USEC);
	assert_true(sleeps());
	assert_true(post(&from));
}

static void a_slow_sq_is_seldom_polled(void **state)
{
	int polled = 0;

	connect_wide(&from, &to, 0, 0);
	for (int i = 0; i < 1000; i++) {
		assert_true(post(&from));
		polled += *word(&from, 16);
		run_for(30 * USEC);
	}
	assert_in_range(polled, 1, 10);
}

/* The first guest cannot run until the model sleeps: they share a core. */
static void an_answer_needs_no_doorbell(void **state)
{
	int doorbells = 0, lingered = 0;

	connect_wide(&from, &to, 0, 0);
	for (int i = 0; i < 1000; i++) {
		assert_true(post(&from));
		run_for(2 * USEC);
		doorbells += post(&to);
		run_for(USEC);
		lingered += !sleeps();
		run_for(30 * USEC);
	}
	assert_int_equal(two->adapter->node.engine.stats[TERN_STAT_TX_REQUESTS],
			 1000);
	assert_in_range(doorbells, 1, 20);
	assert_in_range(lingered, 1, 30);
}

static void late_answers_are_seldom_awaited(void **state)
{
	int awaited = 0;

	connect_wide(&from, &to, 0, 0);
	for (int i = 0; i < 1000; i++) {
		post(&from);
		awaited += *word(&to, 16);
		run_for(30 * USEC);
		assert_true(post(&to));
		run_for(30 * USEC);
	}
	assert_in_range(awaited, 1, 10);
}

static void no_command_overtakes_a_request(void **state)
{
	connect_wide(&from, &to, 0, 0);
	post(&from);
	assert_false(post(&from));
	assert_int_equal(set_state(&from, 0), 0);
	assert_int_equal(executed(), 2);
	assert_int_equal(*word(&from, 16), 0);
}

static void receives_ring_only_for_a_sender_that_waits(void **state)
{
	u8 sqe[STRIDE] = {};
	struct srq_words {
		u64 record, other, quiet;
	} *words;

	make_srq(0, 0);
	words = (void *)host(two, BUS_BASE + two->allocated - PAGE);
	connect_wide(&from, &to, 0, 9);
	post_shared(0, 0, 0, 0);
	post_wide(&from, sqe, 2, 0);
	assert_int_equal(words->quiet, 1);
	post_wide(&from, sqe, 2, 0);
	run_for(USEC);
	assert_int_equal(words->quiet, 0);
	post_shared(1, 0, 0, 0);
	run_for(0);
	assert_int_equal(executed(), 2);
}

static _Atomic u64 doorbell_on_its_way;
static _Atomic int races_begun, races_run;

static void *race(void *unused)
{
	u64 seed = test_seed(1);

	for (int i = 1; i <= RACES; i++) {
		while (races_begun < i)
			sched_yield();
		for (u32 pause = next_random(&seed) % 400; pause; pause--)
			next_random(&seed);
		doorbell_on_its_way = announce(&from);
		races_run = i;
	}
	return NULL;
}

/* Another thread posts just as the model stops polling. */
static void no_wake_up_is_lost(void **state)
{
	pthread_t guest;

	connect_wide(&from, &to, 0, 0);
	assert_int_equal(pthread_create(&guest, NULL, race, NULL), 0);
	for (int i = 1; i <= RACES; i++) {
		for (int finds = 0; finds < 6; finds++) {
			post(&from);
			run_for(100);
		}
		assert_int_equal(*word(&from, 16), 1);
		races_begun = i;
		sched_run(&fabric.sched, fabric.sched.now + 30 * USEC);
		while (races_run < i)
			sched_yield();
		if (doorbell_on_its_way)
			ring(one, 0x5f000, doorbell_on_its_way);
		assert_int_equal(executed(), i * 7);
	}
	pthread_join(guest, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROCE_TEST(a_busy_sq_needs_one_doorbell),
		ROCE_TEST(a_slow_sq_is_seldom_polled),
		ROCE_TEST(an_answer_needs_no_doorbell),
		ROCE_TEST(late_answers_are_seldom_awaited),
		ROCE_TEST(no_command_overtakes_a_request),
		ROCE_TEST(receives_ring_only_for_a_sender_that_waits),
		ROCE_TEST(no_wake_up_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
