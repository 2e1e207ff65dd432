// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "verbs/atomic_log.h"
#include "verbs/qp_report.h"
#include "verbs/qp_state.h"
#include "verbs/responder.h"
#include "verbs/srq.h"

#define ATOMIC_ATTEMPTS 100000
#define FLUSH_TYPES (TERN_FLUSH_GLOBAL | TERN_FLUSH_PERSISTENT)

struct srq *responder_srq(const struct qp *qp, const struct message *message)
{
	struct srq *srq;

	if (!qp->traits->message_names_srq)
		return qp->srq;
	srq = srq_find(qp->engine, message->srqn);
	if (!srq || !srq->xrc_domain || srq->xrc_domain != qp->pd)
		return NULL;
	/* A message cannot change its SRQ on the way. */
	if (message_takes_receive(message) && qp->receive.taken &&
	    qp->receive.srq != srq)
		return NULL;
	return srq;
}

void responder_note_request(struct qp *qp)
{
	if (!qp->established && qp->state == TERN_ROCE_RTR)
		qp_post_wide_event(qp, QP_EVENT_ESTABLISHED);
	qp->established = true;
}

struct error responder_access_error(const struct message *message,
				    enum violation violation)
{
	return access_error(message->kind == MESSAGE_SEND ?
				    REASON_RECEIVE_ACCESS :
				    REASON_REMOTE_ACCESS,
			    violation);
}

/* The keys of an XRC message belong to the PD of the SRQ that it names. */
static struct accessor as_responder(const struct qp *qp, const struct srq *srq)
{
	return (struct accessor){ qp,
				  srq && srq->xrc_domain ? srq->pd : qp->pd };
}

static struct error check_send(struct qp *qp, struct srq *srq,
			       const struct message *message, u64 length,
			       struct buffer *memory)
{
	const struct buffer *posted = &qp->receive.memory;
	enum violation violation = VIOLATION_NONE;

	if (!receive_take(qp, srq))
		return error_of(REASON_NO_RECEIVE);
	if (qp->receive.malformed)
		return error_of(REASON_MALFORMED_RQE);
	memcpy(memory, posted,
	       offsetof(struct buffer, spans) +
		       posted->count * sizeof(struct span));
	if (length > memory->length)
		return error_of(REASON_RECEIVE_TOO_SHORT);
	if (message->has_invalidate)
		violation = mr_check_invalidate(as_responder(qp, srq),
						message->immediate, ~0U);
	if (violation)
		return access_error(REASON_REMOTE_INVALIDATION, violation);
	/* perftest's receives reach past their MR, and work on hardware. */
	buffer_shorten(memory, length);
	return responder_access_error(message, buffer_check(memory));
}

/* Writes are placed before they are acknowledged, so a flush only checks. */
static struct error check_flush(struct accessor accessor,
				const struct message *message)
{
	u32 flush = message->flush;
	u16 access =
		(flush & TERN_FLUSH_GLOBAL ? TERN_ACCESS_FLUSH_GLOBAL : 0) |
		(flush & TERN_FLUSH_PERSISTENT ? TERN_ACCESS_FLUSH_PERSISTENT :
						 0);
	const struct mr *mr;

	if (!access || flush & ~(FLUSH_TYPES | TERN_FLUSH_WHOLE_MR))
		return error_of(REASON_FLUSH_TYPE);
	if (flush & TERN_FLUSH_WHOLE_MR)
		return responder_access_error(
			message,
			mr_check_key(accessor, message->key, access, &mr));
	return responder_access_error(
		message, mr_check(accessor, message->key, message->addr,
				  message->extent, access, &mr));
}

static enum reason check_operation(const struct qp *qp,
				   const struct message *message, u8 right)
{
	bool is_extension = message->masked ||
			    !message_kinds[message->kind].base;

	if ((message_returns_word(message) &&
	     !limits_of(qp->engine)->atomics) ||
	    (is_extension && !qp->engine->config->extended))
		return REASON_UNSUPPORTED_REQUEST;
	if (right & ~qp->policy.access)
		return REASON_QP_RIGHTS;
	if (message->length > MESSAGE_MAX_LENGTH)
		return REASON_REQUEST_TOO_LONG;
	if (message_is_atomic(message) && message->addr % sizeof(u64))
		return REASON_MISALIGNED_ATOMIC;
	return REASON_NONE;
}

