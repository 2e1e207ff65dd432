// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/roce/responder.h"
#include "transport/roce/responses.h"
#include "verbs/atomic_log.h"
#include "verbs/responder.h"

/**
 * enum psn_class - Where a request's PSN lies.
 * @PSN_EXPECTED: It is the next one.
 * @PSN_OUT_OF_SEQUENCE: It lies ahead, so an earlier packet has been lost.
 * @PSN_DUPLICATE: It lies behind, so the responder has taken it before.
 */
enum psn_class {
	PSN_EXPECTED,
	PSN_OUT_OF_SEQUENCE,
	PSN_DUPLICATE,
};

static void end_message(struct roce_responder *responder)
{
	responder->message.kind = MESSAGE_NONE;
	responder->offset = 0;
}

static bool has_right_length(const struct qp *qp, const struct packet *packet,
			     const struct message *message)
{
	u64 end = (u64)responder_of(qp)->offset + packet->payload_length;
	bool is_send = message->kind == MESSAGE_SEND;

	if (!(packet->traits & IS_LAST))
		return packet->payload_length == qp->mtu &&
		       end < (is_send ? MESSAGE_MAX_LENGTH : message->length);
	return packet->payload_length <= qp->mtu &&
	       (is_send || end == message->length);
}

static struct error take_data(struct qp *qp, const struct packet *packet)
{
	struct roce_responder *responder = responder_of(qp);
	struct message message = packet->message;
	struct buffer memory, payload;
	struct error error;

	if (!(packet->traits & IS_FIRST)) {
		message.addr = responder->message.addr;
		message.key = responder->message.key;
		message.length = responder->message.length;
	}
	if (!has_right_length(qp, packet, &message))
		return error_of(REASON_PACKET_LENGTH);
	if (message.kind == MESSAGE_SEND)
		message.length = responder->offset + packet->payload_length;
	error = responder_check(qp, &message, &memory);
	if (error.reason)
		return error;
	buffer_wrap(&payload, packet->payload, packet->payload_length);
	error = responder_access_error(&message,
				       buffer_copy(&memory, responder->offset,
						   &payload, 0, payload.length)
					       .target);
	if (error.reason)
		return error;

	qp->recv_psn = psn_add(qp->recv_psn, 1);
	responder->ack_due |= packet->ack_request || packet->traits & IS_LAST;
	responder->message = message;
	responder->offset += packet->payload_length;
	if (packet->traits & IS_LAST) {
		end_message(responder);
		responder_finish(qp, &message);
	}
	return error;
}

static struct error take_fetch(struct qp *qp, const struct packet *packet)
{
	const struct message *message = &packet->message;
	struct error error;
	u64 original = 0;

	if (!responses_prepare(qp))
		return error_of(REASON_OUT_OF_MEMORY);
	error = responder_accept_fetch(qp, message, responses_owed(qp),
				       packet->psn, &original);
	if (error.reason)
		return error;
	responder_finish(qp, message);
	responses_add(qp, packet, original);
	qp->recv_psn = psn_add(qp->recv_psn, message_packets(message, qp->mtu));
	/* The response acknowledges all that came before it. */
	responder_of(qp)->ack_due = false;
	return error;
}

static void enter(struct roce_responder *responder, enum responder_state state)
{
	responder->state = state;
	responder->nak_due = state != RESPONDER_IN_SEQUENCE;
}

static void take_expected(struct qp *qp, const struct packet *packet)
{
	struct roce_responder *responder = responder_of(qp);
	struct error error = { REASON_OPCODE_SEQUENCE };

	if (responder->message.kind ==
	    (packet->traits & IS_FIRST ? MESSAGE_NONE : packet->message.kind))
		error = message_fetches(&packet->message) ?
				take_fetch(qp, packet) :
				take_data(qp, packet);
	responder->newest_psn = packet->psn;
	if (!error.reason)
		enter(responder, RESPONDER_IN_SEQUENCE);
	else if (error.reason == REASON_NO_RECEIVE)
		enter(responder, RESPONDER_NOT_READY);
	else
		responses_refuse(qp, packet->psn, error);
}

