// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The responder's half of the reliable protocol. */
#include <stdlib.h>

#include "transport/endnode.h"
#include "transport/roce/wire.h"
#include "verbs/atomic_log.h"
#include "verbs/responder.h"

#define SYNDROME(kind, value) (FIELD_PREP(AETH_KIND, kind) | (value))

/* To a read or an atomic. A read's data is fetched as it is sent. */
struct response {
	struct message message;
	u64 original;
	u32 psn; /* of its first packet */
	u32 sent;
	u32 msn;
	bool duplicate;
};

struct responses {
	/* In the order of their PSNs. Duplicates do not count as a peer's reads. */
	struct response queue[2 * TERN_MAX_READS];
	unsigned int first, count, duplicates;
};

static struct response *response_at(struct responses *responses, unsigned int i)
{
	return &responses->queue[(responses->first + i) %
				 ARRAY_SIZE(responses->queue)];
}

static void count(struct qp *qp, enum counter counter)
{
	qp->engine->counters[counter]++;
}

void wire_responder_stop(struct qp *qp)
{
	free(qp->responder.responses);
	qp->responder = (struct wire_responder){};
}

/* Taking requests */

static void queue_response(struct qp *qp, const struct packet *packet,
			   u64 original, bool duplicate)
{
	struct responses *responses = qp->responder.responses;

	*response_at(responses, responses->count++) = (struct response){
		.message = packet->message,
		.original = original,
		.psn = packet->psn,
		.msn = qp->msn,
		.duplicate = duplicate,
	};
	responses->duplicates += duplicate;
}

/* NULL if there is no memory for them. */
static struct responses *responses_of(struct qp *qp)
{
	struct wire_responder *wire = &qp->responder;

	if (!wire->responses)
		wire->responses = calloc(1, sizeof(*wire->responses));
	return wire->responses;
}

static struct error take_fetch(struct qp *qp, const struct packet *packet)
{
	const struct message *message = &packet->message;
	struct wire_responder *wire = &qp->responder;
	struct responses *responses = responses_of(qp);
	struct error error;
	u64 original = 0;

	if (!responses)
		return error_of(REASON_OUT_OF_MEMORY);
	error = responder_accept_fetch(qp, message,
				       responses->count - responses->duplicates,
				       packet->psn, &original);
	if (error.reason)
		return error;

	responder_finish(qp, message);
	queue_response(qp, packet, original, false);
	qp->recv_psn = psn_add(qp->recv_psn, message_packets(message, qp->mtu));
	/* The response acknowledges all that came before it. */
	wire->ack_due = false;
	return error;
}

static void end_message(struct wire_responder *wire)
{
	wire->message.kind = MESSAGE_NONE;
	wire->offset = 0;
}

static bool has_right_length(const struct qp *qp, const struct packet *packet,
			     const struct message *message)
{
	u64 end = (u64)qp->responder.offset + packet->payload_length;
	bool is_send = message->kind == MESSAGE_SEND;

	if (!(packet->traits & IS_LAST))
		return packet->payload_length == qp->mtu &&
		       end < (is_send ? MESSAGE_MAX_LENGTH : message->length);
	return packet->payload_length <= qp->mtu &&
	       (is_send || end == message->length);
}

static struct error take_data(struct qp *qp, const struct packet *packet)
{
	struct wire_responder *wire = &qp->responder;
	struct message message = packet->message;
	struct buffer memory, payload;
	struct error error;

	if (!(packet->traits & IS_FIRST)) {
		message.addr = wire->message.addr;
		message.key = wire->message.key;
		message.length = wire->message.length;
	}
	if (!has_right_length(qp, packet, &message))
		return error_of(REASON_PACKET_LENGTH);
	if (message.kind == MESSAGE_SEND)
		message.length = wire->offset + packet->payload_length;
	error = responder_check(qp, &message, &memory);
	if (error.reason)
		return error;
	buffer_wrap(&payload, packet->payload, packet->payload_length);
	error = responder_access_error(&message,
				       buffer_copy(&memory, wire->offset,
						   &payload, 0, payload.length)
					       .target);
	if (error.reason)
		return error;

	qp->recv_psn = psn_add(qp->recv_psn, 1);
	wire->ack_due |= packet->ack_request || packet->traits & IS_LAST;
	wire->message = message;
	wire->offset += packet->payload_length;
	if (packet->traits & IS_LAST) {
		end_message(wire);
		responder_finish(qp, &message);
	}
	return error;
}

