/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Streams that are plain buffers, so that a test can be TCP and the peer. */
#ifndef UNIT_FAKE_TCP_H
#define UNIT_FAKE_TCP_H

#include "device/guest.h"
#include "transport/iwarp/tcp.h"

#define STREAM_PASSIVE 1
#define STREAM_CRC 2
#define STREAM_RTR(kind) ((kind) << 2)
#define STREAM_MSS 540 /* which makes FPDUs of 500 bytes */

struct pipe {
	u8 bytes[1 << 17];
	size_t length;
};

struct tcp_stream {
	struct pipe in, out;
	struct task *owner; /* NULL once it is closed */
	bool ended;
};

/* By the index of the guest */
extern struct tcp_stream streams[2];

/* Turns any world into one of iWARP. */
void use_fake_tcp(void);
int stream_world(void **state);
#define STREAM_TEST(f) \
	cmocka_unit_test_setup_teardown(f, stream_world, end_world)

/* Hand @qp the stream of its guest, with limits of 4 reads each way. */
struct tcp_stream *give_stream(struct test_qp *qp, u32 flags);
void stream_feed(struct tcp_stream *stream, const void *bytes, size_t length);
void pipe_drop(struct pipe *pipe, size_t length);
/* Frame a ULPDU. Return the size of the FPDU. */
size_t make_fpdu(u8 *fpdu, const u8 *ulpdu, size_t length);

#endif
