// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The responder on a stream. */
#include <stdlib.h>

#include "device/adapter.h"
#include "transport/iwarp/stream.h"
#include "verbs/responder.h"

/* Memory is read, or changed, only when the response's turn has come. */
struct iwarp_response {
	struct message message;
	u32 request_id;
	u64 sink_offset;
};

/* DDP checks where a write goes, and RDMAP whatever else has an STag. */
static enum terminate_cause cause_of(const struct message *message,
				     struct verdict verdict)
{
	static const enum terminate_cause by_fault[][2] = {
		[FAULT_KEY] = { CAUSE_STAG, CAUSE_TAGGED_STAG },
		[FAULT_BOUNDS] = { CAUSE_BOUNDS, CAUSE_TAGGED_BOUNDS },
		[FAULT_RIGHTS] = { CAUSE_RIGHTS, CAUSE_RIGHTS },
		[FAULT_PD] = { CAUSE_FOREIGN_STAG, CAUSE_TAGGED_FOREIGN_STAG },
		[FAULT_WRAP] = { CAUSE_WRAP, CAUSE_TAGGED_WRAP },
	};

	if (verdict.receive_status == STATUS_RECV_LENGTH)
		return CAUSE_TOO_LONG;
	if (verdict.status == STATUS_REMOTE_INVALID)
		return CAUSE_OPERATION;
	if (verdict.status == STATUS_REMOTE_OPERATION)
		return CAUSE_LOCAL;
	if (message->kind == MESSAGE_SEND)
		return CAUSE_INVALIDATION;
	return by_fault[verdict.status - TERN_WC_RECV_KEY + FAULT_KEY]
		       [message->kind == MESSAGE_WRITE];
}

static struct verdict place(struct qp *qp, const struct message *message,
			    u32 offset, const struct segment *segment)
{
	struct buffer memory, payload;
	struct verdict verdict = responder_check_in_turn(qp, message, &memory,
							 &qp->iwarp->waiter);

	if (verdict.status)
		return verdict;
	buffer_wrap(&payload, segment->payload, segment->payload_length);
	return responder_fault(message, buffer_copy(&memory, offset, &payload,
						    0, payload.length)
						.target);
}

/* Each segment stands alone. The length matters only to an immediate. */
static struct verdict take_write(struct qp *qp, const struct segment *segment)
{
	struct iwarp_responder *state = &qp->iwarp->responder;
	const struct message message = { .kind = MESSAGE_WRITE,
					 .key = segment->stag,
					 .addr = segment->offset,
					 .length = segment->payload_length };

	state->writing += message.length;
	if (segment->last) {
		state->written = state->writing;
		state->writing = 0;
	}
	return place(qp, &message, 0, segment);
}

static struct verdict take_send(struct qp *qp, const struct segment *segment)
{
	struct iwarp_responder *state = &qp->iwarp->responder;
	u64 end = segment->offset + segment->payload_length;
	struct message message = segment->message;
	bool is_ready = state->ready_send;
	struct verdict verdict;

	state->ready_send = false;
	if (is_ready && segment->opcode == RDMAP_SEND && segment->last && !end)
		return (struct verdict){};
	if (end > MESSAGE_MAX_LENGTH)
		return (struct verdict){ STATUS_REMOTE_INVALID,
					 STATUS_RECV_LENGTH };
	message.length = end;
	verdict = place(qp, &message, segment->offset, segment);
	if (verdict.status)
		return verdict;
	state->received = segment->last ? 0 : end;
	if (message.has_immediate)
		message.length = state->written;
	if (segment->last)
		responder_finish(qp, &message);
	return verdict;
}

static struct verdict take_fetch(struct qp *qp, const struct segment *segment)
{
	struct iwarp_responder *state = &qp->iwarp->responder;
	struct verdict verdict;
	struct buffer memory;

	if (!state->responses)
		state->responses =
			calloc(TERN_MAX_READS, sizeof(*state->responses));
	if (!state->responses)
		return (struct verdict){ STATUS_REMOTE_OPERATION };
	verdict = responder_check(qp, &segment->message, &memory);
	if (!verdict.status)
		state->responses[(state->first + state->count++) %
				 TERN_MAX_READS] =
			(struct iwarp_response){ segment->message,
						 segment->request_id,
						 segment->sink_offset };
	return verdict;
}

bool iwarp_take_request(struct qp *qp, const struct segment *segment)
{
	const struct iwarp_responder *state = &qp->iwarp->responder;
	enum ddp_queue queue = rdmap_queue(segment->opcode);
	struct verdict verdict = {};

	if (queue == DDP_TAGGED)
		verdict = take_write(qp, segment);
	else if (queue == DDP_SENDS && segment->offset != state->received)
		iwarp_protest(qp, CAUSE_OFFSET, segment);
	else if (queue == DDP_SENDS)
		verdict = take_send(qp, segment);
	else if (!responder_has_resources(qp, state->count))
		iwarp_protest(qp, CAUSE_NO_BUFFER, segment);
	else
		verdict = take_fetch(qp, segment);
	if (verdict.status == STATUS_NOT_READY)
		return false;
	if (verdict.status)
		iwarp_refuse(qp, cause_of(&segment->message, verdict), segment,
			     verdict);
	return true;
}

static struct verdict send_response(struct qp *qp,
				    const struct iwarp_response *response)
{
	const struct message *message = &response->message;
	struct iwarp *iwarp = qp->iwarp;
	struct buffer memory;
	struct verdict verdict = responder_check(qp, message, &memory);
	struct segment segment = { .opcode = RDMAP_ATOMIC_RESPONSE,
				   .request_id = response->request_id };

	if (verdict.status)
		return verdict;
	if (message_is_atomic(message)) {
		verdict = responder_atomic(message, &memory, &segment.original);
		if (!verdict.status)
			iwarp_send_headers(iwarp, segment);
		return verdict;
	}
	segment.opcode = RDMAP_READ_RESPONSE;
	segment.stag = response->request_id;
	segment.offset = response->sink_offset;
	return responder_fault(message, iwarp_send(iwarp, &segment, &memory,
						   message->length,
						   &iwarp->responder.sent));
}

void iwarp_respond(struct qp *qp)
{
	struct iwarp_responder *state = &qp->iwarp->responder;
	const struct iwarp_response *response = &state->responses[state->first];
	struct verdict verdict = send_response(qp, response);

	if (verdict.status) {
		iwarp_refuse(qp, cause_of(&response->message, verdict), NULL,
			     verdict);
	} else if (!state->sent) {
		state->first = (state->first + 1) % TERN_MAX_READS;
		state->count--;
	}
}
