// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/guest.h"

struct fabric fabric;
struct guest guests[2];
struct recorded_frame frames[8];
size_t recorded;

static u8 policy[8];
static bool has_policy;

void run_for(u64 nanoseconds)
{
	run_scheduler(&fabric.sched, nanoseconds);
}

static void record(void *context, const u8 *frame, size_t length)
{
	if (recorded < ARRAY_SIZE(frames)) {
		frames[recorded].length = MIN(length, sizeof(frames->bytes));
		memcpy(frames[recorded].bytes, frame, frames[recorded].length);
	}
	recorded++;
}

void record_frames(void)
{
	recorded = 0;
	fabric.network.ethernet.monitor = record;
}

u64 guest_alloc(struct guest *guest, u64 size)
{
	u64 addr = BUS_BASE + guest->allocated;

	guest->allocated += roundup(size, PAGE);
	assert_true(guest->allocated <= MEMORY_SIZE);
	return addr;
}

u8 *host(struct guest *guest, u64 addr)
{
	return guest->memory + (addr - BUS_BASE);
}

void ring(struct guest *guest, u64 offset, u64 value)
{
	registers_write(guest->adapter, offset, value, 8);
}

u64 interrupts(struct guest *guest, int vector)
{
	eventfd_t count = 0;

	eventfd_read(guest->vectors[vector], &count);
	return count;
}

u8 run_command(struct guest *guest, u32 code, u8 *command)
{
	u32 first = guest->command_pi, number = first / 4;
	const u8 *reply = host(guest, guest->replies + number % 512 * 32);

	guest->command_pi += 4;
	put64(command, 3ULL << 52 | code << 16 | guest->command_pi);
	memcpy(host(guest, guest->commands + first % 512 * 32), command, 128);
	ring(guest, 0x200, guest->command_pi);

	assert_int_equal(reply[0] >> 7, !(number & 512));
	assert_int_equal(get_be32(reply + 4), first);
	for (int i = 0; i < 2; i++)
		guest->result[i] = get_be32(reply + 8 + 8 * i) |
				   (u64)get_be32(reply + 12 + 8 * i) << 32;
	return reply[3];
}

u8 word_command(struct guest *guest, u32 code, u32 word)
{
	u8 command[128] = {};

	put32(command + 8, word);
	return run_command(guest, code, command);
}

static u64 give_ring(struct guest *guest, u64 reg, u64 size)
{
	u64 addr = guest_alloc(guest, size);

	registers_write(guest->adapter, reg + 4, addr >> 32, 4);
	registers_write(guest->adapter, reg, (u32)addr, 4);
	return addr;
}

/* The CEQ has four entries, so that tests can fill it. */
void guest_start(struct guest *guest)
{
	u8 eq[128] = { [16] = 1, 1, 2, 1 }, gid[128] = {};

	guest->aeq = give_ring(guest, 0x40, 64 * 16);
	guest->commands = give_ring(guest, 0x20, 512 * 32);
	guest->replies = give_ring(guest, 0x28, 512 * 32);
	guest->records = give_ring(guest, 0x38, 128 * 16) + 128 * 16;
	registers_write(guest->adapter, 0x60, guest->records, 8);
	registers_write(guest->adapter, 0x48, 64, 4);
	registers_write(guest->adapter, 0x30, 512, 4);
	registers_write(guest->adapter, 0x34, 128, 4);
	registers_write(guest->adapter, 0x10, 2, 4);
	assert_int_equal(registers_read(guest->adapter, 0x14, 4) & 2, 2);

	guest->command_pi = 0;
	guest->objects = 1;
	guest->ceq = guest_alloc(guest, PAGE);
	put64(eq + 8, guest->ceq);
	put64(eq + 20, guest->records + 8);
	assert_int_equal(run_command(guest, 0x100, eq), 0);
	memcpy(gid + 12, guest->gid, 16);
	if (fabric.config.protocol == TERN_PROTOCOL_ROCE)
		assert_int_equal(run_command(guest, 14, gid), 0);
}

static void plug_in(struct guest *guest, u8 number)
{
	const u8 mac[] = { 0x52, 0x54, 0, 0x7e, 0, number }, bus_master = 6;

	*guest = (struct guest){
		.adapter = fabric_add(&fabric, number == 1 ? "a" : "b", mac),
		.memory_fd = memfd_create("guest", 0),
		.gid = { [10] = 0xff, 0xff, 192, 0, 2, number },
	};
	assert_int_equal(ftruncate(guest->memory_fd, MEMORY_SIZE), 0);
	guest->memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			     MAP_SHARED, guest->memory_fd, 0);
	assert_int_equal(dma_map(&guest->adapter->space, BUS_BASE, MEMORY_SIZE,
				 DMA_READ | DMA_WRITE, guest->memory_fd, 0),
			 0);
	pci_config_write(&guest->adapter->pci, 4, &bus_master, 1);
	for (int i = 0; i < 2; i++) {
		guest->vectors[i] = eventfd(0, EFD_NONBLOCK);
		pci_set_interrupt(&guest->adapter->pci, i,
				  dup(guest->vectors[i]));
	}
	guest_start(guest);
}

