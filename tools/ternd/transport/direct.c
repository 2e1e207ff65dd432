// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The direct path keeps the wire's order of events, so that it forgives a
 * program nothing that the wire would not. A request is first transmitted: a
 * send or write is placed, an atomic runs, and a read is only checked. Reads
 * get their data when nothing more can be transmitted, so several are in
 * flight, and later requests overtake them unless they have a fence.
 */
#include <string.h>

#include "transport/direct.h"
#include "transport/endnode.h"
#include "verbs/atomic_log.h"
#include "verbs/responder.h"
#include "verbs/retry.h"
#include "verbs/srq.h"

#define CROWDED_PRICE 4

static bool addresses(const struct qp *from, const struct qp *to)
{
	const struct in6_addr *gid = av_source(to->engine, &to->av);

	return gid && !memcmp(gid, from->av.dgid, sizeof(*gid)) &&
	       !memcmp(port_of(to)->mac, from->av.dmac, ETH_ALEN) &&
	       from->dest_qpn == to->qpn;
}

static struct qp *roce_peer(struct qp *qp)
{
	struct endnode *node = endnode_find(endnode_of(qp), qp->av.dmac);
	struct qp *peer = node ? qp_find(&node->engine, qp->dest_qpn) : NULL;

	if (!peer || !addresses(qp, peer) || !addresses(peer, qp))
		return NULL;
	return peer;
}

static bool connects_to(const struct qp *from, const struct qp *to)
{
	return le32toh(from->tcp.peer_cookie) ==
		       (FIELD_PREP(COOKIE_ADAPTER, port_of(to)->number) |
			to->qpn) &&
	       from->tcp.remote_addr == to->tcp.local_addr &&
	       from->tcp.remote_port == to->tcp.local_port &&
	       from->tcp.send_seq == to->tcp.recv_seq;
}

static struct qp *iwarp_peer(struct qp *qp)
{
	u32 cookie = le32toh(qp->tcp.peer_cookie);
	struct endnode *node = endnode_on(
		port_of(qp)->network->ports[FIELD_GET(COOKIE_ADAPTER, cookie)]);
	struct qp *peer =
		node ? qp_find(&node->engine, FIELD_GET(COOKIE_QPN, cookie)) :
		       NULL;

	return peer && connects_to(qp, peer) && connects_to(peer, qp) ? peer :
									NULL;
}

struct qp *direct_peer(struct qp *qp)
{
	struct qp *peer = config_is_roce(qp->engine->config) ? roce_peer(qp) :
							       iwarp_peer(qp);

	return qp_is_ready(peer, qp->traits->peer_type) ? peer : NULL;
}

bool direct_is_allowed(const struct endnode *from, const struct endnode *to,
		       u32 payload)
{
	return !from->engine.config->wire_only &&
	       link_is_perfect(&from->port.link) &&
	       link_is_perfect(&to->port.link) &&
	       payload + ROCE_HEADER_ROOM <=
		       MIN(from->engine.mtu, to->engine.mtu);
}

struct qp *direct_roce_peer(struct qp *qp)
{
	struct qp *peer = qp->engine->config->wire_only ? NULL :
							  direct_peer(qp);

	return peer && direct_is_allowed(endnode_of(qp), endnode_of(peer),
					 qp->mtu) ?
		       peer :
		       NULL;
}

/*
 * A QP that was not told its path MTU cannot be blamed for differing from its
 * peer's, so only two that were told must agree.
 */
bool direct_is_in_step(const struct qp *qp, const struct qp *peer)
{
	return peer->recv_psn == psn_add(qp->send_psn, qp->direct.packets) &&
	       peer->responder.message.kind == MESSAGE_NONE &&
	       !peer->responder.refusal.reason &&
	       (qp->mtu == peer->mtu || !qp->policy.mtu || !peer->policy.mtu);
}

static void stop_waiting(struct qp *qp)
{
	if (qp->direct.receiver)
		qp->direct.receiver->direct.sender = NULL;
	qp->direct.receiver = NULL;
}

void direct_wake_sender(struct qp *qp)
{
	struct qp *sender = qp->direct.sender;

	if (!sender)
		return;
	stop_waiting(sender);
	task_queue(qp_sched(qp), &sender->task);
}

/* Without a limit on RNR retries, sleeping is the same and costs nothing. */
static bool sleeps_for_receives(const struct qp *qp)
{
	return qp->traits->reliable && qp->policy.rnr_retry == TERN_RNR_FOREVER;
}

static void wait_for_receive(struct qp *qp, struct qp *peer,
			     const struct message *message)
{
	const struct srq *srq = responder_srq(peer, message);

	/* A sender that only waits its turn at an SRQ would have got no NAK. */
	if (config_is_roce(qp->engine->config) && qp->direct.receiver != peer &&
	    !(srq && wq_outstanding(&srq->wq)))
		peer->engine->counters[COUNT_RNR_NAKS_SENT]++;
	if (!sleeps_for_receives(qp)) {
		retry_after_rnr(qp, peer->policy.rnr_timer);
		return;
	}
	retry_progress(qp);
	stop_waiting(qp);
	direct_wake_sender(peer);
	qp->direct.receiver = peer;
	peer->direct.sender = qp;
	wait_list_join(&port_of(qp)->network->link_watchers,
		       &qp->direct.link_watcher);
}

