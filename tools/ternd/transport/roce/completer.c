// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/roce/completer.h"
#include "transport/roce/requester.h"
#include "verbs/requester.h"
#include "verbs/retry.h"

/* Beyond these, only the timer sends again, so NAKs cannot feed a storm. */
#define MAX_FAST_RETRIES 3

/**
 * enum response_class - What a response packet is to its requester.
 * @RESPONSE_OUT_OF_WINDOW: A duplicate, or a ghost that answers nothing sent.
 * @RESPONSE_MALFORMED: Its syndrome is reserved, or is a NAK's beside data.
 * @RESPONSE_ACK: It acknowledges its PSN and all earlier ones.
 * @RESPONSE_DATA: It carries the result of a read, an atomic or a flush.
 * @RESPONSE_RNR_NAK: The request at its PSN has found no receive.
 * @RESPONSE_SEQUENCE_NAK: The request packet at its PSN has been lost.
 * @RESPONSE_FATAL_NAK: The responder has refused the request at its PSN.
 */
enum response_class {
	RESPONSE_OUT_OF_WINDOW,
	RESPONSE_MALFORMED,
	RESPONSE_ACK,
	RESPONSE_DATA,
	RESPONSE_RNR_NAK,
	RESPONSE_SEQUENCE_NAK,
	RESPONSE_FATAL_NAK,
};

static void retire_oldest(struct qp *qp, const struct request *request)
{
	struct roce_requester *requester = requester_of(qp);
	u32 packets = requester->oldest_unacked;

	requester->oldest_unacked = 0;
	requester->next -= packets;
	requester->first_unsent -= packets;
	if (message_takes_receive(&request->message) && requester->credits)
		requester->credits--;
	if (qp->window.transmitted < request->slots)
		rc_go_back(qp);
	qp->send_psn = psn_add(qp->send_psn, packets);
	send_window_complete(qp, request, NO_ERROR);
}

/* @count more packets of the oldest request are answered. */
static void advance(struct qp *qp, const struct request *request, u32 count)
{
	struct roce_requester *requester = requester_of(qp);

	requester->oldest_unacked += count;
	requester->window_cut -= MIN(requester->window_cut, count);
	requester->fast_retries = 0;
	requester->response_missing = false;
	if (requester->next < requester->oldest_unacked)
		rc_go_back(qp);
	retry_progress(qp);
	if (requester->oldest_unacked ==
	    message_packets(&request->message, qp->mtu))
		retire_oldest(qp, request);
	if (requester_state(qp) != REQUESTER_IDLE)
		retry_await_answer(qp);
}

static u32 distance_to(const struct qp *qp, u32 psn)
{
	return (psn - qp->send_psn) & TERN_PSN_MASK;
}

/*
 * Everything before @psn has arrived. That completes sends and writes, but a
 * read or atomic needs its own response and stops the walk. Return false if
 * nothing is left in flight; otherwise @oldest is the request that is.
 */
static bool acknowledge(struct qp *qp, u32 psn, struct request *oldest)
{
	struct roce_requester *requester = requester_of(qp);

	while (requester_state(qp) != REQUESTER_IDLE &&
	       send_window_oldest(qp, oldest)) {
		u32 end;

		if (requester->oldest_unacked >=
		    message_packets(&oldest->message, qp->mtu)) {
			send_window_complete(qp, oldest,
					     error_of(REASON_REWRITTEN_SQE));
			break;
		}
		end = MIN(distance_to(qp, psn),
			  message_packets(&oldest->message, qp->mtu));
		if (end == requester->oldest_unacked ||
		    message_fetches(&oldest->message))
			return true;
		advance(qp, oldest, end - requester->oldest_unacked);
	}
	return false;
}

static void fast_retry(struct qp *qp)
{
	struct roce_requester *requester = requester_of(qp);

	if (requester_state(qp) == REQUESTER_RNR_WAIT ||
	    requester->fast_retries == MAX_FAST_RETRIES)
		return;
	if (!requester->fast_retries++ && !retry_again(qp))
		return;
	rc_halve_window(qp);
	rc_go_back(qp);
}

/*
 * The packet lies beyond a response that has not come. Only the first such
 * packet of each attempt counts, and a new attempt shows by the PSN going back.
 */
static void take_implied_nak(struct qp *qp, const struct packet *packet)
{
	struct roce_requester *requester = requester_of(qp);
	bool is_new_attempt = !requester->response_missing ||
			      !psn_is_after(packet->psn, requester->newest_psn);

	count_drop(qp->engine->counters, REASON_OUT_OF_SEQUENCE);
	requester->response_missing = true;
	requester->newest_psn = packet->psn;
	if (is_new_attempt)
		fast_retry(qp);
}

