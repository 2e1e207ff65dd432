// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "proto/packet.h"
#include "transport/direct.h"
#include "verbs/atomic_log.h"
#include "verbs/requester.h"
#include "verbs/responder.h"
#include "verbs/retry.h"
#include "verbs/srq.h"

/* Bytes cost a turn this much more while other guests spin for their turns. */
#define CROWDED_COST 4

void direct_init(struct qp *qp, const struct direct_ops *ops)
{
	*direct_of(qp) = (struct direct_state){
		.ops = ops,
		.srq_waiter.task = &qp->task,
		.link_watcher.task = &qp->task,
	};
}

void direct_watch_links(struct qp *qp)
{
	wait_list_join(&port_of(qp)->network->link_watchers,
		       &direct_of(qp)->link_watcher);
}

static void note_refusal(struct qp *peer, enum reason reason)
{
	if (direct_of(peer)->ops)
		direct_of(peer)->ops->refused(peer, reason);
}

static void stop_waiting(struct qp *qp)
{
	struct direct_state *direct = direct_of(qp);

	if (direct->receiver)
		direct_of(direct->receiver)->sender = NULL;
	direct->receiver = NULL;
}

void direct_wake_sender(struct qp *qp)
{
	struct qp *sender = direct_of(qp)->sender;

	if (!sender)
		return;
	stop_waiting(sender);
	qp_schedule(sender);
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
	if (direct_of(qp)->receiver != peer &&
	    !(srq && wq_outstanding(&srq->wq)))
		note_refusal(peer, REASON_NO_RECEIVE);
	if (!sleeps_for_receives(qp)) {
		retry_after_rnr(qp, peer->policy.rnr_timer);
		return;
	}
	retry_progress(qp);
	stop_waiting(qp);
	direct_wake_sender(peer);
	direct_of(qp)->receiver = peer;
	direct_of(peer)->sender = qp;
	direct_watch_links(qp);
}

u32 direct_abandon(struct qp *qp)
{
	struct direct_state *direct = direct_of(qp);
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

static void count_message(struct qp *qp, struct qp *peer,
			  const struct message *message)
{
	u32 packets = message_packets(message, qp->mtu);

	qp->engine->counters[COUNT_DIRECT_MESSAGES]++;
	if (message_returns_data(message)) {
		direct_count(qp->engine, peer->engine, 1, 0);
		direct_count(peer->engine, qp->engine, packets,
			     message->length);
	} else {
		direct_count(qp->engine, peer->engine, packets,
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
	direct_of(qp)->packets -= MIN(direct_of(qp)->packets, packets);
	send_window_complete(qp, request, NO_ERROR);
}

/* The requester comes first, because a QP can be its own peer. */
static void complete_refused(struct qp *qp, struct qp *peer,
			     const struct request *request, struct error error)
{
	note_refusal(peer, error.reason);
	send_window_complete(qp, request, error);
	responder_refuse(peer, error);
}

/*
 * Return how many of @left bytes to move now, and charge them to the turn. Like
 * the wire, this cuts a message only between two packets.
 */
static u32 take_step(const struct qp *qp, struct turn *turn, u32 left)
{
	u64 cost = qp->engine->group->poller.count > 1 ? CROWDED_COST : 1;
	u64 allowed = MAX(turn->budget / cost, ROCE_MAX_MTU);
	u32 length = MIN(left, allowed - allowed % ROCE_MAX_MTU);

	turn_charge(turn, length * cost);
	return length;
}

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
	u32 offset = MIN(direct_of(qp)->sent, message->length), length;
	struct copy_violations violations;
	struct error error;
	struct buffer remote;

	error = sleeps_for_receives(qp) ?
			responder_check_in_turn(peer, message, &remote,
						&direct_of(qp)->srq_waiter) :
			responder_check(peer, message, &remote);
	if (error.reason)
		return (struct step_result){ .remote = error };
	length = take_step(qp, turn, message->length - offset);
	violations =
		buffer_copy(&remote, offset, &request->local, offset, length);
	if (!violations.source)
		direct_of(qp)->sent = offset + length;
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

	direct_of(qp)->sent = 0;
	direct_of(qp)->packets += packets;
	if (direct_of(peer)->ops)
		direct_of(peer)->ops->taken(peer, packets);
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

/* Return false if @request has to wait. */
static bool transmit(struct qp *qp, struct qp *peer,
		     const struct request *request, struct turn *turn)
{
	const struct message *message = &request->message;
	struct step_result result = { .remote = direct_of(qp)->refusal };
	bool is_oldest = !qp->window.transmitted;
	u64 original;

	responder_note_request(peer);
	if (!result.remote.reason && message_fetches(message))
		result.remote = responder_accept_fetch(
			peer, message, qp->window.reads,
			psn_add(qp->send_psn, direct_of(qp)->packets),
			&original);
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
		direct_of(qp)->refusal = result.remote;
		if (is_oldest)
			complete_refused(qp, peer, request, result.remote);
		return is_oldest;
	}
	if (result.remote.reason || message_fetches(message) ||
	    direct_of(qp)->sent == message->length)
		finish_transmission(qp, peer, request, result.remote);
	return true;
}

static struct step_result fetch(struct qp *qp, struct qp *peer,
				const struct request *request,
				struct turn *turn)
{
	const struct message *message = &request->message;
	u32 offset = MIN(direct_of(qp)->fetched, message->length), length;
	struct step_result result = {};
	struct copy_violations violations;
	struct buffer remote;
	u64 original;

	direct_of(qp)->fetched = message->length;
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
	direct_of(qp)->fetched = offset + length;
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
		if (direct_of(qp)->fetched < oldest->message.length)
			continue;
		direct_of(qp)->fetched = 0;
		direct_of(qp)->response_due = false;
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
	return direct_of(qp)->packets + message_packets(message, qp->mtu) <=
		       MAX_PSNS_IN_FLIGHT &&
	       (message_fetches(message) || !direct_of(qp)->response_due);
}

bool direct_carry(struct qp *qp, struct qp *peer, struct request *next,
		  struct turn *turn)
{
	bool in_flight = qp->window.transmitted;
	struct request oldest;

	/* What went to an earlier life of that QP does not count. */
	if (direct_of(qp)->peer_connection != peer->connection) {
		direct_of(qp)->peer_connection = peer->connection;
		direct_abandon(qp);
		return true;
	}
	direct_of(qp)->response_due |= in_flight && turn->budget == TURN_BYTES;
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
