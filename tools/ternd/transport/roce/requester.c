// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The requester's half of the reliable protocol: go-back-N with a window. */
#include "transport/direct.h"
#include "transport/endnode.h"
#include "transport/roce/wire.h"
#include "verbs/retry.h"

#define MAX_WINDOW 128
#define MIN_WINDOW 4
/* Beyond these, only the timer sends again, so NAKs cannot feed a storm. */
#define MAX_FAST_RETRIES 3

static u32 window(const struct wire_requester *wire)
{
	return MAX_WINDOW - wire->window_cut;
}

static void go_back(struct qp *qp)
{
	struct wire_requester *wire = &qp->requester;

	wire->sent = wire->answered;
	wire->next_packet = wire->answered;
	send_window_rewind(qp);
}

void wire_start_again(struct qp *qp)
{
	qp->requester.window_cut = MAX_WINDOW - 1;
	go_back(qp);
}

bool wire_take_over(struct qp *qp, u32 packets)
{
	qp->requester.furthest = packets;
	return packets;
}

/* Sending */

/*
 * The window also paces the responses to reads, which a peer beyond the uplink
 * sends unchecked. One in this process paces them itself, and so can be sent as
 * many reads as an adapter would send.
 */
static bool window_is_open(struct qp *qp, const struct message *message)
{
	const struct wire_requester *wire = &qp->requester;

	if (wire->sent - wire->answered < window(wire))
		return true;
	return message_fetches(message) && !wire->window_cut &&
	       wire->sent + message_packets(message, qp->mtu) <=
		       MAX_PSNS_IN_FLIGHT &&
	       direct_peer(qp);
}

/* The oldest request needs none: it probes a peer that had no credits. */
static bool has_credit(const struct qp *qp, const struct message *message)
{
	return !message_takes_receive(message) || !qp->window.transmitted ||
	       qp->requester.next_packet ||
	       qp->window.receives < qp->requester.credits;
}

/* Returns how many PSNs the packet takes. */
static u32 make_packet(const struct qp *qp, const struct request *request,
		       bool ends_turn, struct packet *packet)
{
	const struct wire_requester *wire = &qp->requester;
	u32 count = message_packets(&request->message, qp->mtu),
	    offset = wire->next_packet * qp->mtu;
	struct message *message = &packet->message;

	*packet = (struct packet){
		.qpn = qp->dest_qpn,
		.psn = psn_add(qp->send_psn, wire->sent),
		.message = request->message,
		.ack_request = true,
	};
	if (message_fetches(message)) {
		/* A read that is sent again asks only for what is missing. */
		packet->traits = packet_fetch_traits(message);
		message->addr += offset;
		message->length -= offset;
		if (message->kind == MESSAGE_FLUSH)
			message->length = message->extent;
		return count - wire->next_packet;
	}
	packet->traits = packet_data_traits(message, wire->next_packet, count);
	packet->payload_length = MIN(message->length - offset, qp->mtu);
	/* The QP never pauses with packets that the peer need not answer. */
	packet->ack_request = packet->traits & IS_LAST || ends_turn ||
			      wire->sent + 1 - wire->answered >= window(wire);
	return 1;
}

static struct error send_packet(struct qp *qp, const struct request *request,
				struct turn *turn)
{
	struct wire_requester *wire = &qp->requester;
	struct packet packet;
	enum violation violation;
	u32 taken;

	/* Its owner can rewrite an SQE that is under way. */
	if (wire->next_packet >= message_packets(&request->message, qp->mtu))
		return error_of(REASON_REWRITTEN_SQE);
	taken = make_packet(qp, request, wire_charge(turn), &packet);
	violation = wire_send(qp, &qp->av, &packet, &request->local,
			      (u64)wire->next_packet * qp->mtu);
	if (violation)
		return local_access_error(violation);

	if (wire->sent < wire->furthest)
		qp->engine->counters[COUNT_RETRANSMITS]++;
	/* Time that has passed with nothing in flight is not the peer's. */
	if (wire->sent == wire->answered)
		timer_stop(qp_sched(qp), &qp->timer);
	wire->queued = turn->target ? turn->target->queued : 0;
	wire->sent += taken;
	wire->furthest = MAX(wire->furthest, wire->sent);
	wire->next_packet += taken;
	if (wire->next_packet == message_packets(&request->message, qp->mtu)) {
		wire->next_packet = 0;
		send_window_transmitted(qp, request);
	}
	retry_await_answer(qp);
	return NO_ERROR;
}

