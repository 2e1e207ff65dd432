// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The requester on a stream. A send or write is done once TCP has taken it. */
#include "adapter.h"
#include "iwarp.h"

/* An empty message names no memory, but some adapters mind an STag of 0. */
#define READY_STAG 1

/* The sink's STag is the request's MSN, so no local key reaches the peer. */
static void send_fetch(struct iwarp *iwarp, const struct message *message)
{
	iwarp->requester.reads++;
	iwarp_send_headers(iwarp,
			   (struct segment){
				   .opcode = message->kind == MESSAGE_READ ?
						     RDMAP_READ_REQUEST :
						     RDMAP_ATOMIC_REQUEST,
				   .message = *message,
				   .request_id = iwarp->send_msn[DDP_REQUESTS],
			   });
}

void iwarp_send_ready(struct iwarp *iwarp, enum tern_rtr kind)
{
	iwarp->requester.ready_read = kind == TERN_RTR_READ;
	if (kind == TERN_RTR_READ)
		send_fetch(iwarp, &(struct message){ .kind = MESSAGE_READ,
						     .key = READY_STAG });
	else if (kind == TERN_RTR_WRITE)
		iwarp_send_headers(iwarp,
				   (struct segment){ .opcode = RDMAP_WRITE,
						     .stag = READY_STAG });
	else if (kind == TERN_RTR_SEND)
		iwarp_send_headers(iwarp,
				   (struct segment){ .opcode = RDMAP_SEND });
}

static u8 fetch(struct qp *qp, u16 slot, struct request *request)
{
	const struct message *message = &request->message;
	u8 status = requester_fetch(qp, qp->sq.ci + slot, request);

	/* No RFC has these. */
	if (message->kind == MESSAGE_FLUSH ||
	    message->kind == MESSAGE_ATOMIC_WRITE ||
	    (message->kind == MESSAGE_SEND && message->has_immediate))
		return TERN_WC_BAD_SQE;
	return status;
}

static bool has_to_wait(const struct qp *qp, const struct request *request)
{
	const struct iwarp_requester *state = &qp->iwarp->requester;

	if (request->message.kind == MESSAGE_NONE)
		return state->next_slot;
	if (request->fenced && state->reads)
		return true;
	return message_fetches(&request->message) &&
	       state->reads >= MAX(qp->policy.max_reads, 1);
}

/* Returns a status. */
static u8 send_data(struct iwarp *iwarp, const struct request *request)
{
	struct iwarp_requester *state = &iwarp->requester;
	const struct message *message = &request->message;
	struct segment segment = { .opcode = rdmap_untagged_opcode(message),
				   .message = *message };
	enum fault fault;

	if (state->immediate_due) {
		state->immediate_due = false;
		iwarp_send_headers(iwarp, segment);
		return TERN_WC_SUCCESS;
	}
	/* Its owner can rewrite an SQE that is under way. */
	if (state->sent > message->length)
		return TERN_WC_BAD_SQE;
	if (message->kind == MESSAGE_WRITE) {
		segment.opcode = RDMAP_WRITE;
		segment.stag = message->key;
		segment.offset = message->addr;
	} else if (message->has_invalidate) {
		segment.stag = message->immediate;
	}
	fault = iwarp_send(iwarp, &segment, &request->local, message->length,
			   &state->sent);
	state->immediate_due = !fault && segment.last && message->has_immediate;
	return requester_status(fault);
}

bool iwarp_send_request(struct qp *qp)
{
	struct iwarp_requester *state = &qp->iwarp->requester;
	struct request request;
	bool fetches;
	u8 status;

	if (state->next_slot >= wq_outstanding(&qp->sq) || qp->lost_completion)
		return false;
	status = fetch(qp, state->next_slot, &request);
	fetches = message_fetches(&request.message);
	if (!status && has_to_wait(qp, &request))
		return false;
	if (!status && request.message.kind == MESSAGE_NONE)
		status = requester_run_local(qp, &request);
	else if (!status && fetches)
		send_fetch(qp->iwarp, &request.message);
	else if (!status)
		status = send_data(qp->iwarp, &request);

	/* Requests complete in order, so an error may have to wait too. */
	if (status && state->next_slot)
		return false;
	if (!status && (state->sent || state->immediate_due))
		return true;
	if (!status && (fetches || state->next_slot))
		state->next_slot += request.slots;
	else
		requester_complete(qp, &request, status);
	return true;
}

/* Complete a read or an atomic, and what was sent between it and the next. */
static void retire(struct qp *qp, struct request *request, u8 status)
{
	struct iwarp_requester *state = &qp->iwarp->requester;

	state->reads--;
	state->fetched = 0;
	do {
		if (request->slots > state->next_slot)
			status = TERN_WC_BAD_SQE;
		state->next_slot -= request->slots;
		requester_complete(qp, request, status);
		if (status || !qp->iwarp || !state->next_slot)
			return;
		status = fetch(qp, 0, request);
	} while (status || !message_fetches(&request->message));
}

static enum terminate_cause check_response(const struct iwarp *iwarp,
					   const struct message *message,
					   const struct segment *segment)
{
	const struct iwarp_requester *state = &iwarp->requester;
	u32 oldest = iwarp->send_msn[DDP_REQUESTS] - state->reads;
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

static u8 place(struct iwarp_requester *state, const struct request *request,
		const struct segment *segment)
{
	struct buffer payload;

	if (segment->opcode == RDMAP_ATOMIC_RESPONSE)
		return requester_store_atomic(request, segment->original);
	buffer_wrap(&payload, segment->payload, segment->payload_length);
	state->fetched += payload.length;
	return requester_status(buffer_copy(&request->local, segment->offset,
					    &payload, 0, payload.length)
					.target);
}

void iwarp_take_response(struct qp *qp, const struct segment *segment)
{
	struct iwarp_requester *state = &qp->iwarp->requester;
	struct request oldest = { .message.kind = state->ready_read ?
							  MESSAGE_READ :
							  MESSAGE_NONE };
	u8 status = TERN_WC_SUCCESS;
	enum terminate_cause cause;

	if (!state->ready_read && state->reads && state->next_slot)
		status = fetch(qp, 0, &oldest);
	if (status) {
		requester_complete(qp, &oldest, status);
		return;
	}
	cause = check_response(qp->iwarp, &oldest.message, segment);
	if (cause) {
		iwarp_protest(qp, cause, segment);
	} else if (state->ready_read) {
		state->ready_read = !segment->last;
		state->reads -= segment->last;
	} else {
		status = place(state, &oldest, segment);
		if (status || segment->last)
			retire(qp, &oldest, status);
	}
}
