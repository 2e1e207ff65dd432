// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "device/wide_guest.h"

static struct guest *const one = &guests[0], *const two = &guests[1];

static struct {
	u64 ring, record;
	u16 pi;
} srq;

void make_srq(u32 domain, u32 cqn)
{
	u8 command[128] = {};

	srq.ring = guest_alloc(two, DEPTH * 32);
	srq.record = guest_alloc(two, 8);
	srq.pi = 0;
	put32(command + 8, 9);
	put32(command + 12, PD);
	put64(command + 16, srq.ring);
	put64(command + 24, srq.record);
	put32(command + 40, 5 << 24 | 8 << 16 | 25);
	put32(command + 48, domain);
	put32(command + 52, cqn);
	assert_int_equal(run_command(two, 0x205, command), 0);
}

void post_shared(u32 tag, u64 addr, u32 length, u32 key)
{
	u8 *rqe = host(two, srq.ring + srq.pi++ % DEPTH * 32);
	u64 value = 1ULL << 52 | 9ULL << 32 | srq.pi;

	put64(rqe, value);
	put64(rqe + 8, 1ULL << 32 | tag);
	put64(rqe + 16, addr);
	put64(rqe + 24, (u64)key << 32 | length);
	put64(host(two, srq.record), value);
	ring(two, 0x61000, value);
}

struct test_qp make_wide_qp(struct guest *guest, u32 type, u32 pd, u32 srqn)
{
	struct test_qp qp = {
		.guest = guest,
		.qpn = ++guest->objects,
		.sq = guest_alloc(guest, DEPTH * STRIDE),
		.cq = guest_alloc(guest, DEPTH * 32),
		.records = guest_alloc(guest, 16),
	};
	u8 command[128] = {};

	put32(command + 8, 8 << 24 | 13 << 20 | qp.qpn);
	put64(command + 12, qp.cq);
	put32(command + 20, 1 << 16 | 1);
	put64(command + 24, qp.records + 8);
	assert_int_equal(run_command(guest, 0x202, command), 0);

	memset(command, 0, sizeof(command));
	put32(command + 8, 8 << 20 | qp.qpn);
	put32(command + 12, pd);
	put32(command + 16, 8U << 28 | qp.qpn);
	put32(command + 20, qp.qpn);
	put64(command + 24, qp.sq);
	put32(command + 40, 1 << 1);
	put64(command + 48, qp.records);
	put32(command + 116, type);
	put32(command + 120, 1 << 16 | (type == 4 ? 0 : 7));
	put32(command + 124, srqn);
	assert_int_equal(run_command(guest, 0x201, command), 0);
	qp.cookie = guest->result[0];
	return qp;
}

void connect_wide(struct test_qp *from, struct test_qp *to, u32 type, u32 srqn)
{
	*from = make_wide_qp(one, type, PD, 0);
	*to = type == 3 ? make_wide_qp(two, 4, DOMAIN, 0) :
			  make_wide_qp(two, type, PD, srqn);
	connect_both(from, to);
}

void post_wide(struct test_qp *qp, u8 *sqe, u64 opcode, u64 count)
{
	put64(sqe,
	      count << 56 | opcode << 27 | SIGNALLED | (u16)(qp->sq_pi + 1));
	memcpy(host(qp->guest, qp->sq + qp->sq_pi++ % DEPTH * STRIDE), sqe,
	       STRIDE);
	if (!qp->batching)
		ring_sq(qp);
}
