// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A seeded property: a random program, valid or not, has the same outcome on
 * the direct path as on the wire.
 *
 * A program of one-packet messages fits one turn of the wire, so even its races
 * have a fixed outcome: it may overlap its buffers without a fence, and exceed
 * the responder's limit on reads. A program of long messages does neither.
 */
#include <stdio.h>

#include "device/wide_guest.h"

#define PROGRAMS 1500
#define REQUESTS 10
#define RECEIVES 16
#define SLOT (3 * PAGE)
#define SIZE ((REQUESTS + RECEIVES) * SLOT)
#define FENCE (1 << 24)

static struct guest *const one = &guests[0], *const two = &guests[1];

struct outcome {
	u8 completions[2][REQUESTS + RECEIVES][20];
	u8 events[2][4 * 16];
	u8 states[2];
	bool not_ready, too_long;
	u8 memory[2][SIZE];
};

static struct program {
	u64 seed;
	bool wide, long_messages;
	u32 type, mtu;
	struct test_qp ends[2];
	u64 memory; /* at the same address in both guests */
	u32 key, narrow_key;
} program;

static u32 below(u32 limit)
{
	return next_random(&program.seed) % limit;
}

/* A program has several chances of a mistake, and many should make none. */
static bool by_mistake(void)
{
	return !below(40);
}

static void connect_ends(void)
{
	u32 mtu_code = 1 + below(5), reads = 1 + below(4);
	char policy[32];

	program.mtu = 128 << mtu_code;
	for (int i = 0; i < 2; i++) {
		bool fewer = !program.long_messages && !below(3);

		assert_int_equal(word_command(&guests[i], 0x103,
					      below(8) ? 9000 : 1500),
				 0);
		snprintf(policy, sizeof(policy),
			 "%02x %02x 08 07 %02x 0e %02x %02x",
			 below(6) ? 0x3e : below(0x40), mtu_code, below(8),
			 reads, fewer ? below(reads) : reads);
		use_policy(policy);
		connect_to(&program.ends[i], &program.ends[!i], 0xfffffd - i,
			   0xfffffc + i);
	}
}

static void post_receive(u64 addr, u32 length)
{
	if (program.wide)
		post_shared(0, addr, length, program.key);
	else
		post_recv(&program.ends[1], addr, length);
}

static void post(u8 *sqe, u64 opcode, u64 sges, bool fence)
{
	struct test_qp *qp = &program.ends[0];
	u64 entry = qp->sq + qp->sq_pi * (program.wide ? STRIDE : 32);

	if (program.wide)
		post_wide(qp, sqe, opcode, sges);
	else
		post_sqe(qp, sqe, 2, opcode, sges << 56 | SIGNALLED);
	host(one, entry)[3] |= fence ? FENCE >> 24 : 0;
}

/* The first message's acknowledgement gives the wire its credits. */
static void post_receives(void)
{
	u32 count = below(3) ? RECEIVES : below(5);

	post_receive(0, 0);
	for (u32 i = 0; i < count; i++)
		post_receive(by_mistake() ?
				     8 :
				     program.memory + (REQUESTS + i) * SLOT,
			     by_mistake() ? 4 : SLOT);
	post((u8[STRIDE]){}, 2, 0, false);
	expect_cqe(&program.ends[0], 0);
	expect_cqe(&program.ends[1], 0);
}

static void post_request(unsigned int number)
{
	static const u8 opcodes[] = { 0, 0, 1, 1, 1, 2, 3, 9, 17, 18, 26 };
	u8 opcode = by_mistake() ? 15 : opcodes[below(ARRAY_SIZE(opcodes))];
	u64 local = program.memory +
		    (program.long_messages ? number : below(2)) * SLOT;
	u64 remote = program.memory +
		     (program.long_messages ? number : below(2)) * SLOT;
	u32 length = below(program.long_messages ? SLOT : program.mtu + 1);
	u32 lkey = by_mistake() ? 0x7700 : DMA_KEY;
	u32 rkey = by_mistake() ? program.key + 1 :
		   by_mistake() ? program.narrow_key :
				  program.key;
	u8 sqe[STRIDE] = {};

	if (program.type == 2 && !by_mistake())
		opcode = (u8[]){ 0, 2, 3, 9 }[below(4)];
	if (opcode == 26 && !program.wide)
		opcode = 18;
	if (opcode == 26)
		length = 8;
	if (by_mistake())
		remote += below(2) ? SIZE : 1;
	put32(sqe + 8, number);
	put32(sqe + 12, length);
	put32(sqe + 16, opcode == 1 ? lkey : rkey);
	put64(sqe + 20, opcode == 1 ? local : remote);
	if (opcode == 2 || opcode == 3) {
		put_sge(sqe + 16, local, length, lkey);
	} else if (opcode == 1 || opcode == 17 || opcode == 18) {
		put_sge(sqe + 32, remote, length, rkey);
		put_sge(sqe + 48, local, 8, lkey);
	} else {
		put_sge(sqe + 32, local, length, lkey);
	}
	post(sqe, opcode, 1, !below(5));
}