struct error responder_check(struct qp *qp, const struct message *message,
			     struct buffer *memory)
{
	u8 right = message_kinds[message->kind].right;
	struct srq *srq = responder_srq(qp, message);
	struct accessor accessor = as_responder(qp, srq);
	struct error error;

	if (qp->traits->message_names_srq && !srq)
		return error_of(REASON_NO_XRC_SRQ);
	if (message->kind == MESSAGE_SEND)
		return check_send(qp, srq, message, message->length, memory);
	error = error_of(check_operation(qp, message, right));
	if (error.reason)
		return error;
	buffer_start(memory, qp, accessor.pd, right);
	if (message->kind == MESSAGE_FLUSH)
		return check_flush(accessor, message);

	buffer_add(memory, message->addr, message->length, message->key);
	error = responder_access_error(message, buffer_check(memory));
	if (!message->has_immediate)
		return error;
	if (!error.reason)
		return receive_take(qp, srq) ? NO_ERROR :
					       error_of(REASON_NO_RECEIVE);
	/* A longer write fails before the wire has shown its immediate. */
	if (qp->wide && message->length <= qp->mtu && receive_take(qp, srq))
		error.reason = REASON_IMMEDIATE_ACCESS;
	return error;
}

struct error responder_check_in_turn(struct qp *qp,
				     const struct message *message,
				     struct buffer *memory,
				     struct waiter *waiter)
{
	struct srq *srq = responder_srq(qp, message);
	struct error error = { REASON_NO_RECEIVE };

	if (!srq || !message_takes_receive(message) || qp->receive.taken)
		return responder_check(qp, message, memory);
	if (!wait_list_admits(&srq->waiters, waiter))
		return error;
	error = responder_check(qp, message, memory);
	if (error.reason == REASON_NO_RECEIVE)
		wait_list_block(&srq->waiters, waiter);
	return error;
}

/* In an addition, a mask bit marks the top of a field: no carry leaves it. */
static u64 atomic_result(const struct message *message, u64 old)
{
	u64 mask = message->swap_add_mask, operand = message->swap_add;

	if (message->kind == MESSAGE_ATOMIC_WRITE)
		return htobe64(operand);
	if (message->kind == MESSAGE_FETCH_ADD)
		return ((old & ~mask) + (operand & ~mask)) ^
		       ((old ^ operand) & mask);
	if (!message->masked)
		return old == message->compare ? operand : old;
	if ((old ^ message->compare) & message->compare_mask)
		return old;
	return (old & ~mask) | (operand & mask);
}

/* Guests' CPUs see the same memory, so this is atomic for them as well. */
struct error responder_atomic(const struct message *message,
			      const struct buffer *memory, u64 *original)
{
	u64 *word = buffer_word(memory);

	if (!word)
		return responder_access_error(message, VIOLATION_BOUNDS);
	if (message->kind == MESSAGE_FETCH_ADD && !message->masked) {
		*original = __atomic_fetch_add(word, message->swap_add,
					       __ATOMIC_SEQ_CST);
		return NO_ERROR;
	}
	*original = __atomic_load_n(word, __ATOMIC_SEQ_CST);
	/* A guest that never stops changing the word must not stall the others. */
	for (int i = 0; i < ATOMIC_ATTEMPTS; i++) {
		u64 result = atomic_result(message, *original);

		if (result == *original ||
		    __atomic_compare_exchange_n(word, original, result, false,
						__ATOMIC_SEQ_CST,
						__ATOMIC_SEQ_CST))
			return NO_ERROR;
	}
	return error_of(REASON_ATOMIC_CONTENDED);
}

bool responder_has_resources(const struct qp *qp, u32 responses)
{
	return responses < qp->policy.max_peer_reads;
}

