// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Work requests. */
#include "device/guest.h"

#define MIB (1 << 20)

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;

static void completion_layouts(void **state)
{
	u8 sqe[32] = { [8] = 1, 2, 3, 4, 3, [16] = 'x', 'y', 'z' };
	u64 target = guest_alloc(two, PAGE);

	connect_pair(&a, &b);
	post_recv(&b, target, 3);
	post_sqe(&a, sqe, 1, 3, 3ULL << 56 | 1 << 25 | SIGNALLED);
	expect_bytes(expect_cqe(&b, 0),
		     "800c0100 00000000 00000002 04030201 00000003");
	expect_bytes(expect_cqe(&a, 0),
		     "80030000 00000000 00000002 00000000 00000003");
	assert_string_equal((char *)host(two, target), "xyz");
}

static void query_shows_psns(void **state)
{
	connect_pair(&a, &b);
	post_recv(&b, guest_alloc(two, PAGE), PAGE);
	post_send(&a, BUS_BASE, 2049);
	assert_int_equal(word_command(one, 17, a.qpn), 0);
	assert_int_equal(one->result[0], 3ULL << 48 | 100ULL << 24 | 1);
}

static u64 make_table(u64 first, u64 count, long step)
{
	u64 table = guest_alloc(two, count * 8);

	for (u64 i = 0; i < count; i++)
		put64(host(two, table + i * 8), first + i * step);
	return table;
}

/* The MR's pages run backwards through memory. */
static void every_table_level(void **state)
{
	const u64 start = 0x7000123, pages = 1030;
	u64 data = guest_alloc(two, pages * PAGE),
	    source = guest_alloc(one, 5 * MIB);
	u64 last = data + (pages - 1) * PAGE, seed = test_seed(1);
	u64 tops[4] = { 0, make_table(last, pages, -PAGE) };

	tops[2] = make_table(tops[1], 3, PAGE);
	tops[3] = make_table(tops[2], 1, 0);
	connect_pair(&a, &b);
	for (u32 level = 0; level < 4; level++) {
		u32 count = level ? pages : 4, length = count * PAGE - 0x123;
		u8 command[128] = {};

		put32(command + 8,
		      1U << 31 | (level > 1) << 28 | 7 << 20 | level);
		put32(command + 12, PD << 12 | ALL_RIGHTS);
		put64(command + 16, start);
		put32(command + 24, length);
		put32(command + 28, 12 << 27 | level << 20 | count);
		put64(command + 32, tops[level]);
		for (int i = 0; !level && i < 4; i++)
			put64(command + 32 + 8 * i, last - i * PAGE);
		assert_int_equal(run_command(two, 8, command), 0);

		for (u32 i = 0; i < length; i += 4)
			put32(host(one, source + i), next_random(&seed));
		post_rdma(&a, 0, source, length, start, level << 8 | 7);
		expect_cqe(&a, 0);
		for (u32 i = 1; i < count; i++)
			assert_memory_equal(
				host(two, last - i * PAGE),
				host(one, source + i * PAGE - 0x123), PAGE);
	}
}

static void pages_must_cover_the_mr(void **state)
{
	u8 command[128] = { [11] = 0x80 };

	put64(command + 16, 1);
	put32(command + 24, PAGE);
	put32(command + 28, 12 << 27 | 1);
	assert_int_not_equal(run_command(one, 8, command), 0);
}

/* A @page_shift of 0 names no size. The MR gets two pages, the later first. */
static void fast_register(u64 first, u64 second, u32 page_shift)
{
	u8 sqe[64] = {};

	put32(sqe + 16, 2 << (page_shift ?: 12));
	put32(sqe + 20, 0x900);
	put32(sqe + 24, 2 << 12 | ALL_RIGHTS | !!page_shift);
	put32(sqe + 28, page_shift ?: 0xa5a5a5a5);
	put64(sqe + 32, second);
	put64(sqe + 40, first);
	post_sqe(&b, sqe, 2, 14, SIGNALLED);
}

