// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <kunit/test.h>

#include "compat_ports.c"
#include "gsi_packet.c"

#define END(a, b, c, d, qpn) \
	{ cpu_to_be32((a) << 24 | (b) << 16 | (c) << 8 | (d)), qpn }

static void expect_end(struct kunit *test, struct tern_compat_end local,
		       struct tern_compat_end remote, const char *ports,
		       u32 to_send, u32 expected)
{
	struct tern_connection made = tern_compat_connection(
		local, remote, 30608, TERN_LEAD_BY_ADDRESS);

	KUNIT_EXPECT_MEMEQ(test,
			   (u8 *)&made +
				   offsetof(struct tern_connection, local_port),
			   ports, 4);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(made.send_seq), to_send);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(made.recv_seq), expected);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(made.peer_cookie), remote.qpn);
	KUNIT_EXPECT_EQ(test, made.local_addr, local.addr);
	KUNIT_EXPECT_EQ(test, made.remote_addr, remote.addr);
}

/* These are the examples of interface.md. */
static void worked_examples(struct kunit *test)
{
	const struct tern_compat_end a = END(192U, 0, 2, 2, 5),
				     b = END(192U, 0, 2, 1, 9);
	const struct tern_compat_end c = END(10, 0, 0, 9, 0x12345),
				     d = END(10, 0, 1, 8, 2);

	expect_end(test, a, b, "\x00\x05\x77\x90", 0x1400, 0x241dc);
	expect_end(test, b, a, "\x77\x90\x00\x05", 0x241dc, 0x1400);
	expect_end(test, c, d, "\x23\x45\x77\x91", 0x1148c, 0x245dc);
	expect_end(test, d, c, "\x77\x91\x23\x45", 0x245dc, 0x1148c);
}

/* Both ends must agree. This returns the port of the first. */
static u16 mirrored_port(struct kunit *test, struct tern_compat_end one,
			 struct tern_compat_end other, enum tern_port_rule rule)
{
	struct tern_connection here =
		tern_compat_connection(one, other, 1000, rule);
	struct tern_connection there =
		tern_compat_connection(other, one, 1000, rule);

	KUNIT_EXPECT_EQ(test, here.local_port, there.remote_port);
	KUNIT_EXPECT_EQ(test, here.remote_port, there.local_port);
	KUNIT_EXPECT_EQ(test, here.send_seq, there.recv_seq);
	KUNIT_EXPECT_EQ(test, here.recv_seq, there.send_seq);
	return be16_to_cpu(here.local_port);
}

static void which_end_leads(struct kunit *test)
{
	const struct tern_compat_end low = END(10, 0, 0, 1, 5),
				     beside = END(10, 0, 0, 1, 6);
	const struct tern_compat_end high = END(10, 0, 0, 2, 0xf0000),
				     twin = END(10, 0, 0, 2, 5);

	KUNIT_EXPECT_EQ(test,
			mirrored_port(test, low, beside, TERN_LEAD_BY_ADDRESS),
			5);
	KUNIT_EXPECT_EQ(test,
			mirrored_port(test, low, high, TERN_LEAD_BY_ADDRESS),
			1015);
	KUNIT_EXPECT_EQ(
		test, mirrored_port(test, high, low, TERN_LEAD_BY_ADDRESS), 0);
	KUNIT_EXPECT_EQ(test, mirrored_port(test, low, high, TERN_LEAD_BY_QPN),
			5);
	KUNIT_EXPECT_EQ(test, mirrored_port(test, low, twin, TERN_LEAD_BY_QPN),
			1000);
}

static const u8 zeroes[256];
static const struct tern_datagram request = {
	.source = cpu_to_be32(0xc0000201),
	.destination = cpu_to_be32(0xc0000202),
	.tos = 0x20,
	.ttl = 64,
	.pkey = 0xffff,
	.dest_qpn = 1,
	.source_qpn = 1,
	.qkey = 0x80010000,
	.length = sizeof(zeroes),
	.payload = zeroes,
};

