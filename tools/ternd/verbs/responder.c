// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "device/adapter.h"
#include "verbs/atomic_log.h"
#include "verbs/responder.h"
#include "verbs/srq.h"

#define ATOMIC_ATTEMPTS 100000
#define FLUSH_TYPES (TERN_FLUSH_GLOBAL | TERN_FLUSH_PERSISTENT)

static const struct verdict accepted;
static const struct verdict invalid = { STATUS_REMOTE_INVALID };

static u8 receive_status(enum fault fault)
{
	return TERN_WC_RECV_KEY + (fault - FAULT_KEY);
}

struct srq *responder_srq(const struct qp *qp, const struct message *message)
{
	struct srq *srq;

	if (qp->type != TERN_QP_XRC_RECV)
		return qp->srq;
	srq = srq_find(qp->adapter, message->srqn);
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
		qp_tell(qp, QP_EVENT_ESTABLISHED);
	qp->established = true;
}

struct verdict responder_fault(const struct message *message, enum fault fault)
{
	if (!fault)
		return accepted;
	if (message->kind == MESSAGE_SEND)
		return (struct verdict){ STATUS_REMOTE_OPERATION,
					 receive_status(fault) };
	return (struct verdict){ receive_status(fault) };
}

/* The keys of an XRC message belong to the PD of the SRQ that it names. */
static struct accessor as_responder(const struct qp *qp, const struct srq *srq)
{
	return (struct accessor){ qp,
				  srq && srq->xrc_domain ? srq->pd : qp->pd };
}

static struct verdict check_send(struct qp *qp, struct srq *srq,
				 const struct message *message, u64 length,
				 struct buffer *memory)
{
	const struct buffer *posted = &qp->receive.memory;
	enum fault fault = FAULT_NONE;

	if (!receive_take(qp, srq))
		return (struct verdict){ STATUS_NOT_READY };
	if (qp->receive.malformed)
		return (struct verdict){ STATUS_REMOTE_OPERATION,
					 TERN_WC_BAD_RQE };
	memcpy(memory, posted,
	       offsetof(struct buffer, spans) +
		       posted->count * sizeof(struct span));
	if (length > memory->length)
		return (struct verdict){ STATUS_REMOTE_INVALID,
					 STATUS_RECV_LENGTH };
	if (message->has_invalidate)
		fault = mr_check_invalidate(as_responder(qp, srq),
					    message->immediate, ~0U);
	if (fault)
		return (struct verdict){ receive_status(fault),
					 qp->wide ? STATUS_INVALIDATION :
						    receive_status(fault) };
	/* perftest's receives reach past their MR, and work on hardware. */
	buffer_shorten(memory, length);
	return responder_fault(message, buffer_check(memory));
}

/* Writes are placed before they are acknowledged, so a flush only checks. */
static struct verdict check_flush(struct accessor accessor,
				  const struct message *message)
{
	u32 flush = message->flush;
	u16 access =
		(flush & TERN_FLUSH_GLOBAL ? TERN_ACCESS_FLUSH_GLOBAL : 0) |
		(flush & TERN_FLUSH_PERSISTENT ? TERN_ACCESS_FLUSH_PERSISTENT :
						 0);
	const struct mr *mr;

	if (!access || flush & ~(FLUSH_TYPES | TERN_FLUSH_WHOLE_MR))
		return invalid;
	if (flush & TERN_FLUSH_WHOLE_MR)
		return responder_fault(message,
				       mr_check_key(accessor, message->key,
						    access, &mr));
	return responder_fault(message,
			       mr_check(accessor, message->key, message->addr,
					message->extent, access, &mr));
}

static bool is_permitted(const struct qp *qp, const struct message *message,
			 u8 right)
{
	bool is_extension = message->masked || message->kind == MESSAGE_FLUSH ||
			    message->kind == MESSAGE_ATOMIC_WRITE;

	return !(right & ~qp->policy.access) &&
	       (!message_returns_word(message) ||
		profile_of(qp->adapter)->atomics) &&
	       (!is_extension || qp->adapter->fabric->extended) &&
	       message->length <= MESSAGE_MAX_LENGTH &&
	       (!message_is_atomic(message) || !(message->addr % sizeof(u64)));
}

struct verdict responder_check(struct qp *qp, const struct message *message,
			       struct buffer *memory)
{
	static const u8 rights[] = {
		[MESSAGE_WRITE] = TERN_ACCESS_REMOTE_WRITE,
		[MESSAGE_READ] = TERN_ACCESS_REMOTE_READ,
		[MESSAGE_ATOMIC_WRITE] = TERN_ACCESS_REMOTE_WRITE,
		[MESSAGE_CMP_SWAP] = TERN_ACCESS_ATOMIC,
		[MESSAGE_FETCH_ADD] = TERN_ACCESS_ATOMIC,
	};
	struct srq *srq = responder_srq(qp, message);
	struct accessor accessor = as_responder(qp, srq);
	struct verdict verdict;

	if (qp->type == TERN_QP_XRC_RECV && !srq)
		return invalid;
	if (message->kind == MESSAGE_SEND)
		return check_send(qp, srq, message, message->length, memory);
	if (!is_permitted(qp, message, rights[message->kind]))
		return invalid;
	buffer_start(memory, qp, accessor.pd, rights[message->kind]);
	if (message->kind == MESSAGE_FLUSH)
		return check_flush(accessor, message);