static void fast_registration_names_its_page_size(void **state)
{
	u8 command[128] = { [8] = 9 }, invalidate[32] = { [21] = 9 };
	const u64 first = BUS_BASE + 16 * MIB, second = first + 2 * MIB;
	const u32 shifts[] = { 16, 0, 21 };

	put32(command + 12, PD << 12 | 1 << 6 | ALL_RIGHTS);
	put32(command + 28, 12 << 27 | 1 << 20 | 8);
	assert_int_equal(run_command(two, 8, command), 0);
	connect_pair(&a, &b);
	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++) {
		u64 page = 1ULL << (shifts[i] ?: 12);

		fast_register(first, second, shifts[i]);
		expect_cqe(&b, 0);
		memset(host(one, first), i + 1, 2);
		post_rdma(&a, 0, first, 2, page - 1, 0x900);
		expect_cqe(&a, 0);
		assert_int_equal(*host(two, second + page - 1), i + 1);
		assert_int_equal(*host(two, first), i + 1);
		post_sqe(&b, invalidate, 1, 15, SIGNALLED);
		expect_cqe(&b, 0);
	}
	fast_register(first, second, 11);
	expect_cqe(&b, 11);
}

static void remote_faults_have_their_statuses(void **state)
{
	u64 target = guest_alloc(two, PAGE);
	u32 key = make_mr(two, target, PAGE, ALL_RIGHTS);
	const struct {
		u64 addr;
		u32 key;
		u8 status;
	} faults[] = {
		{ target, key + 1, 3 },
		{ target, DMA_KEY, 3 },
		{ target + PAGE - 7, key, 4 },
		{ target, make_mr(two, target, PAGE, 0x1e), 5 },
		{ -4, key, 7 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		const u8 *event = host(two, two->aeq + 16 * i);

		connect_pair(&a, &b);
		post_rdma(&a, 0, one->commands, 8, faults[i].addr,
			  faults[i].key);
		expect_cqe(&a, faults[i].status);
		expect_bytes(event, "00000280");
		assert_int_equal(event[4], b.qpn);
	}
}

static void user_qps_name_no_bus_addresses(void **state)
{
	for (int fast_register = 0; fast_register < 2; fast_register++) {
		u64 pages = word_command(one, 0x108, 7) ? 0 : one->result[0];

		a = make_qp(one, 0, pages);
		connect_to(&a, &a, 0, 0);
		if (fast_register)
			post_sqe(&a, (u8[32]){}, 1, 14, 0);
		else
			post_send(&a, BUS_BASE, 8);
		ring(one, (u16)pages * PAGE, (u64)a.qpn << 32 | 1);
		expect_cqe(&a, fast_register ? 12 : 10);
	}
}

static const u8 *exchange_datagram(u32 qkey)
{
	u8 ah[128] = { [8] = PD, [12] = 3 },
	   sqe[64] = { [12] = 2, [24] = 3, [32] = 'h', 'i' };
	u64 target = guest_alloc(two, PAGE);

	a = make_qp(one, 1, 0);
	b = make_qp(two, 1, 0);
	connect_to(&a, &b, 0, 0);
	connect_to(&b, &a, 0, 0);
	put_av(ah + 16, two);
	run_command(one, 15, ah);
	post_recv(&b, target, 42);
	put32(sqe + 16, qkey);
	put32(sqe + 20, b.qpn);
	post_sqe(&a, sqe, 2, 2, 2ULL << 56 | 1 << 25 | SIGNALLED);
	expect_cqe(&a, 0);
	return host(two, target);
}

static void datagram_over_ipv4(void **state)
{
	expect_bytes(exchange_datagram(0x80010000) + 20,
		     "45200038 00004000 4011b691 c0000201 c0000202 6869");
	expect_bytes(expect_cqe(&b, 0) + 16,
		     "0000002a 00000000 00000000 00000002");
	exchange_datagram(1);
	assert_null(next_cqe(&b));
}

static void datagram_over_ipv6(void **state)
{
	for (struct guest *guest = one; guest <= two; guest++) {
		u8 command[128] = { [10] = 1 };

		memcpy(guest->gid, (u8[15]){ 0x20, 0x01, 0x0d, 0xb8 }, 15);
		memcpy(command + 12, guest->gid, 16);
		assert_int_equal(run_command(guest, 14, command), 0);
	}
	expect_bytes(exchange_datagram(0x80010000),
		     "62012345 00241140 20010db8000000000000000000000001 "
		     "20010db8000000000000000000000002 6869");
	expect_bytes(expect_cqe(&b, 0) + 28, "80000002");
}

static void waiting_for_a_receive_costs_nothing(void **state)
{
	connect_pair(&a, &b);
	post_send(&a, 0, 0);
	run_for(100 * NSEC_PER_SEC);
	assert_null(next_cqe(&a));
	assert_int_equal(sched_run(&fabric.sched, fabric.sched.now),
			 SCHED_NEVER);
	post_recv(&b, 0, 0);
	expect_cqe(&a, 0);
}

static void expect_retries_exceeded(void)
{
	run_for(3600 * NSEC_PER_MSEC);
	assert_null(next_cqe(&a));
	run_for(100 * NSEC_PER_MSEC);
	expect_cqe(&a, 16);
}

static void peer_goes_during_the_wait(void **state)
{
	connect_pair(&a, &b);
	post_send(&a, 0, 0);
	adapter_unplug(two->adapter);
	expect_retries_exceeded();
}

static void wrong_psn_gets_no_answer(void **state)
{
	a = make_qp(one, 0, 0);
	b = make_qp(two, 0, 0);
	connect_to(&a, &b, 5, 0);
	connect_to(&b, &a, 0, 4);
	post_recv(&b, 0, 0);
	post_send(&a, 0, 0);
	run_for(4 * NSEC_PER_SEC);
	expect_cqe(&a, 16);
	assert_null(next_cqe(&b));
}

static void long_messages_take_turns(void **state)
{
	u64 target = guest_alloc(two, 8 * MIB);
	u32 key = make_mr(two, target, 8 * MIB, ALL_RIGHTS);
	struct test_qp c, d;

	connect_pair(&a, &b);
	connect_pair(&c, &d);
	post_rdma(&a, 0, BUS_BASE, 8 * MIB, target, key);
	post_rdma(&c, 0, BUS_BASE, MIB / 2, target, key);
	for (int turns = 0; turns < 4; turns++)
		sched_run(&fabric.sched, 0);
	assert_non_null(next_cqe(&c));
	assert_null(next_cqe(&a));

	/* Its MR goes in mid-transfer. */
	assert_int_equal(word_command(two, 9, key >> 8), 0);
	expect_cqe(&a, 3);
}

static void reflush_completes_each_wqe_once(void **state)
{
	u8 reflush[128] = { [12] = 3, [16] = 1 };

	connect_pair(&a, &b);
	put32(reflush + 8, a.qpn);
	assert_int_equal(run_command(one, 6, reflush), 0);
	run_for(0);
	assert_null(next_cqe(&a));

	post_sqe(&a, (u8[64]){}, 2, 2, 0);
	set_state(&a, 6);
	expect_bytes(expect_cqe(&a, 15), "8002000f 00000000");
	for (int i = 0; i < 2; i++)
		assert_int_equal(run_command(one, 6, reflush), 0);
	expect_bytes(expect_cqe(&a, 15), "8000000f 00000002");
	expect_bytes(expect_cqe(&a, 15), "8004010f 00000000");
	ring(one, 0x5f000, (u64)a.qpn << 32 | 2);
	assert_null(next_cqe(&a));
}

static void reset_restarts_the_counters(void **state)
{
	connect_pair(&a, &b);
	post_recv(&b, 0, 0);
	assert_int_equal(set_state(&b, 0), 0);
	connect_to(&b, &a, 100, 0xfffffe);
	post_send(&a, 0, 0);
	run_for(0);
	assert_null(next_cqe(&b));
	b.rq_pi = 0;
	post_recv(&b, 0, 0);
	expect_bytes(expect_cqe(&b, 0) + 4, "00000000");
}

static void iwarp_holds_traffic_for_the_peer(void **state)
{
	a = make_qp(one, 0xa5, 0);
	b = make_qp(two, 0xa5, 0);
	post_recv(&b, 0, 0);
	hand_over(&a, &b, 0);
	post_send(&a, 0, 0);
	run_for(10 * NSEC_PER_SEC);
	assert_null(next_cqe(&a));
	hand_over(&b, &a, 0);
	expect_cqe(&a, 0);
	expect_cqe(&b, 0);
}

static void iwarp_checks_sequence_numbers(void **state)
{
	a = make_qp(one, 0, 0);
	b = make_qp(two, 0, 0);
	post_recv(&b, 0, 0);
	hand_over(&a, &b, 0);
	hand_over(&b, &a, 1);
	post_send(&a, 0, 0);
	run_for(20 * NSEC_PER_SEC);
	expect_cqe(&a, 16);
}

/* Each SQE ends in one completion, and memory outside the MR stays clean. */
static void junk_requests_stay_contained(void **state)
{
	static const u8 zeroes[PAGE];
	u64 seed = test_seed(7), target = guest_alloc(two, 3 * PAGE) + PAGE;
	u32 key = make_mr(two, target, PAGE, ALL_RIGHTS);

	for (int round = 0; round < 600; round++) {
		u64 slots = next_random(&seed) % 4 + 1;
		u32 length = next_random(&seed) % 97;
		u8 sqe[128];

		for (size_t i = 0; i < sizeof(sqe); i += 4)
			put32(sqe + i, next_random(&seed));
		put32(sqe + 12, length);
		put32(sqe + 16, key);
		put64(sqe + 20, target - 64 + next_random(&seed) % 2 * PAGE +
					next_random(&seed) % 128);
		connect_pair(&a, &b);
		post_recv(&b, target, 50);
		post_sqe(&a, sqe, slots,
			 round % 2 ? 0 : next_random(&seed) % 32,
			 (u64)length << 56 | (round % 3 > 0) << 25 | SIGNALLED);
		run_for(0);
		assert_in_range(next_cqe(&a)[1], 0, 18);
		assert_null(next_cqe(&a));
	}
	assert_memory_equal(host(two, target - PAGE), zeroes, PAGE);
	assert_memory_not_equal(host(two, target), zeroes, PAGE);
	assert_memory_equal(host(two, target + PAGE), zeroes, PAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOTH_PATHS(completion_layouts),
		ROCE_TEST(query_shows_psns),
		BOTH_PATHS(every_table_level),
		ROCE_TEST(pages_must_cover_the_mr),
		ROCE_TEST(fast_registration_names_its_page_size),
		ROCE_TEST(remote_faults_have_their_statuses),
		BOTH_PATHS(user_qps_name_no_bus_addresses),
		BOTH_PATHS(datagram_over_ipv4),
		BOTH_PATHS(datagram_over_ipv6),
		ROCE_TEST(waiting_for_a_receive_costs_nothing),
		BOTH_PATHS(peer_goes_during_the_wait),
		BOTH_PATHS(wrong_psn_gets_no_answer),
		ROCE_TEST(long_messages_take_turns),
		BOTH_PATHS(reflush_completes_each_wqe_once),
		ROCE_TEST(reset_restarts_the_counters),
		IWARP_TEST(iwarp_holds_traffic_for_the_peer),
		IWARP_TEST(iwarp_checks_sequence_numbers),
		BOTH_PATHS(junk_requests_stay_contained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
