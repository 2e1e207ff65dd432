// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Packets as bytes: what ternd sends, and what it makes of others'. */
#include "device/guest.h"
#include "proto/packet.h"

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;
static u64 target;
static u32 key;

static void connect_and_record(void)
{
	target = guest_alloc(two, 4 * PAGE);
	connect_pair(&a, &b);
	key = make_mr(two, target, 4 * PAGE, ALL_RIGHTS);
	memcpy(host(one, BUS_BASE + MEMORY_SIZE - PAGE), "hello", 5);
	record_frames();
}

#define TEXT (BUS_BASE + MEMORY_SIZE - PAGE)
#define BTH 42

/* The checksum and the ICRC are worked out apart from ternd, with zlib. */
static void write_and_its_ack(void **state)
{
	connect_and_record();
	post_recv(&b, 0, 0);
	post_rdma(&a, 0, TEXT, 5, target, key);
	expect_cqe(&a, 0);
	assert_int_equal(recorded, 2);
	assert_int_equal(frames[0].length, 82);
	expect_bytes(frames[0].bytes,
		     "5254007e0002 5254007e0001 0800 "
		     "45200044 00004000 4011b685 c0000201 c0000202 "
		     "c12312b7 00300000 "
		     "0a70ffff 00000002 80fffffe "
		     "000000010000b000 00000300 00000005 "
		     "68656c6c6f 000000 8418600d");
	expect_bytes(frames[1].bytes + BTH,
		     "1140ffff 00000002 00fffffe 01000001");
}

static void message_is_cut_at_the_mtu(void **state)
{
	connect_and_record();
	post_recv(&b, target, PAGE);
	post_send(&a, TEXT, 2049);
	expect_cqe(&a, 0);
	expect_bytes(frames[0].bytes + BTH, "0040ffff 00000002 00fffffe");
	expect_bytes(frames[1].bytes + BTH, "0140ffff 00000002 00ffffff");
	expect_bytes(frames[2].bytes + BTH, "0270ffff 00000002 80000000");
	/* One acknowledgement for all three, with no credit left. */
	expect_bytes(frames[3].bytes + BTH,
		     "1140ffff 00000002 00000000 00000001");
	assert_int_equal(recorded, 4);
}

static void read_and_atomic(void **state)
{
	connect_and_record();
	put64(host(two, target), 0x0102030405060708);
	post_rdma(&a, 1, TEXT, 2049, target, key);
	post_add(&a, TEXT, target, key, 9);
	expect_cqe(&a, 0);
	expect_cqe(&a, 0);
	expect_bytes(frames[0].bytes + BTH, "0c40ffff 00000002 80fffffe");
	expect_bytes(frames[1].bytes + BTH, "1440ffff 00000002 80000001");
	expect_bytes(frames[1].bytes + BTH + 20, "00000300 0000000000000009");
	expect_bytes(frames[2].bytes + BTH,
		     "0d40ffff 00000002 00fffffe 00000001");
	expect_bytes(frames[3].bytes + BTH, "0e40ffff 00000002 00ffffff");
	expect_bytes(frames[4].bytes + BTH,
		     "0f70ffff 00000002 00000000 00000001");
	expect_bytes(frames[5].bytes + BTH,
		     "1240ffff 00000002 00000001 00000002 0102030405060708");
}

/* Record a's write of "hello", which never arrives. */
static struct recorded_frame intercept_write(void)
{
	connect_and_record();
	two->adapter->node.port.link.down = true;
	post_rdma(&a, 0, TEXT, 5, target, key);
	two->adapter->node.port.link.down = false;
	return frames[0];
}

static void inject(struct recorded_frame *frame, bool reseal)
{
	if (reseal)
		packet_finish(frame->bytes, &(struct packet){},
			      frame->bytes + frame->length - 4);
	link_send(&one->adapter->node.port.link, frame->bytes, frame->length);
	run_for(0);
}