u32 direct_abandon(struct qp *qp)
{
	struct direct_state *direct = &qp->direct;
	u32 packets = direct->packets;

	stop_waiting(qp);
	waiter_leave(&direct->srq_waiter);
	waiter_leave(&direct->link_watcher);
	direct->sent = 0;
	direct->fetched = 0;
	direct->packets = 0;
	direct->refusal = NO_ERROR;
	direct->response_due = false;
	send_window_rewind(qp);
	return packets;
}

static void count_traffic(struct engine *from, struct engine *to, u32 packets,
			  u64 bytes)
{
	engine_count_sent(from, packets, bytes);
	engine_count_received(to, packets, bytes);
}

static void count_message(struct qp *qp, struct qp *peer,
			  const struct message *message)
{
	u32 packets = message_packets(message, qp->mtu);

	qp->engine->counters[COUNT_DIRECT_MESSAGES]++;
	if (message_returns_data(message)) {
		count_traffic(qp->engine, peer->engine, 1, 0);
		count_traffic(peer->engine, qp->engine, packets,
			      message->length);
	} else {
		count_traffic(qp->engine, peer->engine, packets,
			      message->length);
	}
}

/* Complete the oldest request, which the peer has taken. */
static void complete(struct qp *qp, struct qp *peer,
		     const struct request *request)
{
	u32 packets = message_packets(&request->message, qp->mtu);

	count_message(qp, peer, &request->message);
	qp->send_psn = psn_add(qp->send_psn, packets);
	qp->direct.packets -= MIN(qp->direct.packets, packets);
	send_window_complete(qp, request, NO_ERROR);
}

/* The requester comes first, because a QP can be its own peer. */
static void complete_refused(struct qp *qp, struct qp *peer,
			     const struct request *request, struct error error)
{
	if (config_is_roce(qp->engine->config))
		peer->engine->counters[COUNT_ERROR_NAKS_SENT]++;
	send_window_complete(qp, request, error);
	responder_refuse(peer, error);
}

/*
 * How many of @left bytes to move now, which are charged to the turn. Like the
 * wire, this cuts a message only between two packets.
 */
static u32 take_step(const struct qp *qp, struct turn *turn, u32 left)
{
	/* Bytes cost more while other guests are spinning for their turn. */
	u64 price = qp->engine->group->poller.count > 1 ? CROWDED_PRICE : 1;
	u64 allowed = MAX(turn->budget / price, ROCE_MAX_MTU);
	u32 length = MIN(left, allowed - allowed % ROCE_MAX_MTU);

	turn_charge(turn, length * price);
	return length;
}

/* Transmitting */

/**
 * struct step_result - What has become of one step. At most one error is set.
 * @local: An error of the requester's own.
 * @remote: An error that the responder has found.
 */
struct step_result {
	struct error local, remote;
};

static struct step_result place(struct qp *qp, struct qp *peer,
				const struct request *request,
				struct turn *turn)
{
	const struct message *message = &request->message;
	u32 offset = MIN(qp->direct.sent, message->length), length;
	struct copy_violations violations;
	struct error error;
	struct buffer remote;

	error = sleeps_for_receives(qp) ?
			responder_check_in_turn(peer, message, &remote,
						&qp->direct.srq_waiter) :
			responder_check(peer, message, &remote);
	if (error.reason)
		return (struct step_result){ .remote = error };
	length = take_step(qp, turn, message->length - offset);
	violations =
		buffer_copy(&remote, offset, &request->local, offset, length);
	if (!violations.source)
		qp->direct.sent = offset + length;
	return (struct step_result){ local_access_error(violations.source),
				     responder_access_error(
					     message, violations.target) };
}

static void finish_transmission(struct qp *qp, struct qp *peer,
				const struct request *request,
				struct error error)
{
	const struct message *message = &request->message;
	u32 packets = message_packets(message, qp->mtu);

	qp->direct.sent = 0;
	qp->direct.packets += packets;
	peer->recv_psn = psn_add(peer->recv_psn, packets);
	if (!error.reason) {
		if (!message_returns_data(message))
			polling_await_answer(peer);
		responder_finish(peer, message);
	}
	if (qp->window.transmitted || message_fetches(message))
		send_window_transmitted(qp, request);
	else
		complete(qp, peer, request);
	if (error.reason)
		responder_drop(peer, error);
}