	buffer_add(memory, message->addr, message->length, message->key);
	verdict = responder_fault(message, buffer_check(memory));
	if (!message->has_immediate)
		return verdict;
	if (!verdict.status)
		return receive_take(qp, srq) ?
			       accepted :
			       (struct verdict){ STATUS_NOT_READY };
	/* A longer write fails before the wire has shown its immediate. */
	if (qp->wide && message->length <= qp->mtu && receive_take(qp, srq))
		verdict.receive_status = STATUS_IMMEDIATE_ACCESS;
	return verdict;
}

struct verdict responder_check_in_turn(struct qp *qp,
				       const struct message *message,
				       struct buffer *memory,
				       struct waiter *waiter)
{
	struct srq *srq = responder_srq(qp, message);
	struct verdict verdict = { STATUS_NOT_READY };

	if (!srq || !message_takes_receive(message) || qp->receive.taken)
		return responder_check(qp, message, memory);
	if (!wait_list_admits(&srq->waiters, waiter))
		return verdict;
	verdict = responder_check(qp, message, memory);
	if (verdict.status == STATUS_NOT_READY)
		wait_list_block(&srq->waiters, waiter);
	return verdict;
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
struct verdict responder_atomic(const struct message *message,
				const struct buffer *memory, u64 *original)
{
	u64 *word = buffer_word(memory);

	if (!word)
		return responder_fault(message, FAULT_BOUNDS);
	if (message->kind == MESSAGE_FETCH_ADD && !message->masked) {
		*original = __atomic_fetch_add(word, message->swap_add,
					       __ATOMIC_SEQ_CST);
		return accepted;
	}
	*original = __atomic_load_n(word, __ATOMIC_SEQ_CST);
	/* A guest that never stops changing the word must not stall the others. */
	for (int i = 0; i < ATOMIC_ATTEMPTS; i++) {
		u64 result = atomic_result(message, *original);

		if (result == *original ||
		    __atomic_compare_exchange_n(word, original, result, false,
						__ATOMIC_SEQ_CST,
						__ATOMIC_SEQ_CST))
			return accepted;
	}
	return (struct verdict){ STATUS_REMOTE_OPERATION };
}

bool responder_has_resources(const struct qp *qp, u32 responses)
{
	return responses < qp->policy.max_peer_reads;
}

struct verdict responder_accept_fetch(struct qp *qp,
				      const struct message *message,
				      u32 responses, u32 psn, u64 *original)
{
	struct verdict verdict;
	struct buffer memory;

	if (!responder_has_resources(qp, responses))
		return invalid;
	verdict = responder_check(qp, message, &memory);
	if (verdict.status || !message_is_atomic(message))
		return verdict;
	qp->atomics = qp->atomics ?: calloc(1, sizeof(*qp->atomics));
	if (!qp->atomics)
		return (struct verdict){ STATUS_REMOTE_OPERATION };
	verdict = responder_atomic(message, &memory, original);
	if (!verdict.status)
		atomic_log_add(qp->atomics, psn, *original);
	return verdict;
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
	receive_complete(qp, opcode, TERN_WC_SUCCESS, entry,
			 message->solicited);
}

void responder_finish(struct qp *qp, const struct message *message)
{
	struct tern_cqe entry = { .length = htobe32(message->length) };

	qp->msn = psn_add(qp->msn, 1);
	if (message_takes_receive(message))
		complete_receive(qp, message, &entry);
}

void responder_refuse(struct qp *qp, struct verdict verdict)
{
	if (!qp_can_receive(qp))
		return;
	if (verdict.status == STATUS_REMOTE_INVALID && qp->wide &&
	    !verdict.receive_status)
		verdict.receive_status = STATUS_REMOTE_INVALID;
	if (verdict.receive_status && qp->receive.taken) {
		receive_fail(qp, verdict.receive_status);
		qp_set_state(qp, TERN_ROCE_ERROR);
	} else if (verdict.status == STATUS_REMOTE_INVALID) {
		qp_fail(qp, TERN_EVENT_QP_RECEIVE);
	} else {
		qp_fail(qp, TERN_EVENT_QP_ACCESS);
	}
}

/* A stranger's bad message must not cost a receive or the QP. */
void responder_drop(struct qp *qp, struct verdict verdict)
{
	if (verdict.status == STATUS_REMOTE_OPERATION)
		responder_refuse(qp, verdict);
	else if (verdict.status == STATUS_NOT_READY ||
		 verdict.receive_status == STATUS_RECV_LENGTH)
		qp->adapter->counters[COUNT_DROP_NO_RECEIVE]++;
	else
		qp->adapter->counters[COUNT_DROP_REFUSED]++;
}

enum fault responder_datagram(struct qp *qp, const struct message *message,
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
	struct copy_faults faults;
	struct buffer memory, grh;
	struct verdict verdict;

	if (message->key != qp->qkey) {
		qp->adapter->counters[COUNT_DROP_QKEY]++;
		return FAULT_NONE;
	}
	verdict = check_send(qp, qp->srq, message, length, &memory);
	if (!verdict.status) {
		buffer_wrap(&grh, datagram->grh, TERN_GRH_SIZE);
		faults = buffer_copy(&memory, 0, &grh, 0, TERN_GRH_SIZE);
		if (!faults.target)
			faults = buffer_copy(&memory, TERN_GRH_SIZE, payload, 0,
					     message->length);
		if (faults.source)
			return faults.source;
		verdict = responder_fault(message, faults.target);
	}
	if (verdict.status)
		responder_drop(qp, verdict);
	else
		complete_receive(qp, message, &entry);
	return FAULT_NONE;
}
