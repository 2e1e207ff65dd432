// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/iwarp/egress.h"
#include "transport/iwarp/requester.h"
#include "transport/iwarp/termination.h"
#include "verbs/requester.h"

/* RFC 7306 has immediate data only after a write. */
static bool has_opcode(const struct message *message)
{
	return message_kinds[message->kind].rdmap &&
	       !(message->kind == MESSAGE_SEND && message->has_immediate);
}

static struct error send_data(struct rdmap_stream *stream,
			      const struct request *request)
{
	struct rdmap_requester *state = &stream->requester;
	const struct message *message = &request->message;
	struct segment segment = { .opcode = rdmap_untagged_opcode(message),
				   .message = *message };
	enum violation violation;

	if (state->immediate_due) {
		state->immediate_due = false;
		stream_send_headers(stream, segment);
		return NO_ERROR;
	}
	/* Its owner can rewrite an SQE that is under way. */
	if (state->sent > message->length)
		return error_of(REASON_REWRITTEN_SQE);
	if (message->kind == MESSAGE_WRITE) {
		segment.opcode = RDMAP_WRITE;
		segment.stag = message->key;
		segment.offset = message->addr;
	} else if (message->has_invalidate) {
		segment.stag = message->immediate;
	}
	violation = stream_send(stream, &segment, &request->local,
				message->length, &state->sent);
	state->immediate_due = !violation && segment.last &&
			       message->has_immediate;
	return local_access_error(violation);
}

bool stream_send_request(struct qp *qp)
{
	struct rdmap_requester *state = &stream_of(qp)->requester;
	struct request request;
	enum window_step step = send_window_next(qp, &request);
	struct error error;

	if (step != WINDOW_OFFERS)
		return step == WINDOW_COMPLETED;
	if (!has_opcode(&request.message))
		return send_window_fail(qp, &request,
					error_of(REASON_OPCODE_NOT_CARRIED));
	if (message_fetches(&request.message)) {
		/* That read takes one of the peer's resources too. */
		if (state->ready_read)
			return false;
		stream_send_fetch(stream_of(qp), &request.message);
		send_window_transmitted(qp, &request);
		return true;
	}
	error = send_data(stream_of(qp), &request);
	if (error.reason)
		return send_window_fail(qp, &request, error);
	if (state->sent || state->immediate_due)
		return true;
	if (qp->window.transmitted)
		send_window_transmitted(qp, &request);
	else
		send_window_complete(qp, &request, NO_ERROR);
	return true;
}

/* Complete a read or an atomic, and what was sent between it and the next. */
static void retire(struct qp *qp, struct request *request, struct error error)
{
	stream_of(qp)->requester.fetched = 0;
	send_window_complete(qp, request, error);
	while (send_window_oldest_is_sent(qp, request))
		send_window_complete(qp, request, NO_ERROR);
}

static enum terminate_cause check_response(const struct rdmap_stream *stream,
					   const struct message *message,
					   const struct segment *segment)
{
	const struct rdmap_requester *state = &stream->requester;
	u32 oldest = stream->send_msn[DDP_REQUESTS] - stream->qp->window.reads -
		     state->ready_read;
	u64 end = (u64)state->fetched + segment->payload_length;

	if (segment->opcode == RDMAP_ATOMIC_RESPONSE)
		return message_returns_word(message) &&
				       segment->request_id == oldest ?
			       CAUSE_NONE :
			       CAUSE_OPERATION;
	if (message->kind != MESSAGE_READ || segment->stag != oldest)
		return CAUSE_TAGGED_STAG;
	if (segment->offset != state->fetched || end > message->length ||
	    (segment->last && end < message->length))
		return CAUSE_TAGGED_BOUNDS;
	return CAUSE_NONE;
}

static struct error place(struct rdmap_requester *state,
			  const struct request *request,
			  const struct segment *segment)
{
	struct buffer payload;

	if (segment->opcode == RDMAP_ATOMIC_RESPONSE)
		return requester_store_atomic(request, segment->original);
	buffer_wrap(&payload, segment->payload, segment->payload_length);
	state->fetched += payload.length;
	return local_access_error(buffer_copy(&request->local, segment->offset,
					      &payload, 0, payload.length)
					  .target);
}

void stream_take_response(struct qp *qp, const struct segment *segment)
{
	struct rdmap_requester *state = &stream_of(qp)->requester;
	struct request oldest = { .message.kind = state->ready_read ?
							  MESSAGE_READ :
							  MESSAGE_NONE };
	enum terminate_cause cause;
	struct error error;

	if (qp->window.reads && !send_window_oldest(qp, &oldest))
		return;
	cause = check_response(stream_of(qp), &oldest.message, segment);
	if (cause) {
		stream_protocol_error(qp, cause, segment);
	} else if (state->ready_read) {
		state->ready_read = !segment->last;
	} else {
		error = place(state, &oldest, segment);
		if (error.reason || segment->last)
			retire(qp, &oldest, error);
	}
}
