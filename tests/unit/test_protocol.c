// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The reliable protocol and the QP's policy, on a simulated clock. */
#include "guest.h"

#define MIB (1 << 20)
#define MS NSEC_PER_MSEC

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;
static u64 local, remote;
static u32 key;

static void connect_with_memory(void)
{
	local = guest_alloc(one, 8 * MIB);
	remote = guest_alloc(two, 8 * MIB);
	key = make_mr(two, remote, 8 * MIB, ALL_RIGHTS);
	connect_pair(&a, &b);
}

static u64 count(const struct guest *guest, enum counter counter)
{
	return guest->adapter->counters[counter];
}

static void expect_after(u64 delay, u8 status)
{
	run_for(delay - MS);
	assert_null(next_cqe(&a));
	run_for(2 * MS);
	expect_cqe(&a, status);
}

static void set_link(struct guest *guest, bool up)
{
	guest->adapter->link.down = !up;
	link_changed(guest->adapter);
}

/* Three tries of 4.2 ms, doubled twice. */
static void dead_peer_exceeds_retries(void **state)
{
	use_policy("3e 03 0a 02 07 01 04 04");
	connect_with_memory();
	set_state(&b, 6);
	post_send(&a, 0, 0);
	expect_after(7 * (4096 << 10), 16);
	assert_int_equal(count(one, COUNT_RETRANSMITS), 2);
}

static void no_timeout_waits_for_ever(void **state)
{
	use_policy("3e 03 00 02 07 01 04 04");
	connect_with_memory();
	set_state(&b, 6);
	post_send(&a, 0, 0);
	run_for(1000 * NSEC_PER_SEC);
	assert_null(next_cqe(&a));
}

static void rnr_without_retries_fails_at_once(void **state)
{
	use_policy("3e 03 0e 07 00 14 04 04");
	connect_with_memory();
	post_send(&a, 0, 0);
	expect_cqe(&a, 1);
}

/* Timer 20 is 10.24 ms. */
static void rnr_retries_are_timed_and_counted(void **state)
{
	use_policy("3e 03 0e 07 03 14 04 04");
	connect_with_memory();
	post_send(&a, 0, 0);
	run_for(25 * MS);
	post_recv(&b, 0, 0);
	expect_after(6 * MS, 0);
	post_send(&a, 0, 0);
	expect_after(31 * MS, 1);
}

static void qp_rights_are_checked(void **state)
{
	use_policy("10 03 0e 07 07 01 04 04");
	connect_with_memory();
	post_rdma(&a, 1, local, 8, remote, key);
	expect_cqe(&a, 0);
	post_rdma(&a, 0, one->commands, 8, remote, key);
	expect_cqe(&a, 1);
	expect_bytes(host(two, remote), "0000000000000000");
	expect_bytes(host(two, two->aeq), "00000180");
}

static void no_reads_without_resources(void **state)
{
	use_policy("3e 03 0e 07 07 01 04 00");
	connect_with_memory();
	post_rdma(&a, 1, local, 8, remote, key);
	expect_cqe(&a, 1);
}

static void path_mtus_must_agree(void **state)
{
	a = make_qp(one, 0, 0);
	b = make_qp(two, 0, 0);
	use_policy("3e 03 0e 07 07 01 04 04");
	connect_to(&a, &b, 0, 0);
	use_policy("3e 02 0e 07 07 01 04 04");
	connect_to(&b, &a, 0, 0);
	post_recv(&b, guest_alloc(two, PAGE), PAGE);
	post_send(&a, BUS_BASE, 1000);
	expect_cqe(&a, 1);
}

static void only_the_extended_adapter_takes_a_policy(void **state)
{
	u8 command[128] = { [8] = 2, [11] = 1, [16] = 1 };

	make_qp(one, 0, 0);
	expect_bytes(one->adapter->pci.config + 0x50,
		     "09 00 0c 01 5445524e 03000000");
	assert_int_equal(run_command(one, 0x200, command), 0);
	command[69] = 6;
	assert_int_not_equal(run_command(one, 0x200, command), 0);
	command[69] = 0;
	fabric.extended = false;
	assert_int_not_equal(run_command(one, 0x200, command), 0);
	pci_reset(one->adapter);
	expect_bytes(one->adapter->pci.config + 0x40, "11 00");
}

static void reads_in_flight_are_limited(void **state)
{
	use_policy("3e 03 0e 07 07 01 02 02");
	connect_with_memory();
	for (int i = 0; i < 5; i++)
		post_rdma(&a, 1, local, 8, remote, key);
	assert_int_equal(count(one, COUNT_WIRE_TX_PACKETS), 2);
	for (int i = 0; i < 5; i++)
		expect_cqe(&a, 0);

	/* A requester that was promised more than the responder has */
	use_policy("3e 03 0e 07 07 01 03 02");
	connect_pair(&a, &b);
	for (int i = 0; i < 3; i++)
		post_rdma(&a, 1, local, 8, remote, key);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	expect_cqe(&a, 1);
}

static void credits_hold_sends_back(void **state)
{
	connect_with_memory();
	for (int i = 0; i < 4; i++)
		post_recv(&b, 0, 0);
	for (int i = 0; i < 20; i++)
		post_send(&a, 0, 0);
	run_for(0);
	/* The fifth is a probe. */
	assert_int_equal(count(one, COUNT_WIRE_TX_PACKETS), 5);
	assert_int_equal(count(two, COUNT_RNR_NAKS_SENT), 1);
}

