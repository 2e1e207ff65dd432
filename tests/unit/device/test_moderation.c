// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Adaptive moderation must save interrupts without delaying lone requests. */
#include "device/wide_guest.h"

#define USEC 1000
#define STEP (50 * USEC)

static struct guest *const one = &guests[0];
static struct test_qp from, to;
static u16 events;

static void arm(u32 known)
{
	ring(one, 0x79000, (u64)from.qpn << 32 | 1U << 31 | known);
}

static void connect_adaptive(void)
{
	connect_wide(&from, &to, 0, 0);
	cq_find(engine_of(one->adapter), from.qpn)->moderation.adaptive = true;
	events = 0;
	arm(0);
}

static void complete_one(void)
{
	post_wide(&from, (u8[STRIDE]){}, 0, 0);
}

static bool has_event(void)
{
	return one->adapter->node.engine.eqs[1].pi != events;
}

static void serve_event(void)
{
	ring(one, 0x108, 1U << 31 | ++events);
	while (next_cqe(&from))
		;
	put64(host(one, from.records + 8), from.cq_ci);
	arm(from.cq_ci);
}

static void a_stream_needs_few_events(void **state)
{
	connect_adaptive();
	for (int i = 0; i < 2000; i++) {
		complete_one();
		run_for(STEP);
		if (!has_event())
			continue;
		/* The guest's time for an interrupt */
		run_for(10 * STEP);
		serve_event();
	}
	assert_in_range(events, 2000 / 16, 2000 / 6);
	run_for(600 * USEC);
	if (has_event())
		serve_event();
	assert_int_equal(from.cq_ci, 2000);
}

/* The guest needs 10 µs for an entry. Return the size of the last batch. */
static u32 batch_at(u64 interval)
{
	u32 batch = 0;

	for (int i = 0; i < 500; i++) {
		for (batch = 0; !has_event(); batch++) {
			complete_one();
			run_for(interval);
		}
		run_for(batch * 10 * USEC);
		serve_event();
	}
	return batch;
}

static void only_a_dense_stream_waits_longer(void **state)
{
	connect_adaptive();
	assert_in_range(batch_at(10 * USEC), 8, 10);
	assert_int_equal(batch_at(6 * USEC), 32);
	assert_in_range(batch_at(25 * USEC), 3, 5);
}

static void expect_few_delays(int depth)
{
	int delayed = 0;

	connect_adaptive();
	for (int i = 0; i < 2000; i++) {
		for (int posted = 0; posted < depth; posted++)
			complete_one();
		delayed += !has_event();
		run_for(600 * USEC);
		assert_true(has_event());
		serve_event();
	}
	assert_in_range(delayed, 1, 20);
}

static void lone_requests_seldom_wait(void **state)
{
	expect_few_delays(1);
}

static void a_consumer_that_waits_for_all_seldom_waits_longer(void **state)
{
	expect_few_delays(8);
}

static void only_unknown_entries_give_an_event(void **state)
{
	connect_adaptive();
	complete_one();
	complete_one();
	ring(one, 0x108, 1U << 31 | ++events);
	arm(2);
	run_for(600 * USEC);
	assert_false(has_event());

	complete_one();
	arm(2);
	run_for(600 * USEC);
	assert_true(has_event());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROCE_TEST(a_stream_needs_few_events),
		ROCE_TEST(only_a_dense_stream_waits_longer),
		ROCE_TEST(lone_requests_seldom_wait),
		ROCE_TEST(a_consumer_that_waits_for_all_seldom_waits_longer),
		ROCE_TEST(only_unknown_entries_give_an_event),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
