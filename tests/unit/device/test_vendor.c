// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* What the vendor's drivers 0.2.37 and 0.2.39 send, as literal bytes. */
#include "device/guest.h"

static struct guest *const one = &guests[0], *const two = &guests[1];

/* @body follows the header, and whatever follows @body is junk. */
static u8 send_hex(struct guest *guest, u32 code, const char *body)
{
	u8 command[128];

	memset(command, 0xa5, sizeof(command));
	parse_hex(command + 8, body);
	return run_command(guest, code, command);
}

static const u8 *query(u32 code, u32 index)
{
	u64 buffer = guest_alloc(one, 256);
	u8 command[128] = { [25] = 1 };

	put32(command + 12, index);
	put64(command + 16, buffer);
	assert_int_equal(run_command(one, code, command), 0);
	return host(one, buffer + 16);
}

static void both_drivers_start_up(void **state)
{
	assert_true(registers_read(one->adapter, 0x4c, 4) >= 24);
	assert_int_equal(word_command(one, 0, 0), 0);
	assert_int_equal(one->result[1] >> 48, 0x4ac0);
	assert_int_equal(send_hex(one, 0x10a, "01000000 00"), 0);
	assert_int_equal(send_hex(one, 0x10a, "04000000 a5 01"), 0);
	assert_int_equal(send_hex(one, 0x103, "dc050000"), 0);
	assert_int_equal(send_hex(one, 0x107, "18000000"), 0);
	/* Only 0.2.39 announces itself. */
	assert_int_equal(
		send_hex(
			one, 0x10c,
			"27020001 00000000 00000000 00000000 00000000 00000000"),
		0);
	expect_bytes(query(0x10b, 0), "35000000 04000000 00");
}

static void attributes_are_set_one_by_one(void **state)
{
	assert_int_equal(send_hex(one, 0x10a, "10000000 a5 01"), 0);
	assert_int_equal(send_hex(one, 0x10a, "01000000 03"), 0);
	assert_int_equal(send_hex(one, 0x10a, "20000000 a5 01 0000"), 0);
	expect_bytes(query(0x10b, 0), "35000000 30000000 03 00 0000");
	assert_int_equal(send_hex(one, 0x10a, "10000000 a5 00"), 0);
	expect_bytes(query(0x10b, 0), "35000000 20000000 03");

	expect_bytes(query(0x10e, 0), "01000000 00000000");
	expect_bytes(query(0x10f, 0), "01000000 64656661756c7400");
	expect_bytes(query(0x10f, 1), "00000000");
	assert_int_not_equal(send_hex(one, 0x10a, "20000000 a5 01 0100"), 0);
	assert_int_not_equal(send_hex(one, 0x10a, "02000000"), 0);
	assert_int_not_equal(send_hex(one, 0x107, "00000000"), 0);
	assert_int_not_equal(send_hex(one, 0x107, "00010000"), 0);
}

static struct test_qp a, b;

/* The first guest has QP 9, and the second guest leads with QP 5. */
static void make_qps(void)
{
	one->objects = 8;
	two->objects = 4;
	a = make_qp(one, 0xa5a5a5a5, 0);
	b = make_qp(two, 0xa5a5a5a5, 0);
	assert_int_equal(a.cookie, 9);
	assert_int_equal(b.cookie, 5);
	post_recv(&b, 0, 0);
}

#define A_IPV4 "c0000202 c0000201 "
#define B_IPV4 "c0000201 c0000202 "
#define A_PORTS "7790 0005 dc410200 00140000 "
#define B_PORTS "0005 7790 00140000 dc410200 "

static void connect_with(const char *first, const char *second)
{
	make_qps();
	assert_int_equal(send_hex(one, 3, first), 0);
	post_send(&a, 0, 0);
	run_for(NSEC_PER_SEC);
	assert_null(next_cqe(&a));
	assert_int_equal(send_hex(two, 3, second), 0);
}

static void expect_connected(void)
{
	expect_cqe(&a, 0);
	expect_cqe(&b, 0);
}

static void expect_no_peer(void)
{
	run_for(60 * NSEC_PER_SEC);
	expect_cqe(&a, 16);
	assert_null(next_cqe(&b));
}

static void compat_mode_of_0_2_37_connects(void **state)
{
	connect_with("09001002 05000000" A_IPV4 A_PORTS,
		     "05001002 09000000" B_IPV4 B_PORTS);
	expect_connected();
}

static void each_end_chooses_its_flags_and_congestion_control(void **state)
{
	connect_with("09004002 05000060" A_IPV4 A_PORTS,
		     "05001002 09000000" B_IPV4 B_PORTS);
	expect_connected();
}

static void a_port_may_be_zero(void **state)
{
	connect_with("09001002 05000060" A_IPV4 "7791 0000 dc450200 00000000",
		     "05001002 09000060" B_IPV4 "0000 7791 00000000 dc450200");
	expect_connected();
}

#define IPV6(last) "20010db8 00000000 00000000 000000" last
#define BEFORE_IPV6 "a5a5a5a5 a5a5a5a5 00000000"

static void ipv6_ignores_the_ipv4_fields(void **state)
{
	connect_with(
		"09001002 050000e0 01020304 05060708" A_PORTS BEFORE_IPV6 IPV6(
			"02") IPV6("01"),
		"05001002 090000e0 11121314 15161718" B_PORTS BEFORE_IPV6 IPV6(
			"01") IPV6("02"));
	expect_connected();
}