static void take_ack(struct qp *qp, const struct packet *packet)
{
	u32 next = psn_add(packet->psn, 1);
	struct request oldest;

	if (acknowledge(qp, next, &oldest) &&
	    distance_to(qp, next) > requester_of(qp)->oldest_unacked)
		take_implied_nak(qp, packet);
}

static void wait_after_rnr(struct qp *qp, u8 rnr_timer)
{
	requester_of(qp)->credits = 0;
	if (requester_state(qp) != REQUESTER_RNR_WAIT &&
	    retry_after_rnr(qp, rnr_timer))
		rc_go_back(qp);
}

static enum reason reason_of_nak(u8 code)
{
	if (code == NAK_ACCESS)
		return REASON_NAK_REMOTE_ACCESS;
	return code == NAK_OPERATION ? REASON_NAK_REMOTE_OPERATION :
				       REASON_NAK_INVALID_REQUEST;
}

/* Every NAK also acknowledges the packets before its own. */
static void take_nak(struct qp *qp, const struct packet *packet,
		     enum response_class class)
{
	u8 value = FIELD_GET(AETH_VALUE, packet->syndrome);
	struct request oldest;

	if (!acknowledge(qp, packet->psn, &oldest))
		return;
	if (distance_to(qp, packet->psn) >=
	    message_packets(&oldest.message, qp->mtu))
		take_implied_nak(qp, packet);
	else if (class == RESPONSE_RNR_NAK)
		wait_after_rnr(qp, value);
	else if (class == RESPONSE_SEQUENCE_NAK)
		fast_retry(qp);
	else
		send_window_complete(qp, &oldest,
				     error_of(reason_of_nak(value)));
}

/* Check that the packet is what the oldest request waits for next. */
static enum reason check_response(const struct qp *qp,
				  const struct message *message,
				  const struct packet *packet)
{
	u32 offset = requester_of(qp)->oldest_unacked * qp->mtu, length = 0;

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
	const struct roce_requester *requester = requester_of(qp);
	struct request oldest;
	struct buffer payload;
	struct error error;

	if (!acknowledge(qp, packet->psn, &oldest))
		return;
	if (distance_to(qp, packet->psn) != requester->oldest_unacked) {
		take_implied_nak(qp, packet);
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
				    (u64)requester->oldest_unacked * qp->mtu,
				    &payload, 0, payload.length)
				.target);
	if (error.reason)
		send_window_complete(qp, &oldest, error);
	else
		advance(qp, &oldest, 1);
}

static void take_credits(struct qp *qp, const struct packet *packet)
{
	u8 code = FIELD_GET(AETH_VALUE, packet->syndrome);

	if (packet->traits & HAS_AETH)
		requester_of(qp)->credits = code == AETH_NO_CREDITS ?
						    TERN_MAX_QUEUE_DEPTH :
						    aeth_series(code);
}

static enum response_class classify(const struct qp *qp,
				    const struct packet *packet)
{
	const struct roce_requester *requester = requester_of(qp);
	enum aeth_kind kind = FIELD_GET(AETH_KIND, packet->syndrome);
	bool has_data = packet->traits & (HAS_PAYLOAD | HAS_ATOMIC_ACK);
	u32 distance = distance_to(qp, packet->psn);

	if (distance < requester->oldest_unacked ||
	    distance >= requester->first_unsent)
		return RESPONSE_OUT_OF_WINDOW;
	if (kind == AETH_ACK)
		return has_data ? RESPONSE_DATA : RESPONSE_ACK;
	if (has_data || (kind != AETH_RNR && kind != AETH_NAK))
		return RESPONSE_MALFORMED;
	if (kind == AETH_RNR)
		return RESPONSE_RNR_NAK;
	return FIELD_GET(AETH_VALUE, packet->syndrome) == NAK_SEQUENCE ?
		       RESPONSE_SEQUENCE_NAK :
		       RESPONSE_FATAL_NAK;
}

void rc_take_response(struct qp *qp, const struct packet *packet)
{
	enum response_class class = classify(qp, packet);

	switch (class) {
	case RESPONSE_OUT_OF_WINDOW:
		count_drop(qp->engine->counters, REASON_OUT_OF_WINDOW);
		break;
	case RESPONSE_MALFORMED:
		count_drop(qp->engine->counters, REASON_MALFORMED_PACKET);
		break;
	case RESPONSE_ACK:
		take_ack(qp, packet);
		take_credits(qp, packet);
		break;
	case RESPONSE_DATA:
		take_data(qp, packet);
		take_credits(qp, packet);
		break;
	case RESPONSE_RNR_NAK:
	case RESPONSE_SEQUENCE_NAK:
	case RESPONSE_FATAL_NAK:
		take_nak(qp, packet, class);
		break;
	}
}
