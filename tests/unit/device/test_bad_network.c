// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A seeded property: on a network that drops, repeats, delays and reorders,
 * each message arrives once, whole and in order, or the QP reports that its
 * retries ran out and flushes the rest.
 */
#include <stdio.h>

#include "device/guest.h"

#define SEEDS 300
#define MESSAGES 40
#define STRIDE 9000

enum kind {
	SEND,
	WRITE,
	WRITE_IMM,
	READ,
	ADD,
	KINDS
};

/* One direction of a connection. Each message has its own memory. */
struct flow {
	struct test_qp *from, *to;
	u64 local, remote, sum;
	u32 key;
	enum kind kinds[MESSAGES];
	u32 lengths[MESSAGES];
	unsigned int posted, completed, received, receives;
	u64 adds;
	bool failed;
};

static u64 seed;

static u8 *local_bytes(struct flow *flow, unsigned int i)
{
	return host(flow->from->guest, flow->local + i * STRIDE);
}

static u8 *remote_bytes(struct flow *flow, unsigned int i)
{
	return host(flow->to->guest, flow->remote + i * STRIDE);
}

static bool takes_receive(enum kind kind)
{
	return kind == SEND || kind == WRITE_IMM;
}

static void plan(struct flow *flow, struct test_qp *from, struct test_qp *to,
		 u32 mtu)
{
	const u32 size = MESSAGES * STRIDE;

	*flow = (struct flow){ from, to, guest_alloc(from->guest, size),
			       guest_alloc(to->guest, size + 8) };
	flow->sum = flow->remote + size;
	flow->key = make_mr(to->guest, flow->remote, size + 8, ALL_RIGHTS);
	for (unsigned int i = 0; i < MESSAGES; i++) {
		enum kind kind = next_random(&seed) % KINDS;
		u8 *source =
			(kind == READ ? remote_bytes : local_bytes)(flow, i);
		u32 near_mtu =
			next_random(&seed) % 3 * mtu + next_random(&seed) % 3;

		flow->kinds[i] = kind;
		flow->lengths[i] = i % 2 ? next_random(&seed) % STRIDE :
					   MAX(near_mtu, 1) - 1;
		for (u32 at = 0; at < flow->lengths[i]; at++)
			source[at] = next_random(&seed);
	}
}

/* Receives come late now and then, which makes for RNR NAKs. */
static void post_some(struct flow *flow)
{
	for (u32 n = next_random(&seed) % 8; n && flow->receives < MESSAGES;
	     n--) {
		unsigned int i = flow->receives++;

		if (takes_receive(flow->kinds[i]))
			post_recv(flow->to, flow->remote + i * STRIDE, STRIDE);
	}
	for (u32 n = next_random(&seed) % 8; n && flow->posted < MESSAGES;
	     n--) {
		static const u8 opcodes[] = {
			[WRITE] = 0, [WRITE_IMM] = 9, [READ] = 1
		};
		unsigned int i = flow->posted++;
		u64 local = flow->local + i * STRIDE;

		if (flow->kinds[i] == SEND)
			post_send(flow->from, local, flow->lengths[i]);
		else if (flow->kinds[i] == ADD)
			post_add(flow->from, local, flow->sum, flow->key, 1);
		else
			post_rdma(flow->from, opcodes[flow->kinds[i]], local,
				  flow->lengths[i], flow->remote + i * STRIDE,
				  flow->key);
	}
}

static void check_send(struct flow *flow, u8 status)
{
	unsigned int i = flow->completed++;

	assert_true(i < flow->posted);
	if (status || flow->failed) {
		assert_int_equal(status, flow->failed ? 15 : 16);
		flow->failed = true;
	} else if (flow->kinds[i] == ADD) {
		assert_int_equal(*(u64 *)local_bytes(flow, i), flow->adds++);
	} else {
		assert_memory_equal(local_bytes(flow, i), remote_bytes(flow, i),
				    STRIDE);
	}
}

static void check_receive(struct flow *flow, const u8 *cqe)
{
	unsigned int i;

	do {
		i = flow->received++;
		assert_true(i < flow->receives);
	} while (!takes_receive(flow->kinds[i]));
	if (cqe[3] == 15)
		return;
	assert_int_equal(cqe[3], 0);
	assert_int_equal(cqe[1], flow->kinds[i] == SEND ? 4 : 5);
	assert_int_equal(get_be32(cqe + 16), flow->lengths[i]);
	assert_memory_equal(local_bytes(flow, i), remote_bytes(flow, i),
			    STRIDE);
}

static void poll_end(struct flow *out, struct flow *in)
{
	const u8 *cqe;

	while ((cqe = next_cqe(out->from)))
		if (cqe[2])
			check_receive(in, cqe);
		else
			check_send(out, cqe[3]);
}

/* A perfect link now and then lets the direct path take over. */
static void change_weather(double worst_loss)
{
	for (int i = 0; i < 2; i++) {
		struct impairment *impairment =
			&guests[i].adapter->node.port.link.impairment;

		*impairment = (struct impairment){};
		if (next_random(&seed) % 3)
			*impairment = (struct impairment){
				.loss = next_random(&seed) % 101 * worst_loss /
					100,
				.duplicate = next_random(&seed) % 20,
				.reorder = next_random(&seed) % 20,
				.delay = next_random(&seed) % 2 * NSEC_PER_MSEC,
			};
	}
	port_link_changed(&guests[0].adapter->node.port);
}

/* Return whether a QP failed. */
static bool run_seed(double worst_loss, u32 change_every)
{
	u32 mtu_code = next_random(&seed) % 5 + 1,
	    reads = next_random(&seed) % 4 + 1;
	struct test_qp a, b;
	struct flow there, back;
	char policy[32];

	snprintf(policy, sizeof(policy), "3e %02x 0b 07 07 0e %02x %02x",
		 mtu_code, reads, reads);
	use_policy(policy);
	for (int i = 0; i < 2; i++)
		assert_int_equal(word_command(&guests[i], 0x103, 9000), 0);
	connect_pair(&a, &b);
	plan(&there, &a, &b, 128 << mtu_code);
	plan(&back, &b, &a, 128 << mtu_code);
	for (u32 step = 0; there.completed + back.completed < 2 * MESSAGES;
	     step++) {
		assert_true(step < 100000);
		if (!(step % change_every))
			change_weather(worst_loss);
		post_some(&there);
		post_some(&back);
		run_for(next_random(&seed) % (2 * NSEC_PER_MSEC));
		poll_end(&there, &back);
		poll_end(&back, &there);
	}
	/* Stray copies must have no effect either. */
	run_for(NSEC_PER_SEC);
	poll_end(&there, &back);
	poll_end(&back, &there);
	if (!there.failed)
		assert_int_equal(*(u64 *)host(b.guest, there.sum), there.adds);
	return there.failed || back.failed;
}

static unsigned int run_seeds(double worst_loss, u32 change_every,
			      unsigned int seeds)
{
	unsigned int failures = 0;
	u64 first = test_seed(0);

	for (unsigned int i = 0; i < seeds; i++) {
		seed = first + i;
		roce_world(NULL);
		failures += run_seed(worst_loss, change_every);
		end_world(NULL);
	}
	return failures;
}

static void moderate_loss_is_always_survived(void **state)
{
	assert_int_equal(run_seeds(10, 5, SEEDS), 0);
}

static void heavy_loss_ends_in_order(void **state)
{
	assert_in_range(run_seeds(90, 100000, SEEDS / 3), 1, SEEDS / 3 - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(moderate_loss_is_always_survived),
		cmocka_unit_test(heavy_loss_ends_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