static void ipv6_addresses_must_mirror(void **state)
{
	connect_with("09001002 050000e0" A_IPV4 A_PORTS BEFORE_IPV6 IPV6("02")
			     IPV6("01"),
		     "05001002 090000e0" B_IPV4 B_PORTS BEFORE_IPV6 IPV6("01")
			     IPV6("03"));
	expect_no_peer();
}

static void ends_with_different_reserved_ports_carry_nothing(void **state)
{
	connect_with("09001002 05000000" A_IPV4 A_PORTS,
		     "05001002 09000000" B_IPV4 "0005 77a0 00140000 dc810200");
	expect_no_peer();
}

static void each_end_must_name_the_other(void **state)
{
	connect_with("09001002 05000000" A_IPV4 A_PORTS,
		     "05001002 0a000000" B_IPV4 B_PORTS);
	expect_no_peer();
}

static void a_peer_that_connects_again_is_a_stranger(void **state)
{
	compat_mode_of_0_2_37_connects(state);
	assert_int_equal(send_hex(two, 3, "05000003"), 0);
	assert_int_equal(send_hex(two, 3, "05001002 09000000" B_IPV4 B_PORTS),
			 0);
	post_recv(&b, 0, 0);
	post_send(&a, 0, 0);
	expect_no_peer();
}

static void the_retransmission_limit_bounds_the_wait(void **state)
{
	make_qps();
	assert_int_equal(send_hex(one, 0x107, "01000000"), 0);
	assert_int_equal(send_hex(one, 3, "09001002 05000000" A_IPV4 A_PORTS),
			 0);
	post_send(&a, 0, 0);
	run_for(2 * NSEC_PER_SEC);
	expect_cqe(&a, 16);
}

static void only_the_header_of_a_direct_wqe_rings(void **state)
{
	/* These bytes of inline data look like a doorbell for three slots. */
	const u64 data = 2ULL << 32 | 3, position = 0x1000 + 3 * 128;
	u8 sqe[32] = { [12] = 16 };
	u64 target = guest_alloc(two, PAGE);

	connect_pair(&a, &b);
	post_recv(&b, target, PAGE);
	put64(sqe + 16, data);
	put64(sqe + 24, data);
	a.batching = true;
	post_sqe(&a, sqe, 1, 2, 16ULL << 56 | 3 << 25 | SIGNALLED);
	for (size_t at = 0; at < sizeof(sqe); at += 8)
		ring(one, position + at, *(u64 *)host(one, a.sq + at));
	ring(one, position, (u64)a.qpn << 32 | a.sq_pi);
	expect_connected();
	expect_bytes(host(two, target), "0300000002000000");
	assert_null(next_cqe(&a));
}

/* 0.2.39 gives its kernel's queues as lists of pages, and does not zero them. */
static void send_with_the_dma_key(u64 doorbell, u8 status)
{
	u64 text = guest_alloc(one, PAGE);
	u8 command[128];

	a = make_qp(one, 0, 0);
	b = make_qp(two, 0, 0);
	assert_int_equal(word_command(one, 2, a.qpn), 0);
	memset(host(one, a.sq), 0xa5, 2 * PAGE);
	memset(command, 0xa5, sizeof(command));
	parse_hex(command + 8, "02008000 05008000 02000000 02000000");
	put64(command + 24, a.sq);
	put64(command + 32, a.rq);
	parse_hex(command + 40, "04000000 04000000");
	put64(command + 48, a.records);
	put64(command + 56, a.records + 8);
	put64(command + 64, a.sq + PAGE);
	put64(command + 88, a.rq + PAGE);
	assert_int_equal(run_command(one, 1, command), 0);
	connect_both(&a, &b);
	post_recv(&b, guest_alloc(two, PAGE), PAGE);
	a.batching = true;
	post_send(&a, text, 8);
	ring(one, doorbell, (u64)a.qpn << 32 | a.sq_pi);
	expect_cqe(&a, status);
}

static void a_qp_on_the_kernels_page_is_privileged(void **state)
{
	send_with_the_dma_key(0x5f000, 0);
}

static void a_qp_on_another_page_is_not(void **state)
{
	send_with_the_dma_key(0x1000, 10);
}

static void extended_doorbells_never_give_privilege(void **state)
{
	u64 pages;

	assert_int_equal(word_command(one, 0x108, 7), 0);
	pages = one->result[0];
	a = make_qp(one, 0, pages);
	b = make_qp(two, 0, 0);
	connect_both(&a, &b);
	post_recv(&b, guest_alloc(two, PAGE), PAGE);
	post_send(&a, guest_alloc(one, PAGE), 8);
	assert_null(next_cqe(&a));
	ring(one, (u16)pages * PAGE, (u64)a.qpn << 32 | a.sq_pi);
	expect_cqe(&a, 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BASE_TEST(both_drivers_start_up),
		BASE_TEST(attributes_are_set_one_by_one),
		BASE_TEST(compat_mode_of_0_2_37_connects),
		BASE_TEST(each_end_chooses_its_flags_and_congestion_control),
		BASE_TEST(a_port_may_be_zero),
		BASE_TEST(ipv6_ignores_the_ipv4_fields),
		BASE_TEST(ipv6_addresses_must_mirror),
		BASE_TEST(ends_with_different_reserved_ports_carry_nothing),
		BASE_TEST(each_end_must_name_the_other),
		BASE_TEST(a_peer_that_connects_again_is_a_stranger),
		BASE_TEST(the_retransmission_limit_bounds_the_wait),
		BASE_TEST(only_the_header_of_a_direct_wqe_rings),
		BASE_TEST(a_qp_on_the_kernels_page_is_privileged),
		BASE_TEST(a_qp_on_another_page_is_not),
		BASE_TEST(extended_doorbells_never_give_privilege),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
