// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The switch and the timers. */
#include "guest.h"

static struct switch_port ports[3];
static int got[3];

static void count_frame(struct switch_port *port, const u8 *frame,
			size_t length)
{
	got[port - ports]++;
}

static void switch_learns(void **state)
{
	static struct ethernet_switch sw;

	switch_init(&sw);
	for (int i = 0; i < 3; i++) {
		ports[i] = (struct switch_port){ .mac = { 2, [5] = i },
						 .deliver = count_frame };
		switch_add(&sw, &ports[i]);
	}
#define SEND(from, size, ...) \
	switch_forward(&sw, &ports[from], (u8[14]){ __VA_ARGS__ }, size)
#define EXPECT_GOT(...) \
	assert_memory_equal(got, ((int[]){ __VA_ARGS__ }), sizeof(got))
	SEND(0, 14, 0xff);
	EXPECT_GOT(0, 1, 1);
	SEND(0, 13, 0xff);
	SEND(0, 14, 2, [5] = 2);
	EXPECT_GOT(0, 1, 2);
	SEND(0, 14, 4);
	EXPECT_GOT(0, 2, 3);
	SEND(1, 14, 2, [6] = 4);
	SEND(0, 14, 4);
	EXPECT_GOT(1, 3, 3);
	/* A port's own address cannot be claimed by another. */
	SEND(1, 14, 2, [6] = 2, [11] = 2);
	SEND(0, 14, 2, [5] = 2);
	EXPECT_GOT(2, 3, 4);
}

static struct timer timers[200];
static u64 due[ARRAY_SIZE(timers)];

static void expire(struct timer *timer)
{
	assert_int_equal(due[timer - timers], fabric.sched.now);
	due[timer - timers] = 0;
}

static void timers_expire_on_time(void **state)
{
	u64 seed = test_seed(3);

	sched_init(&fabric.sched);
	for (int step = 0; step < 50000; step++) {
		size_t i = next_random(&seed) % ARRAY_SIZE(timers);
		u64 delay = next_random(&seed) % 1000;

		timers[i].expire = expire;
		due[i] = delay > 200 ? fabric.sched.now + delay : 0;
		if (due[i])
			timer_start(&fabric.sched, &timers[i], delay);
		else
			timer_stop(&fabric.sched, &timers[i]);
		run_for(delay % 7);
	}
	run_for(1000);
	for (size_t i = 0; i < ARRAY_SIZE(timers); i++)
		assert_int_equal(due[i], 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(switch_learns),
		cmocka_unit_test(timers_expire_on_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