/* The headers are those of the vendor's driver, and zlib has worked out the ICRC. */
static void request_layout(struct kunit *test)
{
	static const char headers[] =
		"\x45\x20\x01\x34\x00\x00\x40\x00\x40\x11\x00\x00"
		"\xc0\x00\x02\x01\xc0\x00\x02\x02"
		"\xd8\x72\x12\xb7\x01\x20\x00\x00"
		"\x64\x00\xff\xff\x00\x00\x00\x01\x80\x00\x00\x00"
		"\x80\x01\x00\x00\x00\x00\x00\x01";
	u8 packet[308];

	KUNIT_ASSERT_EQ(test, tern_gsi_packet_size(&request), sizeof(packet));
	tern_gsi_encode(packet, &request);
	KUNIT_EXPECT_MEMEQ(test, packet, headers, sizeof(headers) - 1);
	KUNIT_EXPECT_MEMEQ(test, packet + 304, "\x9b\x7c\xd8\xd4", 4);
}

static void immediate_and_padding(struct kunit *test)
{
	struct tern_datagram parsed, datagram = request;
	u8 packet[64];

	datagram.has_immediate = true;
	datagram.immediate = cpu_to_be32(0x01020304);
	datagram.payload = (const u8 *)"hello";
	datagram.length = 5;
	KUNIT_ASSERT_EQ(test, tern_gsi_packet_size(&datagram), sizeof(packet));
	tern_gsi_encode(packet, &datagram);
	KUNIT_EXPECT_MEMEQ(test, packet + 28, "\x65\x30", 2);
	KUNIT_EXPECT_MEMEQ(test, packet + 48,
			   "\x01\x02\x03\x04hello\0\0\0\x2a\x13\x12\x7c", 16);
	KUNIT_ASSERT_EQ(test, tern_gsi_parse(packet, sizeof(packet), &parsed),
			0);
	KUNIT_EXPECT_EQ(test, parsed.immediate, datagram.immediate);
	KUNIT_EXPECT_EQ(test, parsed.length, 5);
	KUNIT_EXPECT_MEMEQ(test, parsed.payload, "hello", 5);
}

static void flawed_packets(struct kunit *test)
{
	static const struct {
		u16 offset;
		u8 flip;
		int result;
	} flaws[] = {
		/* Routers may change these fields. */
		{ 1, 3, 0 },
		{ 8, 1, 0 },
		{ 10, 1, 0 },
		{ 26, 1, 0 },
		{ 32, 0x80, 0 },
		{ 0, 0x20, -EPROTO },
		{ 0, 3, -EPROTO },
		{ 3, 4, -EPROTO },
		{ 25, 4, -EPROTO },
		{ 29, 1, -EPROTO },
		{ 28, 0x60, -EOPNOTSUPP },
		{ 5, 1, -EBADMSG },
		{ 100, 1, -EBADMSG },
		{ 307, 1, -EBADMSG },
	};
	struct tern_datagram parsed;
	u8 packet[308];

	for (int i = 0; i < ARRAY_SIZE(flaws); i++) {
		tern_gsi_encode(packet, &request);
		packet[flaws[i].offset] ^= flaws[i].flip;
		KUNIT_EXPECT_EQ(test,
				tern_gsi_parse(packet, sizeof(packet), &parsed),
				flaws[i].result);
	}
	tern_gsi_encode(packet, &request);
	for (size_t size = 0; size < sizeof(packet); size++)
		KUNIT_EXPECT_EQ(test, tern_gsi_parse(packet, size, &parsed),
				-EPROTO);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(worked_examples), KUNIT_CASE(which_end_leads),
	KUNIT_CASE(request_layout),  KUNIT_CASE(immediate_and_padding),
	KUNIT_CASE(flawed_packets),  {}
};

static struct kunit_suite suite = { .name = "tern_compat",
				    .test_cases = cases };
kunit_test_suite(suite);
