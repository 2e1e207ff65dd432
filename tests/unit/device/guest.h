/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * A guest and its driver, for unit tests. It uses the literal offsets of the
 * interface's description, so the model cannot agree with it by sharing a
 * header.
 */
#ifndef UNIT_GUEST_H
#define UNIT_GUEST_H

#include "base/support.h"
#include "device/fabric.h"
#include "device/registers.h"

#define PAGE 4096ULL
#define BUS_BASE 0x100000000ULL
#define MEMORY_SIZE (64 << 20)
#define DMA_KEY 0x4ac0ff00
#define DEPTH 256
#define PD 5
#define ALL_RIGHTS 0x3e
#define SIGNALLED (1 << 22)

struct guest {
	struct adapter *adapter;
	int memory_fd;
	u8 *memory;
	u64 allocated;
	int vectors[2];
	u64 commands, replies, aeq, ceq;
	/* These are the command ring's record and the CEQ's. */
	u64 records;
	u16 command_pi;
	u32 objects;
	u64 result[2];
	u8 gid[16];
};

/* A QP with its own CQ. Both have the same number. */
struct test_qp {
	struct guest *guest;
	u32 qpn, cookie;
	u64 sq, rq, cq, records;
	u16 sq_pi, rq_pi;
	u32 cq_ci;
	bool batching; /* posts leave the SQ's doorbell to ring_sq() */
};

struct recorded_frame {
	u8 bytes[1200];
	size_t length;
};

extern struct recorded_frame frames[8];
extern size_t recorded;
extern struct fabric fabric;
extern struct guest guests[2];

/* Fixtures: two initialised adapters, with IPv4 addresses as GID 0 */
int roce_world(void **state);
int wire_world(void **state);
int iwarp_world(void **state);
/* These are base adapters in iWARP mode. */
int base_world(void **state);
int end_world(void **state);
#define BASE_TEST(f) cmocka_unit_test_setup_teardown(f, base_world, end_world)
#define ROCE_TEST(f) cmocka_unit_test_setup_teardown(f, roce_world, end_world)
#define WIRE_TEST(f) { #f " on the wire", f, wire_world, end_world }
#define BOTH_PATHS(f) ROCE_TEST(f), WIRE_TEST(f)
#define IWARP_TEST(f) cmocka_unit_test_setup_teardown(f, iwarp_world, end_world)

/* Let the model work for this much simulated time. */
void run_for(u64 nanoseconds);
/* Count the switch's frames from now on, and keep the first ones. */
void record_frames(void);

void put_sge(u8 *bytes, u64 addr, u32 length, u32 key);

u64 guest_alloc(struct guest *guest, u64 size);
u8 *host(struct guest *guest, u64 addr);
void ring(struct guest *guest, u64 offset, u64 value);
void guest_start(struct guest *guest);
u64 interrupts(struct guest *guest, int vector);
/* @command has room for 128 bytes; the header is added. Return the status. */
u8 run_command(struct guest *guest, u32 code, u8 *command);
u8 word_command(struct guest *guest, u32 code, u32 word);

/* @pages is the result of allocating doorbells, or 0 for a kernel's QP. */
struct test_qp make_qp(struct guest *guest, u32 type, u64 pages);
void put_av(u8 *av, const struct guest *to);
u8 set_state(struct test_qp *qp, u32 state);
void connect_to(struct test_qp *qp, const struct test_qp *peer, u32 send_psn,
		u32 recv_psn);
/* In the way of the world's protocol. The second makes the QPs too. */
void connect_both(struct test_qp *a, struct test_qp *b);
void connect_pair(struct test_qp *a, struct test_qp *b);
/* From now on, connect with this policy: the 8 bytes of the command. */
void use_policy(const char *hex);
/* An iWARP connection; a @skew spoils the sequence number. */
void hand_over(struct test_qp *qp, const struct test_qp *peer, u32 skew);
/* An MR whose addresses are bus addresses. Return its key. */
u32 make_mr(struct guest *guest, u64 addr, u32 length, u32 rights);

void ring_sq(struct test_qp *qp);
/* These put the entry into the ring, and ring the kernel's doorbell. */
void post_sqe(struct test_qp *qp, u8 *sqe, u64 slots, u64 opcode, u64 header);
void post_send(struct test_qp *qp, u64 addr, u32 length);
void post_rdma(struct test_qp *qp, u64 opcode, u64 local, u32 length,
	       u64 remote, u32 rkey);
void post_add(struct test_qp *qp, u64 local, u64 remote, u32 rkey, u64 addend);
void post_recv(struct test_qp *qp, u64 addr, u32 length);
/* NULL if the CQ is empty. */
const u8 *next_cqe(struct test_qp *qp);
const u8 *expect_cqe(struct test_qp *qp, u8 status);

#endif
