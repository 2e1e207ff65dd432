// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Wide queues, and the packets of the transports that only they have. */
#include "device/wide_guest.h"
#include "proto/packet.h"

#define BTH 42
#define TEXT (BUS_BASE + MEMORY_SIZE - PAGE)

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;
static u64 target;
static u32 key;

static void set_up(u32 type, bool shared)
{
	target = guest_alloc(two, 64 * PAGE);
	key = make_mr(two, target, 64 * PAGE, ALL_RIGHTS | 0x100);
	if (shared)
		make_srq(0, 0);
	connect_wide(&a, &b, type, shared ? 9 : 0);
	memcpy(host(one, TEXT), "abcdefgh", 8);
	record_frames();
}

/* The layout of a write. @payload is where the SGE goes. */
static void post_data(struct test_qp *qp, u64 opcode, u32 operand, u64 addr,
		      u32 length, size_t payload)
{
	u8 sqe[STRIDE] = {};

	put32(sqe + 8, operand);
	put32(sqe + 12, length);
	put32(sqe + 16, key);
	put64(sqe + 20, target);
	put32(sqe + 28, 9);
	put64(sqe + payload, addr);
	put64(sqe + payload + 8, (u64)DMA_KEY << 32 | length);
	post_wide(qp, sqe, opcode, 1);
}

static void uc_packets(void **state)
{
	set_up(2, true);
	post_shared(7, target, PAGE, key);
	post_data(&a, 2, 0, TEXT, 2049, 16);
	expect_cqe(&a, 0);
	assert_int_equal(get_be32(expect_cqe(&b, 0) + 4), 7);
	assert_int_equal(recorded, 3);
	expect_bytes(frames[0].bytes + BTH, "2040ffff 00000003 00fffffe");
	expect_bytes(frames[1].bytes + BTH, "2140ffff 00000003 00ffffff");
	expect_bytes(frames[2].bytes + BTH, "2270ffff 00000003 00000000");
}

static void uc_loses_only_the_message_with_the_gap(void **state)
{
	set_up(2, true);
	post_shared(7, target, PAGE, key);
	two->adapter->node.port.link.down = true;
	post_data(&a, 2, 0, TEXT, 2049, 16);
	two->adapter->node.port.link.down = false;
	link_send(&one->adapter->node.port.link, frames[0].bytes,
		  frames[0].length);
	link_send(&one->adapter->node.port.link, frames[2].bytes,
		  frames[2].length);
	run_for(0);
	assert_null(next_cqe(&b));

	post_data(&a, 2, 0, TEXT, 5, 16);
	expect_bytes(expect_cqe(&b, 0) + 4,
		     "00000007 00000003 00000000 00000005");
}

static void xrc_packets(void **state)
{
	set_up(3, false);
	make_srq(DOMAIN, b.qpn);
	post_shared(7, target, PAGE, key);
	post_data(&a, 2, 0, TEXT, 4, 32);
	expect_cqe(&a, 0);
	expect_bytes(expect_cqe(&b, 0), "80040300 00000007");
	expect_bytes(frames[0].bytes + BTH,
		     "a440ffff 00000003 80fffffe 00000009 61626364");
	/* An SRQ gives no credits. */
	expect_bytes(frames[1].bytes + BTH,
		     "b140ffff 00000002 00fffffe 1f000001");
}

static void flush_and_atomic_write_packets(void **state)
{
	set_up(0, false);
	post_data(&a, 26, 0, TEXT, 8, 32);
	post_data(&a, 25, 1, 0, 0x100, 32);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	assert_memory_equal(host(two, target), "abcdefgh", 8);
	expect_bytes(frames[0].bytes + BTH, "1d40ffff 00000003 80fffffe");
	expect_bytes(frames[0].bytes + BTH + 24, "00000008 6162636465666768");
	expect_bytes(frames[1].bytes + BTH,
		     "1c40ffff 00000003 80ffffff 00000001");
	expect_bytes(frames[1].bytes + BTH + 28, "00000100");
	expect_bytes(frames[2].bytes + BTH, "1040ffff 00000002 00fffffe");
	expect_bytes(frames[3].bytes + BTH, "1040ffff 00000002 00ffffff");
}

