// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The software QP 1 checks and counts what it receives. These cases send packets
 * to this host's own address, and share no code with the driver.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"

#define IP_HEADER 20
#define BTH 28
#define DETH 40
#define MAD 48
#define ICRC 304
#define SIZE 308
#define FLOOD 3000

static const char *const outcomes[] = { "qp1_received", "qp1_malformed",
					"qp1_bad_icrc", "qp1_misdirected",
					"qp1_no_receive" };

/* One byte of a good packet is changed, or the packet is cut to @size. */
struct flaw {
	const char *outcome;
	size_t offset;
	uint8_t flipped;
	size_t size;
};

static uint32_t icrc(const uint8_t *packet, size_t size)
{
	/* Routers may change these bytes. */
	static const size_t variant[] = { 1, 8, 10, 11, 26, 27, BTH + 4 };
	uint8_t covered[8 + SIZE];
	uint32_t crc = ~0U;

	memset(covered, 0xff, 8);
	memcpy(covered + 8, packet, size);
	for (size_t i = 0; i < ARRAY_SIZE(variant); i++)
		covered[8 + variant[i]] = 0xff;
	for (size_t bit = 0; bit < 8 * (8 + size); bit++)
		crc = crc >> 1 ^
		      ((crc ^ covered[bit / 8] >> bit % 8) & 1 ? 0xedb88320 :
								 0);
	return htole32(~crc);
}

/* The MAD is of no class that has an agent, unless @junk fills it. */
static void send_packet(int raw, const struct flaw *flaw, bool junk)
{
	size_t size = flaw->size ?: SIZE, udp = size - IP_HEADER;
	uint8_t packet[SIZE] = {
		0x45,
		0,
		size >> 8,
		size,
		0,
		1,
		0x40,
		0,
		64,
		IPPROTO_UDP,
		[IP_HEADER] = 0xc0,
		0,
		0x12,
		0xb7,
		udp >> 8,
		udp,
		[BTH] = 0x64,
		0,
		0xff,
		0xff,
		0,
		0,
		0,
		1,
		[DETH] = 0x80,
		1,
		0,
		0,
		0,
		0,
		0,
		1,
	};
	uint32_t crc;

	memcpy(packet + 12, &device_address.sin_addr, 4);
	memcpy(packet + 16, &device_address.sin_addr, 4);
	if (junk) {
		for (int i = MAD; i < ICRC; i++)
			packet[i] = random();
		/* This is the header of a connection message of any kind. */
		memcpy(packet + MAD, (uint8_t[]){ 1, 7, 2, 3 }, 4);
		memcpy(packet + MAD + 16,
		       (uint8_t[]){ 0, 0x10 + random() % 11 }, 2);
	}
	if (flaw->offset < ICRC)
		packet[flaw->offset] ^= flaw->flipped;
	crc = icrc(packet, size - sizeof(crc));
	memcpy(packet + size - sizeof(crc), &crc, sizeof(crc));
	if (flaw->offset >= ICRC)
		packet[flaw->offset] ^= flaw->flipped;
	EXPECT_EQ(sendto(raw, packet, size, 0,
			 (struct sockaddr *)&device_address,
			 sizeof(device_address)),
		  size);
}

static int raw_socket(void)
{
	int raw = socket(AF_INET, SOCK_RAW, IPPROTO_RAW);

	if (raw < 0)
		skip("this needs root");
	return raw;
}

static void one_packet(const void *data)
{
	const struct flaw *flaw = data;
	long before[ARRAY_SIZE(outcomes)];

	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++)
		before[i] = port_counter(outcomes[i]);
	send_packet(raw_socket(), flaw, false);
	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
		long growth = port_counter(outcomes[i]) - before[i];

		if (growth != !strcmp(outcomes[i], flaw->outcome))
			fail("%s grew by %ld", outcomes[i], growth);
	}
}

static long packets_taken(void)
{
	return port_counter("qp1_received") + port_counter("qp1_no_receive");
}

/* ib_cm answers some of these messages, and receives its own answers. */
static void flood(const void *data)
{
	long before = packets_taken();
	int raw = raw_socket();

	for (int i = 0; i < FLOOD; i++)
		send_packet(raw, &(struct flaw){}, true);
	EXPECT(packets_taken() - before >= FLOOD);
	expect_service();
}

#define PACKET(name, ...) \
	{ name, one_packet, &(const struct flaw){ __VA_ARGS__ }, COMPAT }

static const struct test_case cases[] = {
	PACKET("a good packet", "qp1_received"),
	PACKET("another source port", "qp1_received", IP_HEADER, 0xff),
	PACKET("a limited member's P_Key", "qp1_received", BTH + 2, 0x80),
	PACKET("a wrong ICRC", "qp1_bad_icrc", ICRC, 1),
	PACKET("an unknown version", "qp1_malformed", BTH + 1, 1),
	PACKET("headers that are cut off", "qp1_malformed", .size = DETH + 4),
	PACKET("a length that is not whole words", "qp1_malformed",
	       .size = SIZE - 1),
	PACKET("padding without a payload", "qp1_malformed", BTH + 1, 0x30,
	       MAD + 4),
	PACKET("an RC send", "qp1_misdirected", BTH, 0x60),
	PACKET("another P_Key", "qp1_misdirected", BTH + 3, 1),
	PACKET("another QP", "qp1_misdirected", BTH + 7, 2),
	PACKET("another Q_Key", "qp1_misdirected", DETH + 3, 1),
	{ "connections are made after a flood of junk", flood, NULL, COMPAT },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