static void set_up(u64 seed)
{
	program = (struct program){ .seed = seed };
	next_random(&program.seed);
	program.wide = below(2);
	program.type = program.wide && !below(4) ? 2 : 0;
	program.long_messages = !program.type && !below(3);
	program.memory = guest_alloc(one, SIZE);
	assert_int_equal(guest_alloc(two, SIZE), program.memory);
	for (int i = 0; i < 2; i++)
		for (u32 at = 0; at < REQUESTS * SLOT; at += 64)
			put32(host(&guests[i], program.memory + at),
			      below(~0U));
	program.key = make_mr(two, program.memory, SIZE, ALL_RIGHTS);
	program.narrow_key = make_mr(two, program.memory, SIZE, 0x0c);
	make_srq(0, 0);
	for (int i = 0; i < 2; i++)
		program.ends[i] = program.wide ?
					  make_wide_qp(&guests[i], program.type,
						       PD, i ? 9 : 0) :
					  make_qp(&guests[i], 0, 0);
	connect_ends();
	post_receives();
}

/* Return how many of the completions are successes. */
static unsigned int observe_end(struct outcome *outcome, int i)
{
	struct guest *guest = &guests[i];
	unsigned int count = 0, successes = 0;

	for (const u8 *cqe; (cqe = next_cqe(&program.ends[i])); count++) {
		u8 *copy = memcpy(outcome->completions[i][count], cqe, 20);

		/* These are one status of the verbs, and one NAK on the wire. */
		if (!i && copy[3] >= 3 && copy[3] <= 7)
			copy[3] = 3;
		successes += !cqe[3];
	}
	memcpy(outcome->events[i], host(guest, guest->aeq), 4 * 16);
	assert_int_equal(word_command(guest, 17, program.ends[i].qpn), 0);
	outcome->states[i] = guest->result[0] >> 48;
	outcome->not_ready |=
		guest->adapter->node.counters[COUNT_RNR_NAKS_SENT];
	outcome->too_long |= guest->adapter->node.counters[COUNT_DROP_TOO_LONG];
	memcpy(outcome->memory[i], host(guest, program.memory), SIZE);
	return successes;
}

/* Return whether every request succeeded. */
static bool run(u64 seed, bool wire, struct outcome *outcome)
{
	unsigned int requests, sent, received;

	(wire ? wire_world : roce_world)(NULL);
	fabric.config.limits.blocks = 1;
	set_up(seed);
	requests = 1 + below(REQUESTS);
	program.ends[0].batching = true;
	for (unsigned int i = 0; i < requests; i++)
		post_request(i);
	ring_sq(&program.ends[0]);
	run_for(100 * NSEC_PER_MSEC);

	memset(outcome, 0, sizeof(*outcome));
	sent = observe_end(outcome, 0);
	received = observe_end(outcome, 1);
	/* The first packets of a message that fails can have landed. */
	if (program.long_messages && sent < requests) {
		memset(outcome->memory[1] + sent * SLOT, 0, SLOT);
		memset(outcome->memory[1] + (REQUESTS + received) * SLOT, 0,
		       SLOT);
	}
	end_world(NULL);
	return sent == requests;
}

static void both_paths_have_one_outcome(void **state)
{
	static struct outcome direct, wire;
	u64 first = test_seed(0);
	unsigned int valid = 0;

	for (u64 seed = first; seed < first + PROGRAMS; seed++) {
		valid += run(seed, false, &direct);
		run(seed, true, &wire);
		if (!memcmp(&direct, &wire, sizeof(wire)))
			continue;
		print_error("TERN_SEED=%llu starts with this program\n", seed);
		assert_memory_equal(&direct, &wire, sizeof(wire));
	}
	assert_in_range(valid, PROGRAMS / 5, PROGRAMS - PROGRAMS / 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_paths_have_one_outcome),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
