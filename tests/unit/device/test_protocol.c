// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The reliable protocol and the QP's policy, on a simulated clock. */
#include "device/guest.h"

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
	return guest->adapter->node.counters[counter];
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
	guest->adapter->node.port.link.down = !up;
	port_link_changed(&guest->adapter->node.port);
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
	fabric.config.extended = false;
	assert_int_not_equal(run_command(one, 0x200, command), 0);
	adapter_reset_function(one->adapter);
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
}

static void too_many_reads_are_refused(void **state)
{
	use_policy("3e 03 0e 07 07 01 03 02");
	connect_with_memory();
	for (u32 length = 8; length <= MIB; length <<= 8) {
		connect_pair(&a, &b);
		a.batching = true;
		for (int i = 0; i < 3; i++)
			post_rdma(&a, 1, local, length, remote, key);
		ring_sq(&a);
		expect_cqe(&a, 0);
		expect_cqe(&a, 0);
		expect_cqe(&a, 1);
	}
}

static void only_a_fence_waits_for_a_read(void **state)
{
	connect_with_memory();
	*host(two, remote) = 1;
	for (u64 fence = 0; fence < 2; fence++) {
		*host(one, local) = 0;
		a.batching = true;
		post_rdma(&a, 1, local, 1, remote, key);
		post_rdma(&a, 0, local, 1, remote + 1, key);
		host(one, a.sq + (a.sq_pi - 2) * 32)[3] |= fence;
		ring_sq(&a);
		expect_cqe(&a, 0);
		expect_cqe(&a, 0);
		assert_int_equal(*host(two, remote + 1), fence);
	}
}

static void a_missing_receive_is_counted(void **state)
{
	connect_with_memory();
	post_send(&a, 0, 0);
	run_for(0);
	assert_int_equal(count(two, COUNT_RNR_NAKS_SENT), 1);
}

static void a_send_without_a_receive_delays_the_drain(void **state)
{
	connect_with_memory();
	post_send(&a, 0, 0);
	post_send(&a, 0, 0);
	assert_int_equal(set_state(&a, 4), 0);
	run_for(10 * MS);
	post_recv(&b, 0, 0);
	post_recv(&b, 0, 0);
	run_for(10 * MS);
	expect_cqe(&a, 0);
	assert_int_equal(set_state(&a, 3), 0);
	expect_cqe(&a, 0);
}

static void frames_must_fit_both_netdevs(void **state)
{
	use_policy("3e 05 0a 02 07 01 04 04");
	connect_with_memory();
	for (int i = 0; i < 4; i++) {
		struct guest *narrow = &guests[i % 2];
		u64 before = count(narrow, COUNT_DROP_TOO_LONG);
		bool read = i / 2;

		assert_int_equal(word_command(one, 0x103, 9000), 0);
		assert_int_equal(word_command(two, 0x103, 9000), 0);
		assert_int_equal(word_command(narrow, 0x103, 1500), 0);
		connect_pair(&a, &b);
		post_rdma(&a, read, local, 1440, remote, key);
		expect_cqe(&a, 0);
		post_rdma(&a, read, local, 1460, remote, key);
		run_for(NSEC_PER_SEC);
		expect_cqe(&a, 16);
		assert_int_equal(count(narrow, COUNT_DROP_TOO_LONG),
				 before + 3);
	}
}

/* The receiver closes its QP in the moment in which it sees the message. */
static void a_due_acknowledgement_outlives_its_qp(void **state)
{
	connect_with_memory();
	for (int i = 0; i < 6; i++) {
		bool with_read = i / 3;

		connect_pair(&a, &b);
		post_recv(&b, 0, 0);
		post_send(&a, 0, 0);
		if (with_read)
			post_rdma(&a, 1, local, 8, remote, key);
		while (!next_cqe(&b))
			sched_run(&fabric.sched, fabric.sched.now);
		assert_int_equal(i % 3 == 2 ? word_command(two, 2, b.qpn) :
					      set_state(&b, i % 3 * 6),
				 0);
		expect_cqe(&a, 0);
	}
}

/* The write and the atomic have run, and wait for the read to complete. */
static void requests_in_flight_change_path(void **state)
{
	connect_with_memory();
	memset(host(two, remote), 1, MIB);
	put64(host(two, remote + MIB), 40);
	a.batching = true;
	post_rdma(&a, 1, local, MIB, remote, key);
	post_add(&a, local + MIB, remote + MIB, key, 2);
	post_rdma(&a, 0, local + 2 * MIB, 150 << 10, remote + 2 * MIB, key);
	ring_sq(&a);
	assert_null(next_cqe(&a));
	one->adapter->node.port.link.impairment.delay = MS;
	port_link_changed(&one->adapter->node.port);
	run_for(100 * MS);
	for (int i = 0; i < 3; i++)
		expect_cqe(&a, 0);
	assert_memory_equal(host(one, local), host(two, remote), MIB);
	expect_bytes(host(one, local + MIB), "28");
	expect_bytes(host(two, remote + MIB), "2a");
	assert_int_equal(count(one, COUNT_TIMEOUTS), 0);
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
	two->adapter->node.port.link.impairment.loss = 100;
	post_add(&a, local, remote, key, 5);
	post_rdma(&a, 1, local + 8, 8, remote + 8, key);
	run_for(NSEC_PER_SEC);
	put64(host(two, remote + 8), 0x77);
	two->adapter->node.port.link.impairment.loss = 0;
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
	one->adapter->node.port.link.impairment.loss = 100;
	post_rdma(&a, 0, local, 8, remote, key);
	one->adapter->node.port.link.impairment.loss = 0;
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
	one->adapter->node.port.link.impairment =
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

static void iwarp_refuses_too_many_reads(void **state)
{
	u8 command[128] = { [12] = ALL_RIGHTS, 1, 1 };

	connect_with_memory();
	put32(command + 8, b.qpn);
	assert_int_equal(run_command(two, 0x210, command), 0);
	a.batching = true;
	post_rdma(&a, 1, local, 8, remote, key);
	post_rdma(&a, 1, local, 8, remote, key);
	ring_sq(&a);
	expect_cqe(&a, 0);
	expect_cqe(&a, 1);
}

static bool swallow(void *context, const u8 *frame, size_t length)
{
	((struct backlog *)context)->queued += length;
	return true;
}

/* Many QPs write to a guest that runs its own RoCE, and reads slowly. */
static void slow_guest_causes_no_storm(void **state)
{
	struct netdev *netdev = &two->adapter->node.port.netdev;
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
		BOTH_PATHS(too_many_reads_are_refused),
		IWARP_TEST(iwarp_refuses_too_many_reads),
		BOTH_PATHS(only_a_fence_waits_for_a_read),
		IWARP_TEST(only_a_fence_waits_for_a_read),
		BOTH_PATHS(a_missing_receive_is_counted),
		BOTH_PATHS(a_send_without_a_receive_delays_the_drain),
		BOTH_PATHS(frames_must_fit_both_netdevs),
		BOTH_PATHS(a_due_acknowledgement_outlives_its_qp),
		ROCE_TEST(requests_in_flight_change_path),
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