/* Returns false if @request has to wait. */
static bool transmit(struct qp *qp, struct qp *peer,
		     const struct request *request, struct turn *turn)
{
	const struct message *message = &request->message;
	struct step_result result = { .remote = qp->direct.refusal };
	bool is_oldest = !qp->window.transmitted;
	u64 original;

	responder_note_request(peer);
	if (!result.remote.reason && message_fetches(message))
		result.remote = responder_accept_fetch(
			peer, message, qp->window.reads,
			psn_add(qp->send_psn, qp->direct.packets), &original);
	else if (!result.remote.reason)
		result = place(qp, peer, request, turn);

	if (result.local.reason)
		return send_window_fail(qp, request, result.local);
	if (result.remote.reason == REASON_NO_RECEIVE && qp->traits->reliable) {
		if (is_oldest)
			wait_for_receive(qp, peer, message);
		return false;
	}
	stop_waiting(qp);
	retry_progress(qp);
	if (result.remote.reason && qp->traits->reliable) {
		qp->direct.refusal = result.remote;
		if (is_oldest)
			complete_refused(qp, peer, request, result.remote);
		return is_oldest;
	}
	if (result.remote.reason || message_fetches(message) ||
	    qp->direct.sent == message->length)
		finish_transmission(qp, peer, request, result.remote);
	return true;
}

/* Responding */

static struct step_result fetch(struct qp *qp, struct qp *peer,
				const struct request *request,
				struct turn *turn)
{
	const struct message *message = &request->message;
	u32 offset = MIN(qp->direct.fetched, message->length), length;
	struct step_result result = {};
	struct copy_violations violations;
	struct buffer remote;
	u64 original;

	qp->direct.fetched = message->length;
	/* Its owner can rewrite an SQE that is under way. */
	if (message_returns_word(message))
		result.local =
			atomic_log_find(peer->atomics, qp->send_psn,
					&original) ?
				requester_store_atomic(request, original) :
				error_of(REASON_REWRITTEN_SQE);
	if (message->kind != MESSAGE_READ)
		return result;
	result.remote = responder_check(peer, message, &remote);
	if (result.remote.reason)
		return result;
	length = take_step(qp, turn, message->length - offset);
	violations =
		buffer_copy(&request->local, offset, &remote, offset, length);
	qp->direct.fetched = offset + length;
	return (struct step_result){ local_access_error(violations.target),
				     responder_access_error(
					     message, violations.source) };
}

/* Sends and writes that wait only for the oldest request complete with it. */
static void respond(struct qp *qp, struct qp *peer, struct request *oldest,
		    struct turn *turn)
{
	while (turn->budget) {
		struct step_result result = fetch(qp, peer, oldest, turn);

		if (result.local.reason)
			send_window_complete(qp, oldest, result.local);
		else if (result.remote.reason)
			complete_refused(qp, peer, oldest, result.remote);
		if (result.local.reason || result.remote.reason)
			return;
		if (qp->direct.fetched < oldest->message.length)
			continue;
		qp->direct.fetched = 0;
		qp->direct.response_due = false;
		do
			complete(qp, peer, oldest);
		while (send_window_oldest_is_sent(qp, oldest));
		if (!qp->window.transmitted)
			return;
		turn_charge(turn, REQUEST_BYTES);
	}
}

/* Sends and writes must not keep the data of a read waiting for ever. */
static bool may_follow(const struct qp *qp, const struct message *message)
{
	return qp->direct.packets + message_packets(message, qp->mtu) <=
		       MAX_PSNS_IN_FLIGHT &&
	       (message_fetches(message) || !qp->direct.response_due);
}

bool direct_carry(struct qp *qp, struct qp *peer, struct request *next,
		  struct turn *turn)
{
	bool in_flight = qp->window.transmitted;
	struct request oldest;

	/* What went to an earlier life of that QP does not count. */
	if (qp->direct.peer_connection != peer->connection) {
		qp->direct.peer_connection = peer->connection;
		direct_abandon(qp);
		return true;
	}
	qp->direct.response_due |= in_flight && turn->budget == TURN_BYTES;
	if (next && (!in_flight || may_follow(qp, &next->message)) &&
	    transmit(qp, peer, next, turn)) {
		/* A read that is alone need not be fetched a second time. */
		if (!in_flight && qp->window.transmitted &&
		    qp->window.transmitted == wq_outstanding(&qp->sq))
			respond(qp, peer, next, turn);
		return true;
	}
	if (in_flight && send_window_oldest(qp, &oldest))
		respond(qp, peer, &oldest, turn);
	return in_flight;
}

enum violation direct_datagram(struct qp *qp, struct endnode *to,
			       const struct tern_av *av,
			       const struct packet *packet,
			       const struct buffer *payload)
{
	struct datagram datagram = { .source_qpn = qp->qpn,
				     .ipv6 = av_is_ipv6(av) };
	struct qp *peer = qp_find(&to->engine, packet->qpn & TERN_PSN_MASK);

	if (!gid_is_local(&to->engine, av->dgid)) {
		count_drop(to->counters, REASON_DESTINATION);
		return VIOLATION_NONE;
	}
	if (!qp_is_ready(peer, TERN_QP_UD)) {
		count_drop(to->counters, REASON_NO_QP);
		return VIOLATION_NONE;
	}
	qp->engine->counters[COUNT_DIRECT_MESSAGES]++;
	count_traffic(qp->engine, &to->engine, 1, packet->payload_length);
	ip_header_write(datagram.grh + TERN_GRH_SIZE -
				ip_header_size(datagram.ipv6),
			av_source(qp->engine, av), av, IPPROTO_UDP,
			packet_udp_length(packet));
	return responder_datagram(peer, &packet->message, &datagram, payload);
}
