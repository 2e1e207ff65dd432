// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The iWARP path, against FPDUs that are spelt out from the RFCs. */
#include <stdio.h>

#include "device/fake_tcp.h"

#define SIZE (4 * PAGE)
#define SECOND 1000000000ULL
/* Control, an STag to invalidate, the queue, the MSN and the offset */
#define UNTAGGED(control, queue, msn) \
	control " 00000000 0000000" #queue " 0000000" #msn " 00000000 "
#define MEMORY "00000001 00100000" /* the address of the region */
#define KEY "00000200"

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp qp;
static struct tcp_stream *stream;
static const u64 region = BUS_BASE + 0x100000;
static u8 *memory;

static void start(u32 flags)
{
	assert_int_equal(make_mr(one, region, SIZE, ALL_RIGHTS), 0x200);
	memory = host(one, region);
	qp = make_qp(one, 0, 0);
	stream = give_stream(&qp, STREAM_CRC | flags);
}

static size_t fpdu_of(u8 *fpdu, const char *hex)
{
	u8 ulpdu[256];

	return make_fpdu(fpdu, ulpdu, parse_hex(ulpdu, hex));
}

static void arrive(const char *hex)
{
	u8 fpdu[300];

	stream_feed(stream, fpdu, fpdu_of(fpdu, hex));
	run_for(0);
}

static void expect_sent(const char *hex)
{
	u8 fpdu[300];
	size_t size = fpdu_of(fpdu, hex);

	run_for(0);
	assert_true(stream->out.length >= size);
	assert_memory_equal(stream->out.bytes, fpdu, size);
	pipe_drop(&stream->out, size);
}

static void expect_silence(void)
{
	run_for(0);
	assert_int_equal(stream->out.length, 0);
}

static bool has_event(u8 type)
{
	for (int i = 0; i < 4; i++) {
		const u8 *entry = host(one, one->aeq + i * 16);

		if (entry[3] & 0x80 && entry[2] == type)
			return true;
	}
	return false;
}

static void expect_terminate(const char *cause)
{
	assert_null(stream->owner);
	assert_true(has_event(20));
	expect_bytes(stream->out.bytes + 2, UNTAGGED("4147", 2, 1));
	expect_bytes(stream->out.bytes + 20, cause);
}

static void requests_go_out(void **state)
{
	u8 sqe[64] = { [8] = 0xa, 0xb, 0xc, 0xd };

	start(0);
	memcpy(memory, "abcdefgh", 8);
	post_send(&qp, region, 3);
	expect_sent(UNTAGGED("4143", 0, 1) "616263");
	expect_cqe(&qp, 0);
	post_rdma(&qp, 0, region, 2, 0x1122334455, 0x99);
	expect_sent("c140 00000099 0000001122334455 6162");
	expect_cqe(&qp, 0);
	post_sqe(&qp, sqe, 1, 13, 1 << 23);
	expect_sent("4146 0d0c0b0a 00000000 00000002 00000000");
	post_sqe(&qp, sqe, 1, 9, 0);
	expect_sent("c140 00000000 0000000000000000");
	expect_sent(UNTAGGED("4148", 0, 3) "0a0b0c0d 00000000");

	post_rdma(&qp, 1, region, 4, 0x77, 0x99);
	post_add(&qp, region + 8, 0x88, 0x99, 5);
	post_send(&qp, region, 0);
	expect_sent(UNTAGGED("4141", 1, 1) "00000001 0000000000000000 00000004 "
					   "00000099 0000000000000077");
	expect_sent(UNTAGGED(
		"414a", 1,
		2) "00000000 00000002 00000099 "
		   "0000000000000088 0000000000000005 0000000000000000 "
		   "0000000000000000 ffffffffffffffff");
	expect_sent(UNTAGGED("4143", 0, 4));
	assert_null(next_cqe(&qp));
	arrive("8142 00000001 0000000000000000 7778");
	arrive("c142 00000001 0000000000000002 797a");
	expect_cqe(&qp, 0);
	assert_null(next_cqe(&qp));
	arrive(UNTAGGED("414b", 3, 1) "00000002 0102030405060708");
	expect_cqe(&qp, 0);
	expect_cqe(&qp, 0);
	expect_bytes(memory, "7778797a 65666768 0807060504030201");
}

static void requests_come_in(void **state)
{
	start(0);
	post_recv(&qp, region + 16, 8);
	post_recv(&qp, region, 0);
	arrive(UNTAGGED("0143", 0, 1) "6162");
	arrive("4143 00000000 00000000 00000001 00000002 63");
	assert_int_equal(get_be32(expect_cqe(&qp, 0) + 16), 3);
	arrive("c140" KEY MEMORY "05");
	arrive(UNTAGGED("4148", 0, 2) "0a0b0c0d 00000000");
	expect_bytes(expect_cqe(&qp, 0) + 12, "0d0c0b0a 00000001");

	arrive(UNTAGGED("4141", 1,
			1) "00000055 0000000000000066 00000002" KEY MEMORY);
	expect_sent("c142 00000055 0000000000000066 0500");
	arrive(UNTAGGED("414a", 1, 2) "00000002 00000077" KEY MEMORY
				      "0000000000001234 000000000000ff00 "
				      "00000000000000f5 000000000000000f");
	expect_sent(UNTAGGED("414b", 3, 1) "00000077 0000000000000005");
	expect_bytes(memory, "0512000000000000 0000000000000000 616263");
}

