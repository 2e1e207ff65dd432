// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/iwarp/egress.h"
#include "transport/iwarp/responder.h"
#include "transport/iwarp/termination.h"
#include "verbs/responder.h"
#include "verbs/status.h"

/**
 * struct rdmap_response - The response to a read or an atomic.
 * @message: The request. Memory is touched only when the response is sent.
 * @request_id: The sink's STag of a read, or the identifier of an atomic.
 * @sink_offset: Where in the sink a read's data goes.
 */
struct rdmap_response {
	struct message message;
	u32 request_id;
	u64 sink_offset;
};

/* DDP checks where a write goes, and RDMAP whatever else has an STag. */
static enum terminate_cause cause_of(const struct message *message,
				     struct error error)
{
	static const enum terminate_cause by_violation[][2] = {
		[VIOLATION_KEY] = { CAUSE_STAG, CAUSE_TAGGED_STAG },
		[VIOLATION_BOUNDS] = { CAUSE_BOUNDS, CAUSE_TAGGED_BOUNDS },
		[VIOLATION_RIGHTS] = { CAUSE_RIGHTS, CAUSE_RIGHTS },
		[VIOLATION_PD] = { CAUSE_FOREIGN_STAG,
				   CAUSE_TAGGED_FOREIGN_STAG },
		[VIOLATION_WRAP] = { CAUSE_WRAP, CAUSE_TAGGED_WRAP },
	};

	if (error.reason == REASON_RECEIVE_TOO_SHORT)
		return CAUSE_TOO_LONG;
	if (refusal_of(error.reason) == REFUSAL_INVALID_REQUEST)
		return CAUSE_OPERATION;
	if (refusal_of(error.reason) == REFUSAL_REMOTE_OPERATION)
		return CAUSE_LOCAL;
	if (error.reason == REASON_REMOTE_INVALIDATION)
		return CAUSE_INVALIDATION;
	return by_violation[error.violation][message->kind == MESSAGE_WRITE];
}

static struct error place(struct qp *qp, const struct message *message,
			  u32 offset, const struct segment *segment)
{
	struct buffer memory, payload;
	struct error error = responder_check_in_turn(qp, message, &memory,
						     &stream_of(qp)->waiter);

	if (error.reason)
		return error;
	buffer_wrap(&payload, segment->payload, segment->payload_length);
	return responder_access_error(message,
				      buffer_copy(&memory, offset, &payload, 0,
						  payload.length)
					      .target);
}

/* Each segment stands alone. The length matters only to an immediate. */
static struct error take_write(struct qp *qp, const struct segment *segment)
{
	struct rdmap_responder *state = &stream_of(qp)->responder;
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

static struct error take_send(struct qp *qp, const struct segment *segment)
{
	struct rdmap_responder *state = &stream_of(qp)->responder;
	u64 end = segment->offset + segment->payload_length;
	struct message message = segment->message;
	bool is_ready = state->ready_send;
	struct error error;

	state->ready_send = false;
	if (is_ready && segment->opcode == RDMAP_SEND && segment->last && !end)
		return NO_ERROR;
	if (end > MESSAGE_MAX_LENGTH)
		return error_of(REASON_RECEIVE_TOO_SHORT);
	message.length = end;
	error = place(qp, &message, segment->offset, segment);
	if (error.reason)
		return error;
	state->received = segment->last ? 0 : end;
	if (message.has_immediate)
		message.length = state->written;
	if (segment->last)
		responder_finish(qp, &message);
	return error;
}

static struct error take_fetch(struct qp *qp, const struct segment *segment)
{
	struct rdmap_responder *state = &stream_of(qp)->responder;
	struct error error;
	struct buffer memory;

	if (!state->responses)
		state->responses =
			calloc(TERN_MAX_READS, sizeof(*state->responses));
	if (!state->responses)
		return error_of(REASON_OUT_OF_MEMORY);
	error = responder_check(qp, &segment->message, &memory);
	if (!error.reason)
		state->responses[(state->first + state->count++) %
				 TERN_MAX_READS] =
			(struct rdmap_response){ segment->message,
						 segment->request_id,
						 segment->sink_offset };
	return error;
}

bool stream_take_request(struct qp *qp, const struct segment *segment)
{
	const struct rdmap_responder *state = &stream_of(qp)->responder;
	enum ddp_queue queue = rdmap_queue(segment->opcode);
	struct error error = {};

	if (queue == DDP_TAGGED)
		error = take_write(qp, segment);
	else if (queue == DDP_SENDS && segment->offset != state->received)
		stream_protocol_error(qp, CAUSE_OFFSET, segment);
	else if (queue == DDP_SENDS)
		error = take_send(qp, segment);
	else if (!responder_has_resources(qp, state->count))
		stream_protocol_error(qp, CAUSE_NO_BUFFER, segment);
	else
		error = take_fetch(qp, segment);
	if (error.reason == REASON_NO_RECEIVE)
		return false;
	if (error.reason)
		stream_refuse(qp, cause_of(&segment->message, error), segment,
			      error);
	return true;
}

static struct error send_response(struct qp *qp,
				  const struct rdmap_response *response)
{
	const struct message *message = &response->message;
	struct rdmap_stream *stream = stream_of(qp);
	struct buffer memory;
	struct error error = responder_check(qp, message, &memory);
	struct segment segment = { .opcode = RDMAP_ATOMIC_RESPONSE,
				   .request_id = response->request_id };

	if (error.reason)
		return error;
	if (message_is_atomic(message)) {
		error = responder_atomic(message, &memory, &segment.original);
		if (!error.reason)
			stream_send_headers(stream, segment);
		return error;
	}
	segment.opcode = RDMAP_READ_RESPONSE;
	segment.stag = response->request_id;
	segment.offset = response->sink_offset;
	return responder_access_error(
		message, stream_send(stream, &segment, &memory, message->length,
				     &stream->responder.sent));
}

void stream_respond(struct qp *qp)
{
	struct rdmap_responder *state = &stream_of(qp)->responder;
	const struct rdmap_response *response = &state->responses[state->first];
	struct error error = send_response(qp, response);

	if (error.reason) {
		stream_refuse(qp, cause_of(&response->message, error), NULL,
			      error);
	} else if (!state->sent) {
		state->first = (state->first + 1) % TERN_MAX_READS;
		state->count--;
	}
}