struct error responder_accept_fetch(struct qp *qp,
				    const struct message *message,
				    u32 responses, u32 psn, u64 *original)
{
	struct error error;
	struct buffer memory;

	if (!responder_has_resources(qp, responses))
		return error_of(REASON_TOO_MANY_READS);
	error = responder_check(qp, message, &memory);
	if (error.reason || !message_is_atomic(message))
		return error;
	qp->atomics = qp->atomics ?: calloc(1, sizeof(*qp->atomics));
	if (!qp->atomics)
		return error_of(REASON_OUT_OF_MEMORY);
	error = responder_atomic(message, &memory, original);
	if (!error.reason)
		atomic_log_add(qp->atomics, psn, *original);
	return error;
}

static void complete_receive(struct qp *qp, const struct message *message,
			     struct tern_cqe *entry)
{
	u8 opcode = TERN_OP_RECV;

	if (message->has_immediate) {
		opcode = message->kind == MESSAGE_WRITE ?
				 TERN_OP_RECV_WRITE_IMM :
				 TERN_OP_RECV_IMM;
		entry->immediate = htole32(message->immediate);
	} else if (message->has_invalidate) {
		opcode = TERN_OP_RECV_INV;
		entry->invalidated_key = htobe32(message->immediate);
		mr_invalidate(as_responder(qp, qp->receive.srq),
			      message->immediate, ~0U);
	}
	receive_complete(qp, opcode, NO_ERROR, entry, message->solicited);
}

void responder_finish(struct qp *qp, const struct message *message)
{
	struct tern_cqe entry = { .length = htobe32(message->length) };

	qp->msn = psn_add(qp->msn, 1);
	if (message_takes_receive(message))
		complete_receive(qp, message, &entry);
}

void responder_refuse(struct qp *qp, struct error error)
{
	if (!qp_can_receive(qp))
		return;
	if (qp->receive.taken && reason_fails_receive(error.reason, qp->wide)) {
		receive_fail(qp, error);
		qp_enter_error(qp);
	} else if (refusal_of(error.reason) == REFUSAL_INVALID_REQUEST) {
		qp_fail(qp, TERN_EVENT_QP_RECEIVE);
	} else {
		qp_fail(qp, TERN_EVENT_QP_ACCESS);
	}
}

/* A stranger's bad message must not cost a receive or the QP. */
void responder_drop(struct qp *qp, struct error error)
{
	if (refusal_of(error.reason) == REFUSAL_REMOTE_OPERATION)
		responder_refuse(qp, error);
	else
		count_drop(qp->engine->counters, error.reason);
}

enum violation responder_datagram(struct qp *qp, const struct message *message,
				  const struct datagram *datagram,
				  const struct buffer *payload)
{
	u32 length = TERN_GRH_SIZE + message->length;
	struct tern_cqe entry = {
		.length = htobe32(length),
		.datagram = htobe32((datagram->ipv6 ? TERN_CQE_IPV6 : 0) |
				    (datagram->source_qpn &
				     (qp->wide ? TERN_CQE_WIDE_SOURCE_QPN :
						 TERN_CQE_SOURCE_QPN))),
	};
	struct copy_violations violations;
	struct buffer memory, grh;
	struct error error;

	if (message->key != qp->qkey) {
		count_drop(qp->engine->counters, REASON_QKEY);
		return VIOLATION_NONE;
	}
	error = check_send(qp, qp->srq, message, length, &memory);
	if (!error.reason) {
		buffer_wrap(&grh, datagram->grh, TERN_GRH_SIZE);
		violations = buffer_copy(&memory, 0, &grh, 0, TERN_GRH_SIZE);
		if (!violations.target)
			violations = buffer_copy(&memory, TERN_GRH_SIZE,
						 payload, 0, message->length);
		if (violations.source)
			return violations.source;
		error = responder_access_error(message, violations.target);
	}
	if (error.reason)
		responder_drop(qp, error);
	else
		complete_receive(qp, message, &entry);
	return VIOLATION_NONE;
}