static void take_expected(struct qp *qp, const struct packet *packet)
{
	struct wire_responder *wire = &qp->responder;
	struct error error = { REASON_OPCODE_SEQUENCE };

	wire->gap.open = false;
	wire->nak = 0;
	if (wire->message.kind ==
	    (packet->traits & IS_FIRST ? MESSAGE_NONE : packet->message.kind))
		error = message_fetches(&packet->message) ?
				take_fetch(qp, packet) :
				take_data(qp, packet);

	if (error.reason == REASON_NO_RECEIVE) {
		wire->nak = SYNDROME(AETH_RNR, qp->policy.rnr_timer);
		/* What follows this packet needs no NAK of its own. */
		gap_is_news(&wire->gap, packet->psn);
	} else if (error.reason) {
		wire->refusal = error;
		wire->refused_psn = packet->psn;
	}
}

/* The requester has gone back to @psn, and will ask for all later ones again. */
static void forget_responses_from(struct qp *qp, u32 psn)
{
	struct responses *responses = qp->responder.responses;

	while (responses->count) {
		struct response *last =
			response_at(responses, responses->count - 1);

		if (!psn_is_after(
			    psn_add(last->psn,
				    message_packets(&last->message, qp->mtu)),
			    psn))
			break;
		responses->count--;
		responses->duplicates -= last->duplicate;
	}
}

/*
 * A duplicate may be a stray copy of a request that is long complete, and
 * whose MR has gone since. So one that cannot be answered is no error.
 */
static bool repeat_fetch(struct qp *qp, const struct packet *packet)
{
	const struct message *message = &packet->message;
	struct responses *responses = responses_of(qp);
	u32 behind = (qp->recv_psn - packet->psn) & TERN_PSN_MASK;
	struct buffer memory;
	u64 original = 0;

	if (!responses || !responder_has_resources(qp, 0) ||
	    message_packets(message, qp->mtu) > behind)
		return false;
	if (message_is_atomic(message) ?
		    !atomic_log_find(qp->atomics, packet->psn, &original) :
		    responder_check(qp, message, &memory).reason)
		return false;
	forget_responses_from(qp, packet->psn);
	if (responses->duplicates == TERN_MAX_READS)
		return false;
	queue_response(qp, packet, original, true);
	return true;
}

/* UC loses the message that has a gap, and goes on with the next one. */
static void take_unreliable(struct qp *qp, const struct packet *packet)
{
	struct wire_responder *wire = &qp->responder;
	struct error error = {};

	if (packet->traits & IS_FIRST || packet->psn != qp->recv_psn)
		end_message(wire);
	if (packet->traits & IS_FIRST ||
	    wire->message.kind == packet->message.kind) {
		error = take_data(qp, packet);
	} else {
		count_drop(qp->engine->counters, REASON_OUT_OF_SEQUENCE);
		end_message(wire);
	}
	qp->recv_psn = psn_add(packet->psn, 1);
	wire->ack_due = false;
	if (error.reason) {
		end_message(wire);
		responder_drop(qp, error);
	}
}

void wire_take_request(struct qp *qp, const struct packet *packet)
{
	struct wire_responder *wire = &qp->responder;

	responder_note_request(qp);
	if (!qp->traits->reliable) {
		take_unreliable(qp, packet);
	} else if (wire->refusal.reason) {
		count_drop(qp->engine->counters, REASON_NO_QP);
	} else if (packet->psn == qp->recv_psn) {
		take_expected(qp, packet);
	} else if (psn_is_after(packet->psn, qp->recv_psn)) {
		count_drop(qp->engine->counters, REASON_OUT_OF_SEQUENCE);
		if (gap_is_news(&wire->gap, packet->psn) && !wire->nak)
			wire->nak = SYNDROME(AETH_NAK, NAK_SEQUENCE);
	} else if (!message_fetches(&packet->message)) {
		count(qp, COUNT_DUPLICATE_REQUESTS);
		wire->ack_due = true;
	} else {
		if (repeat_fetch(qp, packet))
			count(qp, COUNT_DUPLICATE_REQUESTS);
		else
			count_drop(qp->engine->counters, REASON_OUT_OF_WINDOW);
	}
}

/* Responding */

/* An ACK's syndrome: the receives that are posted, rounded down. */
static u8 credit_syndrome(struct qp *qp)
{
	u8 code = 0;

	/* An SRQ's receives are not this QP's to promise. */
	if (!qp->rq.ring.depth)
		return SYNDROME(AETH_ACK, AETH_NO_CREDITS);
	if (qp->rq.quiet)
		wq_follow_record(&qp->rq, qp->engine->space);
	while (code < AETH_NO_CREDITS - 1 &&
	       aeth_series(code + 1) <= wq_outstanding(&qp->rq))
		code++;
	return SYNDROME(AETH_ACK, code);
}

