// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Timers, and the fair queue of waiting tasks. */
#include "base/support.h"
#include "base/wait_list.h"

static struct sched sched;
static struct timer timers[200];
static u64 due[ARRAY_SIZE(timers)];

static void expire(struct timer *timer)
{
	assert_int_equal(due[timer - timers], sched.now);
	due[timer - timers] = 0;
}

static void timers_expire_on_time(void **state)
{
	u64 seed = test_seed(3);

	sched_init(&sched);
	for (int step = 0; step < 50000; step++) {
		size_t i = next_random(&seed) % ARRAY_SIZE(timers);
		u64 delay = next_random(&seed) % 1000;

		timers[i].expire = expire;
		due[i] = delay > 200 ? sched.now + delay : 0;
		if (due[i])
			timer_start(&sched, &timers[i], delay);
		else
			timer_stop(&sched, &timers[i]);
		run_scheduler(&sched, delay % 7);
	}
	run_scheduler(&sched, 1000);
	for (size_t i = 0; i < ARRAY_SIZE(timers); i++)
		assert_int_equal(due[i], 0);
}

static struct wait_list list;
static struct task tasks[3];
static struct waiter waiters[ARRAY_SIZE(tasks)];
static unsigned int shares;
static char order[16];

/* Each task takes a share whenever it may, and comes back for more. */
static void want_share(struct task *task)
{
	struct waiter *waiter = &waiters[task - tasks];

	if (!wait_list_admits(&list, waiter))
		return;
	if (!shares) {
		wait_list_block(&list, waiter);
		return;
	}
	shares--;
	order[strlen(order)] = 'a' + (task - tasks);
	task_queue(&sched, task);
}

static void offer(unsigned int count)
{
	shares = count;
	wait_list_wake(&list);
	run_scheduler(&sched, 0);
}

static void waiters_take_turns(void **state)
{
	sched_init(&sched);
	wait_list_init(&list, &sched);
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		tasks[i].run = want_share;
		waiters[i].task = &tasks[i];
		task_queue(&sched, &tasks[i]);
	}
	run_scheduler(&sched, 0);
	offer(1);
	offer(4);
	assert_string_equal(order, "abcab");
	waiter_leave(&waiters[2]);
	offer(3);
	assert_string_equal(order, "abcababa");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timers_expire_on_time),
		cmocka_unit_test(waiters_take_turns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