static int make_world(enum tern_protocol protocol, bool extended)
{
	has_policy = false;
	fabric_init(&fabric, protocol, 1500);
	fabric.config.extended = extended;
	plug_in(&guests[0], 1);
	plug_in(&guests[1], 2);
	return 0;
}

int roce_world(void **state)
{
	return make_world(TERN_PROTOCOL_ROCE, true);
}

int wire_world(void **state)
{
	roce_world(state);
	fabric.config.wire_only = true;
	return 0;
}

int iwarp_world(void **state)
{
	return make_world(TERN_PROTOCOL_IWARP, true);
}

int base_world(void **state)
{
	return make_world(TERN_PROTOCOL_IWARP, false);
}

int end_world(void **state)
{
	fabric_destroy(&fabric);
	for (struct guest *guest = guests; guest < guests + 2; guest++) {
		munmap(guest->memory, MEMORY_SIZE);
		close(guest->memory_fd);
		close(guest->vectors[0]);
		close(guest->vectors[1]);
	}
	return 0;
}

struct test_qp make_qp(struct guest *guest, u32 type, u64 pages)
{
	u32 page_size = pages ? 7 : 8;
	struct test_qp qp = {
		.guest = guest,
		.qpn = ++guest->objects,
		.sq = guest_alloc(guest, DEPTH * 32),
		.rq = guest_alloc(guest, DEPTH * 32),
		.cq = guest_alloc(guest, DEPTH * 32),
		.records = guest_alloc(guest, 24),
	};
	u8 command[128];

	/* Whatever the interface does not define is junk. */
	memset(command, 0xa5, sizeof(command));
	put32(command + 8, 8 << 24 | 13 << 20 | qp.qpn);
	put64(command + 12, qp.cq);
	put32(command + 20, 1 << 16 | !!pages << 11 | 1);
	put64(command + 24, qp.records + 16);
	put32(command + 32, 0);
	if (pages)
		put32(command + 36, (u16)(pages >> 32));
	assert_int_equal(run_command(guest, 4, command), 0);

	memset(command, 0xa5, sizeof(command));
	put32(command + 8, 8 << 20 | qp.qpn);
	put32(command + 12, 8 << 20 | PD);
	put32(command + 16, page_size << 28 | !!pages << 25 | qp.qpn);
	put32(command + 20, page_size << 28 | qp.qpn);
	put64(command + 24, qp.sq);
	put64(command + 32, qp.rq);
	put32(command + 40, 1 << 1);
	put32(command + 44, 1 << 1);
	put64(command + 48, qp.records);
	put64(command + 56, qp.records + 8);
	if (pages)
		put32(command + 112, (u32)(u16)pages << 16 | pages >> 48);
	put32(command + 116, type);
	assert_int_equal(run_command(guest, 1, command), 0);
	qp.cookie = guest->result[0];
	return qp;
}

void put_av(u8 *av, const struct guest *to)
{
	put32(av, to->gid[0] ? 1 << 20 | 0x12345 : 0);
	put32(av + 4, 64 << 8 | 0x20);
	put32(av + 8, 0xc123);
	memcpy(av + 12, to->adapter->node.port.mac, 6);
	memcpy(av + 20, to->gid, 16);
}

void use_policy(const char *hex)
{
	has_policy = parse_hex(policy, hex);
}

static u8 modify(struct test_qp *qp, u8 *command)
{
	memcpy(command + 68, policy, sizeof(policy));
	return run_command(qp->guest, has_policy ? 0x200 : 3, command);
}

u8 set_state(struct test_qp *qp, u32 state)
{
	u8 command[128] = { [16] = 1 };

	put32(command + 8, state << 24 | qp->qpn);
	return modify(qp, command);
}

/* A UD QP gets its Q_Key here too. */
void connect_to(struct test_qp *qp, const struct test_qp *peer, u32 send_psn,
		u32 recv_psn)
{
	u8 command[128] = {};

	assert_int_equal(set_state(qp, 1), 0);
	put32(command + 8, 2 << 24 | qp->qpn);
	put32(command + 12, peer->qpn);
	put32(command + 16, 0x37);
	put32(command + 20, 0x80010000);
	put32(command + 24, recv_psn);
	put_av(command + 32, peer->guest);
	assert_int_equal(modify(qp, command), 0);

	memset(command, 0, sizeof(command));
	put32(command + 8, 3 << 24 | qp->qpn);
	put32(command + 16, 0x09);
	put32(command + 28, send_psn);
	assert_int_equal(modify(qp, command), 0);
}

