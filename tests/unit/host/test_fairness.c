// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Seeded properties of many QPs that wait for the same link or SRQ: each gets
 * its share, and none spends a retry on waiting inside ternd.
 */
#include <json-c/json.h>
#include <sanitizer/asan_interface.h>

#include "device/wide_guest.h"
#include "host/control.h"

#define QPS 1000
#define ROUNDS 3
#define MS NSEC_PER_MSEC
#define TURN_TIME (10 * NSEC_PER_USEC)

static struct guest *const one = &guests[0], *const two = &guests[1];

static struct flow {
	struct test_qp from, to;
	unsigned int completed;
} flows[QPS];

static struct {
	u64 opcode;
	u32 length;
	u64 memory; /* at the same address in both guests */
	u32 key;
} load;

static u64 total(enum counter counter)
{
	return one->adapter->node.counters[counter] +
	       two->adapter->node.counters[counter];
}

static void expect_equal_shares(unsigned int slack)
{
	unsigned int least = ~0U, most = 0;

	for (struct flow *flow = flows; flow < flows + QPS; flow++) {
		least = MIN(least, flow->completed);
		most = MAX(most, flow->completed);
	}
	assert_in_range(least, 1, most);
	assert_in_range(most - least, 0, slack);
}

static void post_load(struct flow *flow)
{
	post_rdma(&flow->from, load.opcode, load.memory, load.length,
		  load.memory, load.key);
}

/* Each completion is answered with a new request. Return their number. */
static unsigned int refill(void)
{
	unsigned int count = 0;
	const u8 *cqe;

	for (struct flow *flow = flows; flow < flows + QPS; flow++)
		for (; (cqe = next_cqe(&flow->from)); count++) {
			assert_int_equal(cqe[3], 0);
			flow->completed++;
			post_load(flow);
		}
	return count;
}

/* Work takes time, and now and then the host lets ternd wait for its core. */
static void work(u64 *seed)
{
	u64 now = fabric.sched.now;

	if (!(next_random(seed) % 50))
		now += 300 * MS;
	for (int turn = 0; turn < 100; turn++) {
		u64 next = sched_run(&fabric.sched, now);

		now = next == SCHED_NEVER ? now : MAX(next, now + TURN_TIME);
	}
}

static void share_the_wire(u64 opcode, u64 delay, u64 seed)
{
	load.opcode = opcode;
	load.length = (6 << 10) + next_random(&seed) % (12 << 10);
	load.memory = guest_alloc(one, load.length);
	assert_int_equal(guest_alloc(two, load.length), load.memory);
	load.key = make_mr(two, load.memory, load.length, ALL_RIGHTS);
	/* No retry is allowed. The timeout is 4.2 ms, or 67 ms with a delay. */
	use_policy(delay ? "3e 03 0e 00 07 01 10 10" :
			   "3e 03 0a 00 07 01 10 10");
	for (struct guest *guest = one; guest <= two; guest++)
		guest->adapter->node.port.link.impairment.delay = delay;
	for (struct flow *flow = flows; flow < flows + QPS; flow++) {
		connect_pair(&flow->from, &flow->to);
		flow->completed = 0;
	}
	for (int i = 0; i < 2 * QPS; i++)
		post_load(&flows[i % QPS]);
	for (int completed = 0, step = 0; completed < ROUNDS * QPS; step++) {
		assert_in_range(step, 0, 100000);
		work(&seed);
		completed += refill();
	}
	expect_equal_shares(2);
	assert_int_equal(total(COUNT_TIMEOUTS), 0);
	assert_int_equal(total(COUNT_RETRANSMITS), 0);
	assert_int_equal(total(COUNT_DROP_QUEUE_FULL), 0);
}

static void reads_share_the_wire(void **state)
{
	share_the_wire(1, 0, test_seed(1));
}

static void writes_share_the_wire(void **state)
{
	share_the_wire(0, 0, test_seed(2));
}

static void reads_share_a_link_that_delays(void **state)
{
	share_the_wire(1, 20 * MS, test_seed(3));
}

static void writes_share_a_link_that_delays(void **state)
{
	share_the_wire(0, 20 * MS, test_seed(4));
}

/* Every sender has enough messages to take all receives for itself. */
static void senders_share_an_srq(void **state)
{
	u64 seed = test_seed(5);

	make_srq(0, 0);
	for (struct flow *flow = flows; flow < flows + QPS; flow++) {
		connect_wide(&flow->from, &flow->to, 0, 9);
		flow->completed = 0;
		for (int i = 0; i < 4 * ROUNDS; i++)
			post_wide(&flow->from, (u8[STRIDE]){}, 2, 0);
	}
	for (int posted = 0; posted < ROUNDS * QPS;) {
		for (u32 i = next_random(&seed) % 16; i; i--, posted++)
			post_shared(0, 0, 0, 0);
		run_for(next_random(&seed) % MS);
	}
	for (struct flow *flow = flows; flow < flows + QPS; flow++)
		for (const u8 *cqe; (cqe = next_cqe(&flow->to));
		     flow->completed++)
			assert_int_equal(cqe[3], 0);
	expect_equal_shares(1);
}

/* A search for the QPs that the change concerns would meet the poison. */
static void impairing_links_searches_no_table(void **state)
{
	static const char request[] =
		"{\"words\": [\"impair\", \"all\", \"loss=100\"]}";
	struct flow *flow = flows;

	connect_pair(&flow->from, &flow->to);
	post_send(&flow->from, 0, 0);
	run_for(0);
	ASAN_POISON_MEMORY_REGION(
		one->adapter->node.engine.objects->qps,
		sizeof(one->adapter->node.engine.objects->qps));
	json_object_put(
		control_handle(&fabric, NULL, request, sizeof(request)));
	ASAN_UNPOISON_MEMORY_REGION(
		one->adapter->node.engine.objects->qps,
		sizeof(one->adapter->node.engine.objects->qps));

	/* The QP that slept for a receive has noticed all the same. */
	run_for(4 * NSEC_PER_SEC);
	expect_cqe(&flow->from, 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WIRE_TEST(reads_share_the_wire),
		WIRE_TEST(writes_share_the_wire),
		WIRE_TEST(reads_share_a_link_that_delays),
		WIRE_TEST(writes_share_a_link_that_delays),
		ROCE_TEST(senders_share_an_srq),
		{ "senders_share_an_srq over iWARP", senders_share_an_srq,
		  iwarp_world, end_world },
		ROCE_TEST(impairing_links_searches_no_table),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
