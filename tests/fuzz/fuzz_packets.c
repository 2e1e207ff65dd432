// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The network changes the frames that it has seen, and sends them again. */
#include "proto/packet.h"
#include "scene.h"

#define IP_LENGTH 16
#define IP_SUM 24
#define UDP_LENGTH 38
#define BTH 42
#define SHORTEST (BTH + 12 + 4)

static void put_be16(u8 *bytes, u16 value)
{
	bytes[0] = value >> 8;
	bytes[1] = value;
}

/* So that it gets past the lengths and checksums. */
static void reseal(u8 *frame, size_t length)
{
	u32 sum = 0;

	put_be16(frame + IP_LENGTH, length - ETH_HLEN);
	put_be16(frame + UDP_LENGTH, length - BTH + 8);
	put_be16(frame + IP_SUM, 0);
	for (int i = ETH_HLEN; i < BTH - 8; i += 2)
		sum += frame[i] << 8 | frame[i + 1];
	sum = (sum & 0xffff) + (sum >> 16);
	put_be16(frame + IP_SUM, ~(sum + (sum >> 16)));
	packet_finish(frame, &(struct packet){}, frame + length - 4);
}

/* With the link down, the request stays outstanding and its frames are new. */
static void record_traffic(u8 choice)
{
	u8 sqe[STRIDE], opcode = take(1);

	record_frames();
	scene.victim->adapter->node.port.link.down = choice & 4;
	if (choice & 8) {
		compose_wide(sqe, opcode % 32);
		post_wide(&scene.wide_own, sqe, opcode % 32, 1);
	} else {
		post_something(&scene.own, opcode);
	}
	scene.victim->adapter->node.port.link.down = false;
}

void step(void)
{
	u8 choice = take(1);
	struct recorded_frame frame = frames[take(1) % ARRAY_SIZE(frames)];

	fabric.config.wire_only = fabric.config.protocol == TERN_PROTOCOL_ROCE;
	if (choice % 4 == 0) {
		record_traffic(choice);
		return;
	}
	if (choice & 4)
		frame.length = take(2) % sizeof(frame.bytes);
	if (choice & 8) {
		mutate(frame.bytes, 128);
	} else if (frame.length >= SHORTEST && frame.bytes[12] == 8) {
		mutate(frame.bytes + BTH, 64);
		reseal(frame.bytes, frame.length);
	}
	link_send(&guests[frame.bytes[11] == 2].adapter->node.port.link,
		  frame.bytes, frame.length);
}
