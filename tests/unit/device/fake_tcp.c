// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "device/fake_tcp.h"

struct tcp_stream streams[2];

static void pipe_add(struct pipe *pipe, const void *bytes, size_t length)
{
	assert_true(length <= sizeof(pipe->bytes) - pipe->length);
	memcpy(pipe->bytes + pipe->length, bytes, length);
	pipe->length += length;
}

void pipe_drop(struct pipe *pipe, size_t length)
{
	pipe->length -= length;
	memmove(pipe->bytes, pipe->bytes + length, pipe->length);
}

static struct tcp_stream *fake_open(struct tcp *tcp, struct port *port,
				    const struct tern_cmd_stream *connection,
				    const u8 *bytes, struct task *owner)
{
	struct tcp_stream *stream = &streams[port->number];

	if (stream->owner)
		return NULL;
	stream->in.length = 0;
	stream->out.length = 0;
	stream->ended = false;
	stream->owner = owner;
	return stream;
}

static ssize_t fake_read(struct tcp_stream *stream, u8 *bytes, size_t size)
{
	size = MIN(size, stream->in.length);
	memcpy(bytes, stream->in.bytes, size);
	pipe_drop(&stream->in, size);
	return size || !stream->ended ? (ssize_t)size : -1;
}

static bool fake_has_room(struct tcp_stream *stream)
{
	return stream->out.length < 4096;
}

static void fake_write(struct tcp_stream *stream, const u8 *bytes, size_t size)
{
	pipe_add(&stream->out, bytes, size);
}

static bool fake_is_acknowledged(struct tcp_stream *stream)
{
	return !stream->out.length;
}

static void fake_close(struct tcp_stream *stream)
{
	stream->owner = NULL;
}

static bool fake_claims(struct tcp *tcp, struct port *port, const u8 *frame,
			size_t length, enum direction direction)
{
	return false;
}

void use_fake_tcp(void)
{
	static struct tcp tcp = { fake_open,
				  fake_read,
				  fake_has_room,
				  fake_write,
				  fake_is_acknowledged,
				  fake_close,
				  fake_claims };

	fabric.config.protocol = TERN_PROTOCOL_IWARP;
	fabric.tcp = &tcp;
}

int stream_world(void **state)
{
	iwarp_world(state);
	use_fake_tcp();
	return 0;
}

struct tcp_stream *give_stream(struct test_qp *qp, u32 flags)
{
	u8 command[128] = { [104] = 4, 4 };

	put32(command + 8, qp->qpn);
	put32(command + 12, flags);
	put32(command + 100, STREAM_MSS);
	assert_int_equal(run_command(qp->guest, 0x20f, command), 0);
	run_for(0);
	return &streams[qp->guest - guests];
}

void stream_feed(struct tcp_stream *stream, const void *bytes, size_t length)
{
	if (!stream->owner)
		return;
	pipe_add(&stream->in, bytes, length);
	task_queue(&fabric.sched, stream->owner);
}

size_t make_fpdu(u8 *fpdu, const u8 *ulpdu, size_t length)
{
	size_t size = roundup(2 + length, 4);
	u32 crc = ~0U;

	memset(fpdu, 0, size);
	fpdu[0] = length >> 8;
	fpdu[1] = length;
	memcpy(fpdu + 2, ulpdu, length);
	for (size_t bit = 0; bit < size * 8; bit++)
		crc = crc >> 1 ^
		      ((crc ^ fpdu[bit / 8] >> bit % 8) & 1 ? 0x82f63b78 : 0);
	put32(fpdu + size, ~crc);
	return size + 4;
}