static void lost_answers_are_given_again(void **state)
{
	connect_with_memory();
	two->adapter->link.impairment.loss = 100;
	post_add(&a, local, remote, key, 5);
	post_rdma(&a, 1, local + 8, 8, remote + 8, key);
	run_for(NSEC_PER_SEC);
	put64(host(two, remote + 8), 0x77);
	two->adapter->link.impairment.loss = 0;
	run_for(NSEC_PER_SEC);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	/* The atomic ran once, and the read ran again. */
	expect_bytes(host(two, remote), "05");
	expect_bytes(host(one, local), "0000000000000000 77");
}

static void sequence_nak_needs_no_timeout(void **state)
{
	connect_with_memory();
	one->adapter->link.impairment.loss = 100;
	post_rdma(&a, 0, local, 8, remote, key);
	one->adapter->link.impairment.loss = 0;
	post_rdma(&a, 0, local, 8 * 1024, remote, key);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	assert_int_equal(count(two, COUNT_SEQUENCE_NAKS_SENT), 1);
	assert_int_equal(count(one, COUNT_TIMEOUTS), 0);
}

static void live_qp_changes_path(void **state)
{
	connect_with_memory();
	memset(host(one, local), 1, MIB);
	post_rdma(&a, 0, local, MIB, remote, key);
	set_link(two, false);
	run_for(200 * MS);
	assert_null(next_cqe(&a));
	assert_int_equal(*host(two, remote + MIB - 1), 0);

	set_link(two, true);
	post_rdma(&a, 1, local + MIB, MIB, remote, key);
	run_for(NSEC_PER_SEC);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	assert_memory_equal(host(one, local), host(one, local + MIB), MIB);
	assert_int_equal(count(one, COUNT_DIRECT_MESSAGES), 1);
}

static void iwarp_only_stalls_or_waits(void **state)
{
	a = make_qp(one, 0, 0);
	b = make_qp(two, 0, 0);
	hand_over(&a, &b, 0);
	hand_over(&b, &a, 0);
	post_recv(&b, 0, 0);
	set_link(two, false);
	post_send(&a, 0, 0);
	run_for(100 * NSEC_PER_SEC);
	one->adapter->link.impairment =
		(struct impairment){ 100, .delay = 5 * MS };
	set_link(two, true);
	expect_after(5 * MS, 0);
}

static void iwarp_takes_a_policy(void **state)
{
	u8 command[128] = { [12] = 0x10, 4, 129 };

	expect_bytes(two->adapter->pci.config + 0x58, "0b000000");
	remote = guest_alloc(two, PAGE);
	key = make_mr(two, remote, PAGE, ALL_RIGHTS);
	a = make_qp(one, 0, 0);
	b = make_qp(two, 0, 0);
	put32(command + 8, b.qpn);
	assert_int_not_equal(run_command(two, 0x210, command), 0);
	command[14] = 4;
	assert_int_equal(run_command(two, 0x210, command), 0);
	hand_over(&a, &b, 0);
	hand_over(&b, &a, 0);
	post_rdma(&a, 1, guest_alloc(one, PAGE), 8, remote, key);
	expect_cqe(&a, 0);
	post_rdma(&a, 0, one->commands, 8, remote, key);
	expect_cqe(&a, 1);
	expect_bytes(host(two, remote), "0000000000000000");
}

static bool swallow(void *context, const u8 *frame, size_t length)
{
	((struct backlog *)context)->queued += length;
	return true;
}

/* Many QPs write to a guest that runs its own RoCE, and reads slowly. */
static void slow_guest_causes_no_storm(void **state)
{
	struct netdev *netdev = &two->adapter->netdev;
	struct test_qp qps[40];

	for (size_t i = 0; i < ARRAY_SIZE(qps); i++)
		connect_pair(&qps[i], &b);
	adapter_reset(two->adapter);
	netdev->deliver = swallow;
	netdev->context = &netdev->backlog;
	for (size_t i = 0; i < ARRAY_SIZE(qps); i++)
		post_rdma(&qps[i], 0, BUS_BASE, MIB, 0, 0);
	for (int i = 0; i < 100; i++) {
		run_for(100 * MS);
		backlog_drain(&netdev->backlog, 100);
		assert_in_range(netdev->backlog.queued -
					netdev->backlog.drained,
				1, MIB / 2);
	}
	assert_int_equal(count(one, COUNT_RETRANSMITS), 0);
	assert_null(next_cqe(&qps[39]));

	/* One that stops altogether is dead. */
	run_for(5 * NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(qps); i++)
		expect_cqe(&qps[i], 16);
	assert_int_equal(count(one, COUNT_RETRANSMITS), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOTH_PATHS(dead_peer_exceeds_retries),
		BOTH_PATHS(no_timeout_waits_for_ever),
		BOTH_PATHS(rnr_without_retries_fails_at_once),
		BOTH_PATHS(rnr_retries_are_timed_and_counted),
		BOTH_PATHS(qp_rights_are_checked),
		BOTH_PATHS(no_reads_without_resources),
		BOTH_PATHS(path_mtus_must_agree),
		ROCE_TEST(only_the_extended_adapter_takes_a_policy),
		WIRE_TEST(reads_in_flight_are_limited),
		WIRE_TEST(credits_hold_sends_back),
		WIRE_TEST(lost_answers_are_given_again),
		WIRE_TEST(sequence_nak_needs_no_timeout),
		ROCE_TEST(live_qp_changes_path),
		IWARP_TEST(iwarp_only_stalls_or_waits),
		IWARP_TEST(iwarp_takes_a_policy),
		WIRE_TEST(slow_guest_causes_no_storm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
