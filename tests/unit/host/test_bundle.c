// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Frames must come out of a bundle as sound as they went in. */
#include "device/guest.h"
#include "host/bundle.h"
#include "proto/packet.h"

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct ethernet_switch far_switch;
static struct switch_port far_port;
static struct bundle bundle;
static unsigned int bundles, arrived;

static void open_far_switch(void (*monitor)(void *, const u8 *, size_t))
{
	switch_init(&far_switch);
	far_switch.monitor = monitor;
	bundles = 0;
	arrived = 0;
}

static void carry_bundle(void)
{
	bundle_seal(&bundle);
	assert_int_equal(bundle_forward(&bundle, &far_switch, &far_port),
			 bundle.frames);
	bundle.frames = 0;
	bundles++;
}

static void bundle_requests(void *context, const u8 *frame, size_t length)
{
	if (memcmp(frame, two->adapter->node.port.mac, ETH_ALEN) != 0)
		return;
	while (!bundle_add(&bundle, frame, length))
		carry_bundle();
}

/* Parsing checks the lengths, the IP checksum and the ICRC. */
static void expect_next_packet(void *context, const u8 *frame, size_t length)
{
	static u32 psn;
	struct packet packet;

	assert_int_equal(packet_parse(frame, length, &packet), REASON_NONE);
	if (arrived)
		assert_int_equal(packet.psn, (psn + 1) & 0xffffff);
	assert_int_equal(packet.payload[0], (u8)arrived++);
	psn = packet.psn;
}

static void a_long_write_takes_few_bundles(void **state)
{
	u64 local = guest_alloc(one, 100 << 10);
	u64 remote = guest_alloc(two, 100 << 10);
	u32 key = make_mr(two, remote, 100 << 10, ALL_RIGHTS);
	struct test_qp from, to;

	for (int i = 0; i < 100; i++)
		memset(host(one, local) + (i << 10), i, 1 << 10);
	connect_pair(&from, &to);
	open_far_switch(expect_next_packet);
	fabric.network.ethernet.monitor = bundle_requests;
	post_rdma(&from, 0, local, 100 << 10, remote, key);
	run_for(0);
	carry_bundle();
	assert_int_equal(arrived, 100);
	/* The first packet has a longer header, and 62 fit into one. */
	assert_int_equal(bundles, 3);
}

#define ETHERNET "020000000002 020000000001 "

static void expect_datagram(void *context, const u8 *frame, size_t length)
{
	static const char *const expected[] = {
		ETHERNET "0800 4500001f 00074000 4011b6c3 c0000201 c0000202 "
			 "03e807d0 000babb9 616263",
		ETHERNET "0800 4500001d 00084000 4011b6c4 c0000201 c0000202 "
			 "03e807d0 00090c20 64",
	};

	assert_in_range(arrived, 0, 1);
	assert_int_equal(length, 45 - 2 * arrived);
	expect_bytes(frame, expected[arrived++]);
}

static void the_hosts_own_datagrams_are_cut_and_summed(void **state)
{
	open_far_switch(expect_datagram);
	bundle.length =
		parse_hex(bundle.bytes, ETHERNET
			  "0800 45000020 00074000 40110000 c0000201 c0000202 "
			  "03e807d0 000c0000 61626364");
	bundle.header = (struct virtio_net_hdr){ 1, 5, 42, 3, 34, 6 };
	assert_int_equal(bundle_forward(&bundle, &far_switch, &far_port), 2);
	assert_int_equal(arrived, 2);
}

static void stay_inside(void *context, const u8 *frame, size_t length)
{
	assert_true(frame + length <= bundle.bytes + bundle.length);
}

static void no_header_leads_outside_the_bundle(void **state)
{
	u64 seed = test_seed(5);

	open_far_switch(stay_inside);
	for (int round = 0; round < 20000; round++) {
		u16 numbers[4];

		for (int i = 0; i < 4; i++)
			numbers[i] =
				next_random(&seed) % (round % 50 ? 100 : 65536);
		bundle.length = numbers[0];
		bundle.bytes[14] = next_random(&seed);
		bundle.header =
			(struct virtio_net_hdr){ round % 2,  round % 3 ? 5 : 0,
						 0,	     numbers[1],
						 numbers[2], numbers[3] };
		bundle_forward(&bundle, &far_switch, &far_port);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WIRE_TEST(a_long_write_takes_few_bundles),
		cmocka_unit_test(the_hosts_own_datagrams_are_cut_and_summed),
		cmocka_unit_test(no_header_leads_outside_the_bundle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
