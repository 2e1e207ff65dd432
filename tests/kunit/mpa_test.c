// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <kunit/test.h>

#include "mpa.c"

#define REQUEST "MPA ID Req Frame"
#define TAIL "\x01\x02\x03\x04\x00\x00\x00\x02"

static struct tern_mpa_input input;
static struct tern_mpa_frame frame;

static int parse(const char *bytes, size_t size)
{
	memset(&input, 0, sizeof(input));
	memcpy(&input, bytes, size);
	input.received = size;
	return tern_mpa_parse(&input, TERN_MPA_REQUEST, &frame);
}

#define PARSE(text) parse(text, sizeof(text) - 1)

static void encodes_a_reject(struct kunit *test)
{
	static const char expected[] = "MPA ID Rep Frame\x23\x81\x00\x02" TAIL
				       "no";
	const struct tern_mpa_frame reject = {
		.reject = true,
		.reserved = 3,
		.cookie = 0x01020304,
		.congestion = 2,
		.private_length = 2,
		.private_data = "no",
	};
	struct tern_mpa_bytes bytes;

	tern_mpa_encode(&bytes, TERN_MPA_REPLY, &reject);
	KUNIT_EXPECT_EQ(test, tern_mpa_size(&reject), sizeof(expected) - 1);
	KUNIT_EXPECT_MEMEQ(test, &bytes, expected, sizeof(expected) - 1);
}

static void waits_for_every_byte(struct kunit *test)
{
	static const char request[] = REQUEST "\x00\x81\x00\x03" TAIL "xyz";

	for (size_t size = 0; size < sizeof(request) - 1; size++)
		KUNIT_EXPECT_EQ(test, parse(request, size), -EAGAIN);
	KUNIT_ASSERT_EQ(test, PARSE(request), 0);
	KUNIT_EXPECT_FALSE(test, frame.reject || frame.unsupported);
	KUNIT_EXPECT_EQ(test, frame.cookie, 0x01020304);
	KUNIT_EXPECT_EQ(test, frame.private_length, 3);
	KUNIT_EXPECT_MEMEQ(test, frame.private_data, "xyz", 3);
}

static void refuses_early(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, PARSE("G"), -EPROTO);
	KUNIT_EXPECT_EQ(test, PARSE("MPA ID Rep"), -EPROTO);
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x01\x00\x00"), -EPROTO);
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x02\x00\x00"), -EPROTO);
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x81\x01\x01"), -EPROTO);
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x81\x00\x00" TAIL "!"),
			-EPROTO);
}

static void longest_frame(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x81\x01\x00" TAIL), -EAGAIN);
	input.received += 256;
	KUNIT_EXPECT_EQ(test, tern_mpa_parse(&input, TERN_MPA_REQUEST, &frame),
			0);
	KUNIT_EXPECT_EQ(test, frame.private_length, 255);
	KUNIT_EXPECT_EQ(test, ++input.received, TERN_MPA_INPUT_ROOM);
	KUNIT_EXPECT_EQ(test, tern_mpa_parse(&input, TERN_MPA_REQUEST, &frame),
			-EPROTO);
}

static void options(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x80\x81\x00\x00" TAIL), 0);
	KUNIT_EXPECT_TRUE(test, frame.unsupported);
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x40\x81\x00\x00" TAIL), 0);
	KUNIT_EXPECT_TRUE(test, frame.unsupported);
	KUNIT_EXPECT_EQ(test, tern_mpa_agree_congestion(2, &frame), 2);
	KUNIT_EXPECT_EQ(test, tern_mpa_agree_congestion(0, &frame), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(encodes_a_reject), KUNIT_CASE(waits_for_every_byte),
	KUNIT_CASE(refuses_early),    KUNIT_CASE(longest_frame),
	KUNIT_CASE(options),	      {}
};

static struct kunit_suite suite = { .name = "tern_mpa", .test_cases = cases };
kunit_test_suite(suite);