static void masked_atomic_packets(void **state)
{
	u8 sqe[STRIDE] = {};

	set_up(0, false);
	put64(host(two, target), 0x1234);
	put64(sqe + 16, 0xabcd);
	put64(sqe + 24, 0x0004);
	put64(sqe + 32, target);
	put32(sqe + 44, key);
	put64(sqe + 48, TEXT);
	put64(sqe + 56, (u64)DMA_KEY << 32 | 8);
	put64(sqe + 64, 0xff00);
	put64(sqe + 72, 0x000f);
	post_wide(&a, sqe, 22, 0);
	expect_cqe(&a, 0);
	expect_bytes(host(two, target), "34ab");
	expect_bytes(frames[0].bytes + BTH, "d340ffff 00000003 80fffffe");
	expect_bytes(frames[0].bytes + BTH + 24,
		     "000000000000abcd 0000000000000004 "
		     "000000000000ff00 000000000000000f");
	expect_bytes(frames[1].bytes + BTH, "1240ffff");
}

/* An acknowledgement is turned into the response to a read that never was. */
static void bad_response(void **state)
{
	set_up(0, false);
	one->adapter->node.port.link.impairment.delay = NSEC_PER_MSEC;
	post_data(&a, 0, 0, TEXT, 4, 32);
	run_for(NSEC_PER_MSEC / 2);
	one->adapter->node.port.link.down = true;
	run_for(NSEC_PER_MSEC);
	one->adapter->node.port.link.down = false;
	assert_int_equal(recorded, 2);
	frames[1].bytes[BTH] = 0x10;
	packet_finish(frames[1].bytes, &(struct packet){},
		      frames[1].bytes + frames[1].length - 4);
	link_send(&two->adapter->node.port.link, frames[1].bytes,
		  frames[1].length);
	assert_int_equal(expect_cqe(&a, 1)[0], 0x80 | 7);
}

/* A long message holds its receive while a short one on another QP passes. */
static void shared_receives_complete_in_any_order(void **state)
{
	struct test_qp c, d;

	set_up(0, true);
	connect_wide(&c, &d, 0, 9);
	post_shared(5, target, 60 * PAGE, key);
	post_shared(6, target + 60 * PAGE, PAGE, key);
	post_shared(7, target, 60 * PAGE, key);
	post_data(&a, 2, 0, BUS_BASE, 60 * PAGE, 16);
	post_data(&c, 2, 0, TEXT, 8, 16);
	assert_int_equal(get_be32(expect_cqe(&d, 0) + 4), 6);
	assert_int_equal(get_be32(expect_cqe(&b, 0) + 4), 5);

	/* A reset in mid-message gives the receive back. */
	post_data(&a, 2, 0, BUS_BASE, 60 * PAGE, 16);
	one->adapter->node.port.link.down = true;
	run_for(0);
	assert_int_equal(set_state(&b, 0), 0);
	assert_int_equal(get_be32(expect_cqe(&b, 15) + 4), 7);
}

/* Only a wide CQ has a consumer index that it could wait for. */
static void the_command_cq_never_overruns(void **state)
{
	for (int i = 0; i < 2000; i++)
		assert_int_equal(word_command(one, 0x102, 0), 0);
}

static void the_base_adapter_has_none_of_it(void **state)
{
	fabric.config.extended = false;
	for (u32 code = 0x200; code <= 0x210; code++)
		assert_int_equal(word_command(one, code, 0), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WIRE_TEST(uc_packets),
		WIRE_TEST(uc_loses_only_the_message_with_the_gap),
		WIRE_TEST(xrc_packets),
		WIRE_TEST(flush_and_atomic_write_packets),
		WIRE_TEST(masked_atomic_packets),
		WIRE_TEST(bad_response),
		WIRE_TEST(shared_receives_complete_in_any_order),
		ROCE_TEST(the_command_cq_never_overruns),
		ROCE_TEST(the_base_adapter_has_none_of_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