bool wire_send_request(struct qp *qp, const struct request *request,
		       bool may_start, struct turn *turn)
{
	const struct wire_requester *wire = &qp->requester;
	struct error error;

	if ((!may_start && !wire->next_packet &&
	     wire->sent == wire->furthest) ||
	    !window_is_open(qp, &request->message) ||
	    !has_credit(qp, &request->message))
		return false;
	/* The timer notices a guest that never makes room. */
	if (!wire_admits(qp, &qp->av, turn)) {
		retry_await_answer(qp);
		return false;
	}
	error = send_packet(qp, request, turn);
	return !error.reason || send_window_fail(qp, request, error);
}

/* Taking answers */

static void retire_oldest(struct qp *qp, const struct request *request)
{
	struct wire_requester *wire = &qp->requester;
	u32 packets = wire->answered;

	wire->answered = 0;
	wire->sent -= packets;
	wire->furthest -= packets;
	if (message_takes_receive(&request->message) && wire->credits)
		wire->credits--;
	if (qp->window.transmitted < request->slots)
		go_back(qp);
	qp->send_psn = psn_add(qp->send_psn, packets);
	send_window_complete(qp, request, NO_ERROR);
}

/* @count more packets of the oldest request are answered. */
static void advance(struct qp *qp, const struct request *request, u32 count)
{
	struct wire_requester *wire = &qp->requester;

	wire->answered += count;
	wire->window_cut -= MIN(wire->window_cut, count);
	wire->fast_retries = 0;
	wire->gap.open = false;
	if (wire->sent < wire->answered)
		go_back(qp);
	retry_progress(qp);
	if (wire->answered == message_packets(&request->message, qp->mtu))
		retire_oldest(qp, request);
	if (wire->furthest)
		retry_await_answer(qp);
}

static u32 distance_to(const struct qp *qp, u32 psn)
{
	return (psn - qp->send_psn) & TERN_PSN_MASK;
}

/*
 * Everything before @psn has arrived. That completes sends and writes, but a
 * read or atomic needs its own response and stops the walk. Returns false if
 * nothing is left in flight; otherwise @oldest is the request that is.
 */
static bool acknowledge(struct qp *qp, u32 psn, struct request *oldest)
{
	struct wire_requester *wire = &qp->requester;

	while (wire->furthest && send_window_oldest(qp, oldest)) {
		u32 end;

		if (wire->answered >=
		    message_packets(&oldest->message, qp->mtu)) {
			send_window_complete(qp, oldest,
					     error_of(REASON_REWRITTEN_SQE));
			break;
		}
		end = MIN(distance_to(qp, psn),
			  message_packets(&oldest->message, qp->mtu));
		if (end == wire->answered || message_fetches(&oldest->message))
			return true;
		advance(qp, oldest, end - wire->answered);
	}
	return false;
}

static void fast_retry(struct qp *qp)
{
	struct wire_requester *wire = &qp->requester;

	if (qp->retry.paused || wire->fast_retries == MAX_FAST_RETRIES)
		return;
	if (!wire->fast_retries++ && !retry_again(qp))
		return;
	wire->window_cut = MAX_WINDOW - MAX(window(wire) / 2, MIN_WINDOW);
	go_back(qp);
}

/* Something came that lies beyond a response that has not. */
static void response_is_missing(struct qp *qp, const struct packet *packet)
{
	count_drop(qp->engine->counters, REASON_OUT_OF_SEQUENCE);
	if (gap_is_news(&qp->requester.gap, packet->psn))
		fast_retry(qp);
}

static void take_ack(struct qp *qp, const struct packet *packet)
{
	u32 next = psn_add(packet->psn, 1);
	struct request oldest;

	if (acknowledge(qp, next, &oldest) &&
	    distance_to(qp, next) > qp->requester.answered)
		response_is_missing(qp, packet);
}