static const struct offence {
	const char *ulpdu, *cause;
} offences[] = {
	{ "c140 00000300" MEMORY "ff", "1100c000 000f c140 00000300" MEMORY },
	{ "c140" KEY "00000001 00103fff ffff", "1101" },
	{ "c140" KEY "ffffffff ffffffff ffff", "1103" },
	{ "c240" KEY MEMORY "ff", "1104" },
	{ "c180" KEY MEMORY "ff", "0205" },
	{ "c143" KEY MEMORY "ff", "0206" },
	{ "c142 00000001 0000000000000000 ff", "1100" },
	{ "c140" KEY, "10000000" },
	{ UNTAGGED("414f", 0, 1), "0206" },
	{ UNTAGGED("4143", 1, 1) "ff", "1201" },
	{ UNTAGGED("4143", 0, 2) "ff", "1203c000 0013" UNTAGGED("4143", 0, 2) },
	{ "4143 00000000 00000000 00000001 00000001 ff", "1204" },
	{ UNTAGGED("4143", 0, 1) "ffffffff ff", "1205" },
	{ "4144" KEY "00000000 00000001 00000000 ff", "0109" },
	{ UNTAGGED("4141", 1, 1) "00000001", "0207c000" },
	{ UNTAGGED("4141", 1,
		   1) "00000001 0000000000000000 00004001" KEY MEMORY,
	  "0101e000 002e" UNTAGGED(
		  "4141", 1,
		  1) "00000001 0000000000000000 00004001" KEY MEMORY },
	{ UNTAGGED("414b", 3, 1) "00000001 ffffffffffffffff", "0207" },
};

static void expect_harmless(const char *cause)
{
	static const u8 zeroes[SIZE + PAGE];

	expect_terminate(cause);
	assert_memory_equal(memory, zeroes, sizeof(zeroes));
	assert_int_not_equal(next_cqe(&qp)[3], 0);
}

static void offences_terminate_and_touch_nothing(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(offences); i++) {
		start(0);
		post_recv(&qp, region, 4);
		arrive(offences[i].ulpdu);
		expect_harmless(offences[i].cause);
		end_world(state);
		stream_world(state);
	}
}

static void a_bad_crc_terminates(void **state)
{
	u8 fpdu[64];
	size_t size = fpdu_of(fpdu, "c140" KEY MEMORY "ff");

	start(0);
	post_recv(&qp, region, 4);
	fpdu[size - 1] ^= 1;
	stream_feed(stream, fpdu, size);
	run_for(0);
	expect_harmless("20020000");
}

static void a_response_stays_inside_its_read(void **state)
{
	start(0);
	post_rdma(&qp, 1, region, 1, 0, 0);
	run_for(0);
	stream->out.length = 0;
	arrive("c142 00000001 0000000000000000 ffff");
	expect_harmless("1101");
}

static void reads_keep_to_both_limits(void **state)
{
	char text[200];

	start(0);
	for (int i = 0; i < 5; i++)
		post_rdma(&qp, 1, region, 0, 0, 0);
	run_for(0);
	assert_int_equal(stream->out.length, 4 * 52);
	arrive("c142 00000001 0000000000000000");
	assert_int_equal(stream->out.length, 5 * 52);

	/* With no room to answer, the peer's reads pile up. */
	stream->out.length = 4096;
	for (int msn = 1; msn <= 5; msn++) {
		assert_non_null(stream->owner);
		sprintf(text, "4141 00000000 00000001 %08x %064x", msn, 0);
		arrive(text);
	}
	pipe_drop(&stream->out, 4096);
	expect_terminate("1202");
}

static void a_send_waits_for_a_bounded_time(void **state)
{
	start(0);
	arrive(UNTAGGED("4143", 0, 1) "61");
	run_for(9 * SECOND);
	post_recv(&qp, region, 1);
	expect_cqe(&qp, 0);
	arrive(UNTAGGED("4143", 0, 2) "62");
	run_for(9 * SECOND);
	expect_silence();
	run_for(2 * SECOND);
	expect_terminate("1202");
}

static void a_terminate_is_an_event_and_a_flush(void **state)
{
	start(0);
	post_recv(&qp, region, 1);
	arrive(UNTAGGED("4147", 2, 1) "11000000");
	expect_cqe(&qp, 15);
	assert_true(has_event(2) && has_event(20));
	expect_silence();
}