static void bad_packets_are_counted_by_cause(void **state)
{
	static const struct {
		size_t offset;
		u8 flip;
		bool reseal;
		enum counter cause;
	} flaws[] = {
		{ 0, 1, false, COUNT_DROP_DESTINATION }, /* a group address */
		{ 24, 1, false, COUNT_DROP_MALFORMED }, /* IP's checksum */
		{ 39, 4, true, COUNT_DROP_MALFORMED }, /* UDP's length */
		{ 71, 1, false, COUNT_DROP_ICRC },
		{ BTH, 0x80, true, COUNT_DROP_OPCODE },
		{ BTH, 0x06, true,
		  COUNT_DROP_MALFORMED }, /* a read with data */
		{ BTH, 0x19, true,
		  COUNT_DROP_MALFORMED }, /* a cut-off atomic */
		{ BTH, 0x6e, true, COUNT_DROP_NO_QP }, /* UD for an RC QP */
		{ BTH, 0x1a, true, COUNT_DROP_OUT_OF_WINDOW }, /* a response */
		{ BTH + 1, 1, true, COUNT_DROP_MALFORMED }, /* the version */
		{ BTH + 3, 1, true, COUNT_DROP_PKEY },
		{ BTH + 5, 0xff, true, COUNT_DROP_NO_QP },
		{ BTH + 11, 1, true, COUNT_DROP_OUT_OF_SEQUENCE },
		{ BTH + 11, 2, true, COUNT_DUPLICATE_REQUESTS },
	};
	struct recorded_frame good = intercept_write(), frame;

	set_state(&a, 6);
	for (size_t i = 0; i < ARRAY_SIZE(flaws); i++) {
		u64 *counter = &two->adapter->node.counters[flaws[i].cause];

		*counter = 0;
		frame = good;
		frame.bytes[flaws[i].offset] ^= flaws[i].flip;
		inject(&frame, flaws[i].reseal);
		assert_int_equal(*counter, 1);
	}
	/* Swapping address bytes keeps IP's checksum. */
	for (size_t address = 26; address <= 30; address += 4) {
		frame = good;
		frame.bytes[address] = 2;
		frame.bytes[address + 2] = 192;
		inject(&frame, true);
	}
	assert_int_equal(two->adapter->node.counters[COUNT_DROP_SOURCE], 1);
	assert_int_equal(two->adapter->node.counters[COUNT_DROP_DESTINATION],
			 2);
	for (frame = good; frame.length--;)
		inject(&frame, false);
	expect_bytes(host(two, target), "0000000000");

	/* What routers change is outside the ICRC. */
	frame = good;
	frame.bytes[BTH + 4] = 0xc0;
	frame.bytes[40] = 0x55;
	inject(&frame, false);
	assert_string_equal((char *)host(two, target), "hello");
}

/* Sealed junk passes every check of the frame, and meets those of the verbs. */
static void junk_stays_inside_the_mr(void **state)
{
	static const u8 zeroes[PAGE];
	struct recorded_frame good = intercept_write();
	u64 seed = test_seed(11), after = guest_alloc(two, PAGE);

	for (int round = 0; round < 20000; round++) {
		struct recorded_frame frame = good;

		frame.bytes[BTH] = next_random(&seed) % 0x18;
		for (u32 n = next_random(&seed) % 3; n; n--)
			frame.bytes[BTH + 12 + next_random(&seed) % 24] =
				next_random(&seed);
		recorded = 0;
		inject(&frame, true);
		assert_int_equal(set_state(&b, 0), 0);
		connect_to(&b, &a, 100, 0xfffffe);
	}
	assert_memory_not_equal(host(two, target), zeroes, PAGE);
	assert_memory_equal(host(two, after), zeroes, PAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WIRE_TEST(write_and_its_ack),
		WIRE_TEST(message_is_cut_at_the_mtu),
		WIRE_TEST(read_and_atomic),
		WIRE_TEST(bad_packets_are_counted_by_cause),
		WIRE_TEST(junk_stays_inside_the_mr),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