/*
 * Each attempt of the requester gets one NAK, so that the loss of a NAK or of a
 * repeated packet costs no timeout. A new attempt shows by the PSN going back.
 */
static void take_out_of_sequence(struct qp *qp, const struct packet *packet)
{
	struct roce_responder *responder = responder_of(qp);
	bool is_new_attempt = responder->state == RESPONDER_IN_SEQUENCE ||
			      !psn_is_after(packet->psn, responder->newest_psn);

	count_drop(qp->engine->counters, REASON_OUT_OF_SEQUENCE);
	responder->newest_psn = packet->psn;
	if (is_new_attempt && !responder->nak_due)
		enter(responder, RESPONDER_SEQUENCE_ERROR);
}

/*
 * A duplicate may be a stray copy of a request that is long complete, and
 * whose MR has gone since. So one that cannot be answered is no error.
 */
static bool repeat_fetch(struct qp *qp, const struct packet *packet)
{
	const struct message *message = &packet->message;
	u32 behind = (qp->recv_psn - packet->psn) & TERN_PSN_MASK;
	struct buffer memory;
	u64 original = 0;

	if (!responses_prepare(qp) || !responder_has_resources(qp, 0) ||
	    message_packets(message, qp->mtu) > behind)
		return false;
	if (message_is_atomic(message) ?
		    !atomic_log_find(qp->atomics, packet->psn, &original) :
		    responder_check(qp, message, &memory).reason)
		return false;
	return responses_repeat(qp, packet, original);
}

/* A duplicate is answered again, but is never carried out again. */
static void take_duplicate(struct qp *qp, const struct packet *packet)
{
	if (!message_fetches(&packet->message)) {
		responder_of(qp)->ack_due = true;
	} else if (!repeat_fetch(qp, packet)) {
		count_drop(qp->engine->counters, REASON_OUT_OF_WINDOW);
		return;
	}
	qp->engine->counters[COUNT_DUPLICATE_REQUESTS]++;
}

static enum psn_class classify(const struct qp *qp, u32 psn)
{
	if (psn == qp->recv_psn)
		return PSN_EXPECTED;
	return psn_is_after(psn, qp->recv_psn) ? PSN_OUT_OF_SEQUENCE :
						 PSN_DUPLICATE;
}

void rc_take_request(struct qp *qp, const struct packet *packet)
{
	responder_note_request(qp);
	if (responder_of(qp)->state == RESPONDER_REFUSING) {
		count_drop(qp->engine->counters, REASON_NO_QP);
		return;
	}
	switch (classify(qp, packet->psn)) {
	case PSN_EXPECTED:
		take_expected(qp, packet);
		break;
	case PSN_OUT_OF_SEQUENCE:
		take_out_of_sequence(qp, packet);
		break;
	case PSN_DUPLICATE:
		take_duplicate(qp, packet);
		break;
	}
}

/* UC loses the message that has a gap, and goes on with the next one. */
void uc_take_request(struct qp *qp, const struct packet *packet)
{
	struct roce_responder *responder = responder_of(qp);
	struct error error = {};

	responder_note_request(qp);
	if (packet->traits & IS_FIRST || packet->psn != qp->recv_psn)
		end_message(responder);
	if (packet->traits & IS_FIRST ||
	    responder->message.kind == packet->message.kind) {
		error = take_data(qp, packet);
	} else {
		count_drop(qp->engine->counters, REASON_OUT_OF_SEQUENCE);
		end_message(responder);
	}
	qp->recv_psn = psn_add(packet->psn, 1);
	responder->ack_due = false;
	if (error.reason) {
		end_message(responder);
		responder_drop(qp, error);
	}
}

bool roce_responder_expects(const struct qp *qp, u32 psn)
{
	const struct roce_responder *responder = responder_of(qp);

	return qp->recv_psn == psn && responder->message.kind == MESSAGE_NONE &&
	       responder->state != RESPONDER_REFUSING;
}

void roce_responder_skip(struct qp *qp, u32 packets)
{
	qp->recv_psn = psn_add(qp->recv_psn, packets);
}
