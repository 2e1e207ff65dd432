// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The second guest has a hostile peer on a TCP stream. */
#include "device/fake_tcp.h"
#include "scene.h"

static const char *const models[] = {
	"c140 00000200 0000000100000000 6162636465",
	"4141 00000000 00000001 00000001 00000000 00000001 0000000000000000 00000008 00000200 0000000100000000",
	"c142 00000001 0000000000000000 6162636465666768",
	"4143 00000000 00000000 00000001 00000000 616263",
	"4147 00000000 00000002 00000001 00000000 11000000",
	"4148 00000000 00000000 00000001 00000000 0102030405060708",
	("414a 00000000 00000001 00000001 00000000 00000000 00000001 00000200 0000000100000000 "
	 "0000000000000001 0000000000000000 0000000000000000 ffffffffffffffff"),
	"414b 00000000 00000003 00000001 00000000 00000001 0102030405060708",
};

/* Keys and addresses are aimed at the victim's region. */
static void send_fpdu(struct tcp_stream *stream, u8 choice)
{
	u8 ulpdu[256] = {}, fpdu[300];
	size_t length = parse_hex(ulpdu, models[take(1) % ARRAY_SIZE(models)]);
	u8 *address = memmem(ulpdu, length, "\0\0\2\0\0\0\0\1\0\0\0\0", 12);
	size_t size;

	if (address)
		put32(address + 8, htobe32(scene.target));
	mutate(ulpdu, length);
	size = make_fpdu(fpdu, ulpdu, choice & 8 ? take(1) : length);
	if (choice & 16)
		mutate(fpdu, size);
	stream_feed(stream, fpdu, choice & 32 ? take(1) % size : size);
}

void step(void)
{
	static struct test_qp qp;
	struct tcp_stream *stream = &streams[1];
	u8 choice = take(1), opcode = choice >> 3;

	if (!fabric.tcp) {
		use_fake_tcp();
		stream->owner = NULL;
	}
	if (!stream->owner && scene.victim->objects < 50) {
		qp = make_qp(scene.victim, 0, 0);
		stream = give_stream(&qp, take(1));
	}
	if (choice % 8 == 0)
		post_recv(&qp, scene.target, take(2) % REGION_SIZE);
	else if (choice % 8 == 1 && opcode < 2)
		post_rdma(&qp, opcode, scene.target, take(2) % REGION_SIZE, 0,
			  0);
	else if (choice % 8 == 1)
		post_add(&qp, scene.target, 0, 0, 1);
	else if (choice % 8 == 2)
		stream->out.length = 0;
	else
		send_fpdu(stream, choice);
	assert_null(memmem(stream->out.bytes, stream->out.length, SECRET,
			   sizeof(SECRET)));
}