static void what_came_before_the_end_is_taken(void **state)
{
	start(0);
	post_recv(&qp, region, 1);
	post_recv(&qp, region, 1);
	stream->ended = true;
	arrive(UNTAGGED("4143", 0, 1) "61");
	expect_cqe(&qp, 0);
	expect_cqe(&qp, 15);
	assert_true(has_event(20));
	expect_silence();
}

static void a_send_with_an_immediate_fails_locally(void **state)
{
	start(0);
	post_sqe(&qp, (u8[32]){}, 1, 3, 0);
	expect_cqe(&qp, 8);
	expect_terminate("00000000");
}

static void the_passive_side_speaks_second(void **state)
{
	start(STREAM_PASSIVE | STREAM_RTR(3));
	post_send(&qp, region, 0);
	run_for(60 * SECOND);
	expect_silence();
	arrive(UNTAGGED("4143", 0, 1));
	expect_sent(UNTAGGED("4143", 0, 1));
}

static void or_once_its_reply_has_been_there_a_while(void **state)
{
	start(STREAM_PASSIVE);
	post_send(&qp, region, 0);
	stream->out.length = 1;
	run_for(60 * SECOND);
	pipe_drop(&stream->out, 1);
	run_for(SECOND / 5);
	expect_silence();
	run_for(SECOND / 5);
	expect_sent(UNTAGGED("4143", 0, 1));
}

static void a_silent_peer_is_reminded_that_we_are_ready(void **state)
{
	start(STREAM_RTR(1));
	for (int i = 0; i < 2; i++) {
		expect_sent("c140 00000001 0000000000000000");
		expect_silence();
		run_for(SECOND / 4);
	}
	arrive("c140 00000001 0000000000000000");
	run_for(60 * SECOND);
	expect_silence();
}

static void pass_some(u64 *seed)
{
	for (int from = 0; from < 2; from++) {
		struct pipe *out = &streams[from].out;
		size_t wanted =
			next_random(seed) % (1 << next_random(seed) % 12) + 1;
		size_t length = MIN(wanted, out->length);

		stream_feed(&streams[!from], out->bytes, length);
		pipe_drop(out, length);
	}
	run_for(0);
}

/* Both ends work at once, so requests and responses share each direction. */
static void tcp_may_cut_anywhere(void **state)
{
	struct test_qp ends[2];
	u64 seed = test_seed(1);

	for (int i = 0; i < 2; i++) {
		make_mr(&guests[i], region, 2 * SIZE, ALL_RIGHTS);
		ends[i] = make_qp(&guests[i], 0, 0);
		give_stream(&ends[i], STREAM_CRC | STREAM_RTR(2) | i);
	}
	for (int round = 0; round < 200; round++) {
		u32 length = next_random(&seed) % PAGE, kind = round % 3;
		int done[2] = {};

		for (int i = 0; i < 2; i++)
			for (u32 at = 0; at < length; at++)
				host(&guests[i], region)[at] =
					next_random(&seed);
		for (int i = 0; i < 2; i++) {
			post_recv(&ends[i], region + SIZE, PAGE);
			if (kind == 1)
				post_rdma(&ends[i], 1, region + SIZE, length,
					  region, 0x200);
			else if (!kind)
				post_rdma(&ends[i], 0, region, length,
					  region + SIZE, 0x200);
			post_send(&ends[i], region, kind == 2 ? length : 0);
		}
		for (int step = 0; MIN(done[0], done[1]) < (kind == 2 ? 2 : 3);
		     step++) {
			assert_true(step < 10000);
			pass_some(&seed);
			for (int i = 0; i < 2; i++)
				for (const u8 *cqe; (cqe = next_cqe(&ends[i]));
				     done[i]++)
					assert_int_equal(cqe[3], 0);
		}
		assert_memory_equal(host(one, region), host(two, region + SIZE),
				    length);
		assert_memory_equal(host(two, region), host(one, region + SIZE),
				    length);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STREAM_TEST(requests_go_out),
		STREAM_TEST(requests_come_in),
		STREAM_TEST(offences_terminate_and_touch_nothing),
		STREAM_TEST(a_bad_crc_terminates),
		STREAM_TEST(a_response_stays_inside_its_read),
		STREAM_TEST(reads_keep_to_both_limits),
		STREAM_TEST(a_send_waits_for_a_bounded_time),
		STREAM_TEST(a_terminate_is_an_event_and_a_flush),
		STREAM_TEST(what_came_before_the_end_is_taken),
		STREAM_TEST(a_send_with_an_immediate_fails_locally),
		STREAM_TEST(the_passive_side_speaks_second),
		STREAM_TEST(or_once_its_reply_has_been_there_a_while),
		STREAM_TEST(a_silent_peer_is_reminded_that_we_are_ready),
		STREAM_TEST(tcp_may_cut_anywhere),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
