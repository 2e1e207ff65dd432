// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The states of the RC requester and responder. The test plays their peer. */
#include "transport/roce/completer.h"
#include "transport/roce/responder.h"
#include "transport/roce/roce.h"
#include "verbs/lone_qp.h"

#define RC_TEST(f) cmocka_unit_test_setup_teardown(f, start, lone_qp_end)

/* These are the specification's syndromes. */
#define ACK 0x00
#define RNR_NAK 0x2e
#define SEQUENCE_NAK 0x60
#define ACCESS_NAK 0x62

static struct network network;
static struct endnode node;
static struct packet sent[16];
static size_t sent_count, checked_count;

static void record(void *context, const u8 *frame, size_t length)
{
	assert_true(sent_count < ARRAY_SIZE(sent));
	assert_int_equal(packet_parse(frame, length, &sent[sent_count++]),
			 REASON_NONE);
}

static int start(void **state)
{
	static const steering_rule no_rules[] = { NULL };
	static const u8 gid[16] = { [10] = 0xff, 0xff, 192, 0, 2, 1 };

	node = (struct endnode){};
	lone_qp_start(&node.engine, node.counters,
		      roce_transport(qp_traits_of(TERN_QP_RC)));
	network_init(&network, &lone_sched);
	network.ethernet.monitor = record;
	port_init(&node.port, &network, 0, no_rules, node.counters);
	port_plug(&node.port, (u8[ETH_ALEN]){ 2 });
	assert_int_equal(gid_set(&node.engine, 0, gid), TERN_CMD_OK);
	sent_count = 0;
	checked_count = 0;
	return 0;
}

static void take_turn(void)
{
	qp_schedule(lone_qp);
	run_scheduler(&lone_sched, 0);
}

static void expect_packet(u32 psn, u8 syndrome)
{
	assert_true(checked_count < sent_count);
	assert_int_equal(sent[checked_count].psn, psn);
	assert_int_equal(sent[checked_count++].syndrome, syndrome);
}

static void expect_silence(void)
{
	assert_int_equal(sent_count, checked_count);
}

static void request(u32 psn, struct message message, enum responder_state after)
{
	rc_take_request(
		lone_qp,
		&(struct packet){ .traits = packet_data_traits(&message, 0, 1),
				  .psn = psn,
				  .message = message,
				  .payload = (u8[8]){},
				  .payload_length = message.length });
	assert_int_equal(responder_of(lone_qp)->state, after);
	take_turn();
}

static void respond(u32 psn, u8 syndrome, enum requester_state after)
{
	rc_take_response(lone_qp,
			 &(struct packet){ .traits = IS_RESPONSE | HAS_AETH,
					   .psn = psn,
					   .syndrome = syndrome });
	assert_int_equal(requester_state(lone_qp), after);
	take_turn();
}

static const struct message empty_write = { MESSAGE_WRITE };

static void each_attempt_gets_one_sequence_nak(void **state)
{
	request(1, empty_write, RESPONDER_SEQUENCE_ERROR);
	expect_packet(0, SEQUENCE_NAK);
	request(2, empty_write, RESPONDER_SEQUENCE_ERROR);
	expect_silence();
	request(1, empty_write, RESPONDER_SEQUENCE_ERROR);
	expect_packet(0, SEQUENCE_NAK);
	request(0, empty_write, RESPONDER_IN_SEQUENCE);
	expect_packet(0, ACK);
}

static void a_duplicate_is_acknowledged_again(void **state)
{
	request(0, empty_write, RESPONDER_IN_SEQUENCE);
	request(1, empty_write, RESPONDER_IN_SEQUENCE);
	request(0, empty_write, RESPONDER_IN_SEQUENCE);
	expect_packet(0, ACK);
	expect_packet(1, ACK);
	expect_packet(1, ACK);
	assert_int_equal(lone_qp->msn, 2);
}

static void what_follows_an_rnr_nak_is_dropped_in_silence(void **state)
{
	request(0, (struct message){ MESSAGE_SEND }, RESPONDER_NOT_READY);
	expect_packet(0, RNR_NAK);
	request(1, empty_write, RESPONDER_NOT_READY);
	expect_silence();
}

static void a_refusal_stops_the_qp_after_its_nak(void **state)
{
	request(0, (struct message){ MESSAGE_WRITE, .key = 0x700, .length = 8 },
		RESPONDER_REFUSING);
	expect_packet(0, ACCESS_NAK);
	expect_silence();
	assert_int_equal(lone_qp->state, TERN_ROCE_ERROR);
}

static void post_writes(u32 count)
{
	assert_int_equal(requester_state(lone_qp), REQUESTER_IDLE);
	for (u32 psn = 0; psn < count; psn++) {
		lone_qp_post(TERN_OP_WRITE, 0);
		expect_packet(psn, 0);
	}
	assert_int_equal(requester_state(lone_qp), REQUESTER_SENDING);
}

static void a_sequence_nak_makes_the_requester_go_back(void **state)
{
	post_writes(3);
	respond(1, SEQUENCE_NAK, REQUESTER_RETRANSMITTING);
	lone_qp_expect("00");
	expect_packet(1, 0);
	expect_packet(2, 0);
	respond(0, ACK, REQUESTER_SENDING);
	respond(3, ACK, REQUESTER_SENDING);
	lone_qp_expect("00");
	respond(2, ACK, REQUESTER_IDLE);
	lone_qp_expect("00 00 00");
}

static void an_rnr_nak_makes_the_requester_wait(void **state)
{
	post_writes(1);
	respond(0, RNR_NAK, REQUESTER_RNR_WAIT);
	run_scheduler(&lone_sched, 1280 * NSEC_PER_USEC - 1);
	expect_silence();
	run_scheduler(&lone_sched, 1);
	expect_packet(0, 0);
	assert_int_equal(requester_state(lone_qp), REQUESTER_SENDING);
}

static void an_ack_beyond_a_read_is_an_implied_nak(void **state)
{
	lone_qp_post(TERN_OP_READ, 0);
	lone_qp_post(TERN_OP_WRITE, 0);
	respond(1, ACK, REQUESTER_RETRANSMITTING);
	lone_qp_expect("");
	for (u32 i = 0; i < 4; i++)
		expect_packet(i % 2, 0);
}

static void a_timeout_repeats_only_the_oldest_packet(void **state)
{
	post_writes(3);
	run_scheduler(&lone_sched, 4096 << 15);
	expect_packet(0, 0);
	expect_silence();
	assert_int_equal(requester_state(lone_qp), REQUESTER_RETRANSMITTING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RC_TEST(each_attempt_gets_one_sequence_nak),
		RC_TEST(a_duplicate_is_acknowledged_again),
		RC_TEST(what_follows_an_rnr_nak_is_dropped_in_silence),
		RC_TEST(a_refusal_stops_the_qp_after_its_nak),
		RC_TEST(a_sequence_nak_makes_the_requester_go_back),
		RC_TEST(an_rnr_nak_makes_the_requester_wait),
		RC_TEST(an_ack_beyond_a_read_is_an_implied_nak),
		RC_TEST(a_timeout_repeats_only_the_oldest_packet),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
