// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The switch, links, and the steering of frames at a port. */
#include "base/support.h"
#include "net/port.h"

static struct switch_port ports[3];
static int got[3];

static void count_frame(struct switch_port *port, const u8 *frame,
			size_t length)
{
	got[port - ports]++;
}

static void switch_learns(void **state)
{
	static struct ethernet_switch sw;

	switch_init(&sw);
	for (int i = 0; i < 3; i++) {
		ports[i] = (struct switch_port){ .mac = { 2, [5] = i },
						 .deliver = count_frame };
		switch_add(&sw, &ports[i]);
	}
#define SEND(from, size, ...) \
	switch_forward(&sw, &ports[from], (u8[14]){ __VA_ARGS__ }, size)
#define EXPECT_GOT(...) \
	assert_memory_equal(got, ((int[]){ __VA_ARGS__ }), sizeof(got))
	SEND(0, 14, 0xff);
	EXPECT_GOT(0, 1, 1);
	SEND(0, 13, 0xff);
	SEND(0, 14, 2, [5] = 2);
	EXPECT_GOT(0, 1, 2);
	SEND(0, 14, 4);
	EXPECT_GOT(0, 2, 3);
	SEND(1, 14, 2, [6] = 4);
	SEND(0, 14, 4);
	EXPECT_GOT(1, 3, 3);
	/* A port's own address cannot be claimed by another. */
	SEND(1, 14, 2, [6] = 2, [11] = 2);
	SEND(0, 14, 2, [5] = 2);
	EXPECT_GOT(2, 3, 4);
}

static struct sched sched;
static struct network network;
static struct port near, far;
static u64 counters[COUNTERS];
static int claimed, delivered;

/* The last byte of these tests' frames says who is to take them. */
static bool claim_marked(struct port *port, const u8 *frame, size_t length,
			 enum direction direction)
{
	bool is_ours = direction == FROM_LINK && frame[length - 1];

	claimed += is_ours;
	return is_ours;
}

static bool deliver(void *context, const u8 *frame, size_t length)
{
	delivered++;
	return true;
}

static void plug_two_ports(void)
{
	static const steering_rule rules[] = { claim_marked, NULL };

	claimed = 0;
	delivered = 0;
	memset(counters, 0, sizeof(counters));
	sched_init(&sched);
	network_init(&network, &sched);
	port_init(&near, &network, 0, rules, counters);
	port_init(&far, &network, 1, rules, counters);
	port_plug(&near, (u8[ETH_ALEN]){ 2, [5] = 1 });
	port_plug(&far, (u8[ETH_ALEN]){ 2, [5] = 2 });
	far.netdev.deliver = deliver;
}

static void send_to_far(bool marked)
{
	const u8 frame[] = { 2, [5] = 2, 2, [11] = 1, [ETH_HLEN] = marked };

	port_send_from_netdev(&near, frame, sizeof(frame));
}

static void the_netdev_gets_what_no_rule_claims(void **state)
{
	plug_two_ports();
	send_to_far(true);
	send_to_far(false);
	send_to_far(false);
	assert_int_equal(claimed, 1);
	assert_int_equal(delivered, 2);
}

static void a_link_delays_loses_or_is_down(void **state)
{
	plug_two_ports();
	near.link.impairment.delay = NSEC_PER_MSEC;
	send_to_far(false);
	run_scheduler(&sched, NSEC_PER_MSEC - 1);
	assert_int_equal(delivered, 0);
	run_scheduler(&sched, 1);
	assert_int_equal(delivered, 1);

	near.link.impairment = (struct impairment){ .loss = 100 };
	send_to_far(false);
	assert_int_equal(counters[COUNT_DROP_LOSS], 1);

	near.link.impairment = (struct impairment){};
	far.link.down = true;
	send_to_far(false);
	assert_int_equal(counters[COUNT_DROP_LINK_DOWN], 1);
	assert_int_equal(delivered, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(switch_learns),
		cmocka_unit_test(the_netdev_gets_what_no_rule_claims),
		cmocka_unit_test(a_link_delays_loses_or_is_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