static void send_aeth(struct qp *qp, u32 psn, u8 syndrome)
{
	struct packet packet = {
		.traits = IS_RESPONSE | HAS_AETH,
		.qpn = qp->dest_qpn,
		.psn = psn,
		.syndrome = syndrome,
		.msn = qp->msn,
	};

	wire_send(qp, &qp->av, &packet, NULL, 0);
}

static struct error send_response_packet(struct qp *qp,
					 const struct response *response)
{
	const struct message *message = &response->message;
	u32 offset = response->sent * qp->mtu;
	struct packet packet = {
		.traits = IS_RESPONSE | HAS_AETH | HAS_ATOMIC_ACK,
		.qpn = qp->dest_qpn,
		.psn = psn_add(response->psn, response->sent),
		.syndrome = credit_syndrome(qp),
		.msn = response->msn,
		.original = response->original,
	};
	struct error error = {};
	struct buffer memory;

	if (message->kind == MESSAGE_READ) {
		packet.traits =
			IS_RESPONSE |
			packet_data_traits(message, response->sent,
					   message_packets(message, qp->mtu));
		packet.traits |= packet.traits & IS_ONLY ? HAS_AETH : 0;
		packet.payload_length = MIN(message->length - offset, qp->mtu);
		error = responder_check(qp, message, &memory);
	} else if (!message_returns_word(message)) {
		packet.traits = IS_RESPONSE | HAS_AETH | HAS_PAYLOAD | IS_ONLY;
	}
	if (error.reason)
		return error;
	return responder_access_error(message, wire_send(qp, &qp->av, &packet,
							 &memory, offset));
}

static void send_response(struct qp *qp)
{
	struct wire_responder *wire = &qp->responder;
	struct responses *responses = wire->responses;
	struct response *response = response_at(responses, 0);
	struct error error = send_response_packet(qp, response);

	if (error.reason && !response->duplicate) {
		wire->refusal = error;
		wire->refused_psn = psn_add(response->psn, response->sent);
		responses->count = 0;
	} else if (error.reason ||
		   ++response->sent ==
			   message_packets(&response->message, qp->mtu)) {
		responses->first =
			(responses->first + 1) % ARRAY_SIZE(responses->queue);
		responses->count--;
		responses->duplicates -= response->duplicate;
	}
}

static void send_acknowledgement(struct qp *qp)
{
	static const enum nak_code codes[] = {
		[REFUSAL_INVALID_REQUEST] = NAK_INVALID,
		[REFUSAL_REMOTE_ACCESS] = NAK_ACCESS,
		[REFUSAL_REMOTE_OPERATION] = NAK_OPERATION,
	};
	struct wire_responder *wire = &qp->responder;

	if (wire->refusal.reason) {
		count(qp, COUNT_ERROR_NAKS_SENT);
		send_aeth(qp, wire->refused_psn,
			  SYNDROME(AETH_NAK,
				   codes[refusal_of(wire->refusal.reason)]));
	} else if (wire->nak) {
		count(qp, FIELD_GET(AETH_KIND, wire->nak) == AETH_RNR ?
				  COUNT_RNR_NAKS_SENT :
				  COUNT_SEQUENCE_NAKS_SENT);
		send_aeth(qp, qp->recv_psn, wire->nak);
	} else if (wire->ack_due) {
		send_aeth(qp, psn_add(qp->recv_psn, -1), credit_syndrome(qp));
	}
	wire->refusal = NO_ERROR;
	wire->nak = 0;
	wire->ack_due = false;
}

static bool owes_responses(const struct qp *qp)
{
	return qp->responder.responses && qp->responder.responses->count;
}

/* An acknowledgement must not overtake responses, or they seem lost. */
void wire_respond(struct qp *qp, struct turn *turn)
{
	struct error refusal;

	if (owes_responses(qp) && !wire_admits(qp, &qp->av, turn))
		return;
	for (int i = 0; i < WIRE_TURN_PACKETS && owes_responses(qp); i++)
		send_response(qp);
	if (owes_responses(qp)) {
		task_queue(qp_sched(qp), &qp->task);
		return;
	}
	refusal = qp->responder.refusal;
	send_acknowledgement(qp);
	if (refusal.reason)
		responder_refuse(qp, refusal);
}

bool wire_owes_answer(const struct qp *qp)
{
	const struct wire_responder *wire = &qp->responder;

	return owes_responses(qp) || wire->refusal.reason || wire->nak ||
	       wire->ack_due;
}

void wire_acknowledge_last(struct qp *qp)
{
	struct wire_responder *wire = &qp->responder;

	if (!wire_owes_answer(qp))
		return;
	/* A response would also have acknowledged the requests before its own. */
	wire->ack_due = true;
	send_acknowledgement(qp);
}
