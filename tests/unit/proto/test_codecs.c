// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Packets and FPDUs come out of their frames as they went in. */
#include "base/support.h"
#include "proto/fpdu.h"
#include "proto/packet.h"

static void psns_wrap_around(void **state)
{
	assert_int_equal(psn_add(0xffffff, 2), 1);
	assert_true(psn_is_after(0, 0xffffff));
	assert_true(psn_is_after(0x7fffff, 0));
	assert_false(psn_is_after(0x800000, 0));
	assert_false(psn_is_after(5, 5));
}

static size_t make_frame(u8 *frame, struct packet *packet, bool ipv6)
{
	const struct in6_addr source = {
		.s6_addr = { [10] = 0xff, 0xff, 192, 0, 2, 1 }
	};
	const struct tern_av av = { .flow = htole32(ipv6 ? TERN_AV_IPV6 : 0),
				    .dgid = {
					    [10] = 0xff, 0xff, 192, 0, 2, 2 } };
	u8 *payload =
		packet_start(frame, packet, (u8[ETH_ALEN]){ 2 }, &source, &av);

	memset(payload, 0x5a, packet->payload_length);
	return packet_finish(frame, packet, payload);
}

static void writes_survive_a_round_trip(void **state)
{
	u64 seed = test_seed(5);

	for (int round = 0; round < 1000; round++) {
		struct packet parsed, packet = {
			.qpn = next_random(&seed) & 0xffffff,
			.psn = next_random(&seed) & 0xffffff,
			.message = { .kind = MESSAGE_WRITE,
				     .has_immediate = round % 3,
				     .immediate = next_random(&seed),
				     .key = next_random(&seed),
				     .addr = seed },
			.payload_length =
				next_random(&seed) % (ROCE_MAX_MTU + 1),
		};
		u8 frame[PACKET_MAX_FRAME];
		size_t length;

		packet.traits = packet_data_traits(&packet.message, 0, 1);
		length = make_frame(frame, &packet, round % 2);
		assert_true(frame_is_roce(frame, length));
		assert_int_equal(packet_parse(frame, length, &parsed),
				 REASON_NONE);
		assert_int_equal(parsed.qpn, packet.qpn);
		assert_int_equal(parsed.psn, packet.psn);
		assert_int_equal(parsed.message.addr, packet.message.addr);
		assert_int_equal(parsed.message.key, packet.message.key);
		assert_int_equal(parsed.message.immediate,
				 round % 3 ? packet.message.immediate : 0);
		assert_int_equal(parsed.payload_length, packet.payload_length);

		frame[length - 1 - next_random(&seed) % 8] ^= 1;
		assert_int_equal(packet_parse(frame, length, &parsed),
				 REASON_ICRC);
	}
}

static void an_fpdu_has_the_layout_of_the_rfcs(void **state)
{
	struct segment parsed, segment = { .opcode = RDMAP_WRITE,
					   .last = true,
					   .stag = 0x11223344,
					   .offset = 0x0102030405060708,
					   .payload_length = 5 };
	u8 fpdu[FPDU_MIN_ROOM];

	memcpy(fpdu_start(fpdu, &segment), "hello", 5);
	assert_int_equal(fpdu_finish(fpdu, true), 28);
	expect_bytes(fpdu,
		     "0013 c140 11223344 0102030405060708 68656c6c6f 000000");
	assert_int_equal(fpdu_size(fpdu), 28);
	assert_int_equal(fpdu_parse(fpdu, true, &parsed), CAUSE_NONE);
	assert_int_equal(parsed.payload_length, 5);
	assert_int_equal(parsed.offset, segment.offset);

	fpdu[16] ^= 1;
	assert_int_equal(fpdu_parse(fpdu, true, &parsed), CAUSE_CRC);
	assert_int_equal(fpdu_parse(fpdu, false, &parsed), CAUSE_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(psns_wrap_around),
		cmocka_unit_test(writes_survive_a_round_trip),
		cmocka_unit_test(an_fpdu_has_the_layout_of_the_rfcs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