static void take_nak(struct qp *qp, const struct packet *packet)
{
	static const enum reason reasons[] = {
		[NAK_INVALID] = REASON_NAK_INVALID_REQUEST,
		[NAK_ACCESS] = REASON_NAK_REMOTE_ACCESS,
		[NAK_OPERATION] = REASON_NAK_REMOTE_OPERATION,
	};
	u8 value = FIELD_GET(AETH_VALUE, packet->syndrome);
	struct request oldest;

	if (!acknowledge(qp, packet->psn, &oldest))
		return;
	if (distance_to(qp, packet->psn) >=
	    message_packets(&oldest.message, qp->mtu)) {
		response_is_missing(qp, packet);
	} else if (FIELD_GET(AETH_KIND, packet->syndrome) == AETH_RNR) {
		qp->requester.credits = 0;
		if (!qp->retry.paused && retry_after_rnr(qp, value))
			go_back(qp);
	} else if (value == NAK_SEQUENCE) {
		fast_retry(qp);
	} else {
		send_window_complete(
			qp, &oldest,
			error_of(value < ARRAY_SIZE(reasons) ?
					 reasons[value] :
					 REASON_NAK_INVALID_REQUEST));
	}
}

/* Whether this is what the oldest request waits for next. */
static enum reason check_response(const struct qp *qp,
				  const struct message *message,
				  const struct packet *packet)
{
	u32 offset = qp->requester.answered * qp->mtu, length = 0;

	if (!message_fetches(message) ||
	    !(packet->traits & HAS_ATOMIC_ACK) == message_returns_word(message))
		return REASON_UNEXPECTED_RESPONSE;
	if (message->kind == MESSAGE_READ)
		length = MIN(message->length - offset, qp->mtu);
	return packet->payload_length == length ? REASON_NONE :
						  REASON_RESPONSE_LENGTH;
}

static void take_data(struct qp *qp, const struct packet *packet)
{
	const struct wire_requester *wire = &qp->requester;
	struct request oldest;
	struct buffer payload;
	struct error error;

	if (!acknowledge(qp, packet->psn, &oldest))
		return;
	if (distance_to(qp, packet->psn) != wire->answered) {
		response_is_missing(qp, packet);
		return;
	}
	error = error_of(check_response(qp, &oldest.message, packet));
	if (error.reason) {
		count_drop(qp->engine->counters, error.reason);
		/* A base QP has no status for this, and asks again. */
		if (qp->wide)
			send_window_complete(qp, &oldest, error);
		return;
	}

	buffer_wrap(&payload, packet->payload, packet->payload_length);
	if (packet->traits & HAS_ATOMIC_ACK)
		error = requester_store_atomic(&oldest, packet->original);
	else
		error = local_access_error(
			buffer_copy(&oldest.local,
				    (u64)wire->answered * qp->mtu, &payload, 0,
				    payload.length)
				.target);
	if (error.reason)
		send_window_complete(qp, &oldest, error);
	else
		advance(qp, &oldest, 1);
}

void wire_take_response(struct qp *qp, const struct packet *packet)
{
	struct wire_requester *wire = &qp->requester;
	enum aeth_kind kind = FIELD_GET(AETH_KIND, packet->syndrome);
	u8 value = FIELD_GET(AETH_VALUE, packet->syndrome);
	u32 distance = distance_to(qp, packet->psn);
	bool has_data = packet->traits & (HAS_PAYLOAD | HAS_ATOMIC_ACK);

	if (distance < wire->answered || distance >= wire->furthest) {
		count_drop(qp->engine->counters, REASON_OUT_OF_WINDOW);
	} else if (kind == AETH_ACK) {
		(has_data ? take_data : take_ack)(qp, packet);
		if (packet->traits & HAS_AETH)
			wire->credits = value == AETH_NO_CREDITS ?
						TERN_MAX_QUEUE_DEPTH :
						aeth_series(value);
	} else if (!has_data && (kind == AETH_RNR || kind == AETH_NAK)) {
		take_nak(qp, packet);
	} else {
		count_drop(qp->engine->counters, REASON_MALFORMED_PACKET);
	}
}
