// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Quiet words: no request may be left waiting for a doorbell that never comes. */
#include <pthread.h>
#include <sched.h>

#include "wide_guest.h"

#define USEC 1000
#define RACES 20000

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp from, to;

static u64 *word(u64 offset)
{
	return (u64 *)host(one, from.records + offset);
}

/* Post an empty write as a provider does. Returns the doorbell, if one is due. */
static u64 announce(void)
{
	u8 *sqe = host(one, from.sq + from.sq_pi++ % DEPTH * STRIDE);
	u64 value = (u64)from.qpn << 32 | from.sq_pi;

	put64(sqe, from.sq_pi);
	__atomic_store_n(word(0), value, __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return __atomic_load_n(word(16), __ATOMIC_RELAXED) ? 0 : value;
}

static bool post(void)
{
	u64 doorbell = announce();

	if (doorbell)
		ring(one, 0x5f000, doorbell);
	return doorbell;
}

static u64 executed(void)
{
	return one->adapter->stats[TERN_STAT_TX_REQUESTS];
}

static void a_busy_sq_needs_one_doorbell(void **state)
{
	connect_wide(&from, &to, 0, 0);
	assert_true(post());
	for (int i = 0; i < 100; i++) {
		assert_false(post());
		run_for(USEC);
	}
	assert_int_equal(executed(), 101);
	run_for(30 * USEC);
	assert_int_equal(sched_run(&fabric.sched, fabric.sched.now),
			 SCHED_NEVER);
	assert_true(post());
}

static void a_slow_sq_is_seldom_polled(void **state)
{
	int polled = 0;

	connect_wide(&from, &to, 0, 0);
	for (int i = 0; i < 1000; i++) {
		assert_true(post());
		polled += *word(16);
		run_for(30 * USEC);
	}
	assert_in_range(polled, 1, 10);
}

static void no_command_overtakes_a_request(void **state)
{
	connect_wide(&from, &to, 0, 0);
	post();
	assert_false(post());
	assert_int_equal(set_state(&from, 0), 0);
	assert_int_equal(executed(), 2);
	assert_int_equal(*word(16), 0);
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
	u64 seed = 1;

	for (int i = 1; i <= RACES; i++) {
		while (races_begun < i)
			sched_yield();
		for (u32 pause = next_random(&seed) % 400; pause; pause--)
			next_random(&seed);
		doorbell_on_its_way = announce();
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
			post();
			run_for(100);
		}
		assert_int_equal(*word(16), 1);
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
		ROCE_TEST(no_command_overtakes_a_request),
		ROCE_TEST(receives_ring_only_for_a_sender_that_waits),
		ROCE_TEST(no_wake_up_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
