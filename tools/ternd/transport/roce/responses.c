// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/roce/egress.h"
#include "transport/roce/responses.h"
#include "verbs/responder.h"
#include "verbs/status.h"

#define SYNDROME(kind, value) (FIELD_PREP(AETH_KIND, kind) | (value))

/**
 * struct response - The response to a read or an atomic.
 * @message: The request. A read's data is fetched as it is sent.
 * @original: The result of an atomic.
 * @psn: The PSN of its first packet.
 * @sent: The packets that have been sent.
 * @msn: The message sequence number that it reports.
 * @duplicate: It answers a duplicate request.
 */
struct response {
	struct message message;
	u64 original;
	u32 psn;
	u32 sent;
	u32 msn;
	bool duplicate;
};

/**
 * struct responses - The responses that a QP owes, in the order of their PSNs.
 * @queue: A ring with room for as many duplicates as new requests.
 * @first: The index of the oldest response.
 * @count: The responses in @queue.
 * @duplicates: The duplicates among them.
 */
struct responses {
	struct response queue[2 * TERN_MAX_READS];
	unsigned int first, count, duplicates;
};

static struct response *response_at(struct responses *responses, unsigned int i)
{
	return &responses->queue[(responses->first + i) %
				 ARRAY_SIZE(responses->queue)];
}

bool responses_prepare(struct qp *qp)
{
	struct roce_responder *responder = responder_of(qp);

	if (!responder->responses)
		responder->responses = calloc(1, sizeof(*responder->responses));
	return responder->responses;
}

u32 responses_owed(const struct qp *qp)
{
	const struct responses *responses = responder_of(qp)->responses;

	return responses->count - responses->duplicates;
}

static void append(struct qp *qp, const struct packet *request, u64 original,
		   bool duplicate)
{
	struct responses *responses = responder_of(qp)->responses;

	*response_at(responses, responses->count++) = (struct response){
		.message = request->message,
		.original = original,
		.psn = request->psn,
		.msn = qp->msn,
		.duplicate = duplicate,
	};
	responses->duplicates += duplicate;
}

void responses_add(struct qp *qp, const struct packet *request, u64 original)
{
	append(qp, request, original, false);
}

/* The requester has gone back to @psn, and will ask for all later ones again. */
static void forget_responses_from(struct qp *qp, u32 psn)
{
	struct responses *responses = responder_of(qp)->responses;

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

bool responses_repeat(struct qp *qp, const struct packet *request, u64 original)
{
	forget_responses_from(qp, request->psn);
	if (responder_of(qp)->responses->duplicates == TERN_MAX_READS)
		return false;
	append(qp, request, original, true);
	return true;
}

void responses_refuse(struct qp *qp, u32 psn, struct error error)
{
	struct roce_responder *responder = responder_of(qp);

	responder->state = RESPONDER_REFUSING;
	responder->nak_due = true;
	responder->refusal = error;
	responder->refused_psn = psn;
}

/* The syndrome of an ACK tells how many receives are posted, rounded down. */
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

	roce_send(qp, &qp->av, &packet, NULL, 0);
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
	return responder_access_error(message, roce_send(qp, &qp->av, &packet,
							 &memory, offset));
}

static void send_response(struct qp *qp)
{
	struct responses *responses = responder_of(qp)->responses;
	struct response *response = response_at(responses, 0);
	struct error error = send_response_packet(qp, response);

	if (error.reason && !response->duplicate) {
		responses_refuse(qp, psn_add(response->psn, response->sent),
				 error);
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

static void send_nak(struct qp *qp)
{
	static const enum nak_code codes[] = {
		[REFUSAL_INVALID_REQUEST] = NAK_INVALID,
		[REFUSAL_REMOTE_ACCESS] = NAK_ACCESS,
		[REFUSAL_REMOTE_OPERATION] = NAK_OPERATION,
	};
	const struct roce_responder *responder = responder_of(qp);
	u64 *counters = qp->engine->counters;

	switch (responder->state) {
	case RESPONDER_IN_SEQUENCE:
		break;
	case RESPONDER_SEQUENCE_ERROR:
		counters[COUNT_SEQUENCE_NAKS_SENT]++;
		send_aeth(qp, qp->recv_psn, SYNDROME(AETH_NAK, NAK_SEQUENCE));
		break;
	case RESPONDER_NOT_READY:
		counters[COUNT_RNR_NAKS_SENT]++;
		send_aeth(qp, qp->recv_psn,
			  SYNDROME(AETH_RNR, qp->policy.rnr_timer));
		break;
	case RESPONDER_REFUSING:
		counters[COUNT_ERROR_NAKS_SENT]++;
		send_aeth(
			qp, responder->refused_psn,
			SYNDROME(AETH_NAK,
				 codes[refusal_of(responder->refusal.reason)]));
		break;
	}
}

/* A NAK also acknowledges the packets before its own, so it replaces an ACK. */
static void send_acknowledgement(struct qp *qp)
{
	struct roce_responder *responder = responder_of(qp);

	if (responder->nak_due)
		send_nak(qp);
	else if (responder->ack_due)
		send_aeth(qp, psn_add(qp->recv_psn, -1), credit_syndrome(qp));
	responder->nak_due = false;
	responder->ack_due = false;
}

static bool has_responses(const struct qp *qp)
{
	return responder_of(qp)->responses &&
	       responder_of(qp)->responses->count;
}

/* An acknowledgement must not overtake responses, or they would seem lost. */
void responses_send(struct qp *qp)
{
	if (has_responses(qp) && !roce_admits(qp, &qp->av))
		return;
	for (int i = 0; i < TURN_PACKETS && has_responses(qp); i++)
		send_response(qp);
	if (has_responses(qp)) {
		qp_schedule(qp);
		return;
	}
	send_acknowledgement(qp);
	if (responder_of(qp)->state == RESPONDER_REFUSING)
		responder_refuse(qp, responder_of(qp)->refusal);
}

bool responses_are_due(const struct qp *qp)
{
	return has_responses(qp) || responder_of(qp)->nak_due ||
	       responder_of(qp)->ack_due;
}

void responses_acknowledge_last(struct qp *qp)
{
	if (!responses_are_due(qp))
		return;
	/* A response would also have acknowledged the requests before its own. */
	responder_of(qp)->ack_due = true;
	send_acknowledgement(qp);
}
