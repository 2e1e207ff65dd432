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
		.revision = TERN_MPA_OWN,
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
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x03\x00\x00"), -EPROTO);
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x00\x02\x02\x01"), -EPROTO);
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
	KUNIT_EXPECT_EQ(test, tern_mpa_room(&input, TERN_MPA_REQUEST), 1);
	input.received++;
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

/* The consumer accepts with an IRD of 2 and an ORD of 9. */
static void expect_answer(struct kunit *test, const char *tail, size_t size,
			  struct tern_mpa_terms expected)
{
	struct tern_mpa_frame reply = { .ird = 2, .ord = 9 };
	struct tern_mpa_terms terms;
	struct tern_mpa_bytes bytes;

	tern_mpa_answer(&reply, &frame, true);
	tern_mpa_encode(&bytes, TERN_MPA_REPLY, &reply);
	KUNIT_EXPECT_EQ(test, tern_mpa_size(&reply), 16 + size);
	KUNIT_EXPECT_MEMEQ(test, (u8 *)&bytes + 16, tail, size);
	KUNIT_ASSERT_EQ(test,
			tern_mpa_settle(TERN_MPA_REPLY, &reply, &frame, &terms),
			0);
	KUNIT_EXPECT_EQ(test, terms.crc, expected.crc);
	KUNIT_EXPECT_EQ(test, terms.rtr, expected.rtr);
	KUNIT_EXPECT_EQ(test, terms.ird, expected.ird);
	KUNIT_EXPECT_EQ(test, terms.ord, expected.ord);
}

#define EXPECT_ANSWER(request, reply, ...)                             \
	do {                                                           \
		KUNIT_ASSERT_EQ(test, PARSE(REQUEST request), 0);      \
		expect_answer(test, reply, sizeof(reply) - 1,          \
			      (struct tern_mpa_terms){ __VA_ARGS__ }); \
	} while (0)

static void negotiates(struct kunit *test)
{
	EXPECT_ANSWER("\x40\x01\x00\x00", "\x40\x01\x00\x00", true,
		      TERN_RTR_NONE, 2, 9);
	EXPECT_ANSWER("\x00\x02\x00\x00", "\x00\x02\x00\x00", false,
		      TERN_RTR_NONE, 2, 9);
	EXPECT_ANSWER("\x10\x02\x00\x04\x00\x03\x01\x00",
		      "\x10\x02\x00\x04\x00\x02\x00\x03", false, TERN_RTR_NONE,
		      2, 3);
	EXPECT_ANSWER("\x10\x02\x00\x04\xff\xff\xc0\x01",
		      "\x10\x02\x00\x04\x80\x02\x80\x09", false, TERN_RTR_WRITE,
		      2, 9);
	EXPECT_ANSWER("\x10\x02\x00\x04\xc0\x00\x00\x05",
		      "\x10\x02\x00\x04\xc0\x02\x00\x00", false, TERN_RTR_SEND,
		      2, 0);
}

#define OWN(options) "\x00\x81\x00\x00\x00\x00\x00\x00" options

static void negotiates_in_own_revision(struct kunit *test)
{
	EXPECT_ANSWER(OWN("\x01\x03\x10\x00"), OWN("\x02\x02\x03\x00"), false,
		      TERN_RTR_NONE, 2, 3);
	EXPECT_ANSWER(OWN("\x01\xff\xff\x00"), OWN("\x02\x02\x09\x00"), false,
		      TERN_RTR_NONE, 2, 9);
	EXPECT_ANSWER(OWN("\x00\x03\x10\x00"), OWN("\x00\x00\x00\x00"), false,
		      TERN_RTR_NONE, 128, 9);
}

/* The consumer connects with an IRD of 2 and an ORD of 9. */
static int settle_with_reply(u32 options, struct tern_mpa_terms *terms)
{
	const struct tern_mpa_frame reply = { .revision = TERN_MPA_OWN,
					      .congestion = options };
	struct tern_mpa_frame request = { .ird = 2, .ord = 9 };

	tern_mpa_propose(&request, TERN_MPA_OWN, true);
	tern_mpa_encode(&input.bytes, TERN_MPA_REPLY, &reply);
	input.received = tern_mpa_size(&reply);
	return tern_mpa_parse(&input, TERN_MPA_REPLY, &frame) ?:
		       tern_mpa_settle(TERN_MPA_REQUEST, &request, &frame,
				       terms);
}

static void follows_the_reply(struct kunit *test)
{
	struct tern_mpa_terms terms;

	KUNIT_ASSERT_EQ(test, settle_with_reply(0x02050300, &terms), 0);
	KUNIT_EXPECT_EQ(test, terms.ird, 3);
	KUNIT_EXPECT_EQ(test, terms.ord, 5);
	/* An echo of the request's options names no limits. */
	KUNIT_ASSERT_EQ(test, settle_with_reply(0x01020900, &terms), 0);
	KUNIT_EXPECT_EQ(test, terms.ird, 128);
	KUNIT_EXPECT_EQ(test, terms.ord, 9);
	KUNIT_EXPECT_EQ(test, settle_with_reply(0x02058100, &terms), -EPROTO);
}

static void standard_lengths(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, PARSE(REQUEST "\x10\x02\x00\x01x"), 0);
	KUNIT_EXPECT_TRUE(test, frame.unsupported);
	for (u16 length = 258; length <= 512; length++) {
		input.bytes.length = cpu_to_be16(length);
		input.received = 20 + length;
		KUNIT_ASSERT_EQ(
			test, tern_mpa_parse(&input, TERN_MPA_REQUEST, &frame),
			0);
		KUNIT_EXPECT_EQ(test, frame.unsupported, length > 4 + 255);
		KUNIT_EXPECT_EQ(test, tern_mpa_room(&input, TERN_MPA_REPLY), 0);
	}
}

static struct kunit_case cases[] = { KUNIT_CASE(encodes_a_reject),
				     KUNIT_CASE(waits_for_every_byte),
				     KUNIT_CASE(refuses_early),
				     KUNIT_CASE(longest_frame),
				     KUNIT_CASE(options),
				     KUNIT_CASE(negotiates),
				     KUNIT_CASE(negotiates_in_own_revision),
				     KUNIT_CASE(follows_the_reply),
				     KUNIT_CASE(standard_lengths),
				     {} };

static struct kunit_suite suite = { .name = "tern_mpa", .test_cases = cases };
kunit_test_suite(suite);
