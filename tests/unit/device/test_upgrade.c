// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The event sequence of arms, and an upgrade, which acts on doorbell records. */
#include "device/upgrade.h"
#include "device/wide_guest.h"

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;

static void arm(u64 count, u32 sequence)
{
	u64 value = count << 56 | (u64)a.qpn << 32 | 1U << 31 | sequence << 28 |
		    a.cq_ci;

	put64(host(one, a.records + 16), value);
	ring(one, 0x79000, value);
}

static void take_event(u32 taken)
{
	put64(host(one, one->records + 8), 1U << 31 | taken);
	ring(one, 0x108, 1U << 31 | taken);
}

static void post_empty_write(void)
{
	post_rdma(&a, 0, 0, 0, 0, 0);
	put64(host(one, a.records), (u64)a.qpn << 32 | a.sq_pi);
}

static u64 events_after_a_write(void)
{
	post_empty_write();
	expect_cqe(&a, 0);
	return interrupts(one, 1);
}

static void upgrade(struct guest *guest)
{
	upgrade_start(guest->adapter, NSEC_PER_MSEC);
}

static void an_arm_whose_sequence_is_behind_is_discarded(void **state)
{
	connect_pair(&a, &b);
	for (u32 events = 0; events < 6; events++) {
		arm(2 * events, events % 4);
		assert_int_equal(events_after_a_write(), 1);
		take_event(events + 1);
		arm(2 * events + 1, events % 4);
		assert_int_equal(events_after_a_write(), 0);
	}
	assert_int_equal(one->adapter->node.counters[COUNT_REPEATED_ARMS], 6);
}

static void requests_and_events_come_through_an_upgrade(void **state)
{
	connect_pair(&a, &b);
	arm(0, 0);
	assert_int_equal(events_after_a_write(), 1);
	upgrade(one);
	take_event(1);
	arm(1, 1);
	post_empty_write();
	post_empty_write();
	assert_null(next_cqe(&a));
	run_for(NSEC_PER_MSEC);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	assert_int_equal(interrupts(one, 1), 1);
}

static void an_upgrade_repeats_nothing(void **state)
{
	connect_pair(&a, &b);
	arm(0, 0);
	assert_int_equal(events_after_a_write(), 1);
	take_event(1);
	upgrade(one);
	run_for(NSEC_PER_MSEC);
	assert_null(next_cqe(&a));
	assert_int_equal(events_after_a_write(), 0);
}

static void a_command_waits_for_the_end_of_an_upgrade(void **state)
{
	const u8 *reply = host(one, one->replies + one->command_pi / 4 * 32);
	u16 pi = one->command_pi + 4;

	upgrade(one);
	put64(host(one, one->commands + one->command_pi * 32),
	      3ULL << 52 | 0x102 << 16 | pi);
	put64(host(one, one->records), pi);
	ring(one, 0x200, pi);
	expect_bytes(reply, "00");
	run_for(NSEC_PER_MSEC);
	expect_bytes(reply, "80020200");
}

static u64 first_arm_after_an_upgrade(bool idle_value)
{
	connect_pair(&a, &b);
	if (idle_value)
		put64(host(one, a.records + 16),
		      0xffULL << 56 | (u64)a.qpn << 32 | 3 << 28);
	upgrade(one);
	run_for(NSEC_PER_MSEC);
	arm(0, 0);
	return events_after_a_write();
}

static void a_record_needs_its_idle_value(void **state)
{
	assert_int_equal(first_arm_after_an_upgrade(false), 0);
	assert_int_equal(first_arm_after_an_upgrade(true), 1);
}

static void wide_queues_come_through_an_upgrade(void **state)
{
	make_srq(0, 0);
	connect_wide(&a, &b, 0, 9);
	upgrade(one);
	upgrade(two);
	ring(one, 0x79000, (u64)a.qpn << 32 | 1U << 31);
	post_shared(1, 0, 0, 0);
	post_wide(&a, (u8[STRIDE]){}, 2, 0);
	put64(host(one, a.records), a.sq_pi);
	assert_null(next_cqe(&a));
	run_for(NSEC_PER_MSEC);
	expect_cqe(&a, 0);
	expect_cqe(&b, 0);
	assert_int_equal(interrupts(one, 1), 1);
}

static void a_reset_ends_an_upgrade(void **state)
{
	upgrade(one);
	registers_write(one->adapter, 0x10, 1, 4);
	run_for(NSEC_PER_MSEC);
	guest_start(one);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BASE_TEST(an_arm_whose_sequence_is_behind_is_discarded),
		BASE_TEST(requests_and_events_come_through_an_upgrade),
		BASE_TEST(an_upgrade_repeats_nothing),
		BASE_TEST(a_command_waits_for_the_end_of_an_upgrade),
		BASE_TEST(a_record_needs_its_idle_value),
		ROCE_TEST(wide_queues_come_through_an_upgrade),
		BASE_TEST(a_reset_ends_an_upgrade),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