void hand_over(struct test_qp *qp, const struct test_qp *peer, u32 skew)
{
	u8 own = qp->guest->gid[15], other = peer->guest->gid[15];
	u8 command[128] = { [16] = 192, 0,   2, other, 192, 0,
			    2,		own, 9, own,   9,   other };

	put32(command + 8, 2 << 24 | qp->qpn);
	put32(command + 12, peer->cookie);
	put32(command + 28, own * 1000 + skew);
	put32(command + 32, other * 1000);
	assert_int_equal(run_command(qp->guest, 3, command), 0);
}

void connect_both(struct test_qp *a, struct test_qp *b)
{
	if (fabric.config.protocol == TERN_PROTOCOL_ROCE) {
		connect_to(a, b, 0xfffffe, 100);
		connect_to(b, a, 100, 0xfffffe);
	} else {
		hand_over(a, b, 0);
		hand_over(b, a, 0);
	}
	run_for(0);
}

void connect_pair(struct test_qp *a, struct test_qp *b)
{
	*a = make_qp(&guests[0], 0, 0);
	*b = make_qp(&guests[1], 0, 0);
	connect_both(a, b);
}

u32 make_mr(struct guest *guest, u64 addr, u32 length, u32 rights)
{
	u32 index = ++guest->objects;
	u8 command[128];

	memset(command, 0xa5, sizeof(command));
	put32(command + 8, 1U << 31 | index);
	put32(command + 12, PD << 12 | rights);
	put64(command + 16, addr);
	put32(command + 24, length);
	put32(command + 28, 30U << 27 | 1);
	put64(command + 32, BUS_BASE);
	assert_int_equal(run_command(guest, 8, command), 0);
	return index << 8;
}

void ring_sq(struct test_qp *qp)
{
	ring(qp->guest, 0x5f000, (u64)qp->qpn << 32 | qp->sq_pi);
}

void post_sqe(struct test_qp *qp, u8 *sqe, u64 slots, u64 opcode, u64 header)
{
	put64(sqe, header | (slots - 1) << 52 | (u64)qp->qpn << 32 |
			   opcode << 27 | (u16)(qp->sq_pi + slots));
	for (u64 i = 0; i < slots; i++)
		memcpy(host(qp->guest, qp->sq + qp->sq_pi++ % DEPTH * 32),
		       sqe + i * 32, 32);
	if (!qp->batching)
		ring_sq(qp);
}

void put_sge(u8 *bytes, u64 addr, u32 length, u32 key)
{
	put64(bytes, addr);
	put32(bytes + 8, length);
	put32(bytes + 12, key);
}

void post_send(struct test_qp *qp, u64 addr, u32 length)
{
	u8 sqe[32] = {};

	put32(sqe + 12, length);
	put_sge(sqe + 16, addr, length, DMA_KEY);
	post_sqe(qp, sqe, 1, 2, 1ULL << 56 | SIGNALLED);
}

void post_rdma(struct test_qp *qp, u64 opcode, u64 local, u32 length,
	       u64 remote, u32 rkey)
{
	bool read = opcode == 1;
	u8 sqe[64] = {};

	put32(sqe + 12, length);
	put32(sqe + 16, read ? DMA_KEY : rkey);
	put64(sqe + 20, read ? local : remote);
	put_sge(sqe + 32, read ? remote : local, length, read ? rkey : DMA_KEY);
	post_sqe(qp, sqe, 2, opcode, (u64)!read << 56 | SIGNALLED);
}

void post_add(struct test_qp *qp, u64 local, u64 remote, u32 rkey, u64 addend)
{
	u8 sqe[64] = {};

	put64(sqe + 16, addend);
	put_sge(sqe + 32, remote, 0xa5a5, rkey);
	put_sge(sqe + 48, local, 8, DMA_KEY);
	post_sqe(qp, sqe, 2, 18, SIGNALLED);
}

void post_recv(struct test_qp *qp, u64 addr, u32 length)
{
	u8 *rqe = host(qp->guest, qp->rq + qp->rq_pi++ % DEPTH * 32);
	u64 value = (u64)qp->qpn << 32 | 0xa5a50000 | qp->rq_pi;

	put64(rqe, value);
	put_sge(rqe + 16, addr, length, DMA_KEY);
	put64(host(qp->guest, qp->records + 8), value);
	ring(qp->guest, 0x61000, value);
}

const u8 *next_cqe(struct test_qp *qp)
{
	const u8 *cqe = host(qp->guest, qp->cq + qp->cq_ci % DEPTH * 32);

	if (cqe[0] >> 7 != !(qp->cq_ci & DEPTH))
		return NULL;
	qp->cq_ci++;
	return cqe;
}

const u8 *expect_cqe(struct test_qp *qp, u8 status)
{
	const u8 *cqe;

	run_for(0);
	cqe = next_cqe(qp);
	assert_non_null(cqe);
	assert_int_equal(cqe[3], status);
	return cqe;
}
