// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "adapter.h"
#include "responder.h"

static const struct verdict accepted;

static u8 receive_status(enum fault fault)
{
	return TERN_WC_RECV_KEY + (fault - FAULT_KEY);
}

static bool rqe_is_current(const struct qp *qp, const struct tern_rqe *rqe)
{
	return FIELD_GET(TERN_DB_PI, le64toh(rqe->header)) ==
	       (u16)(qp->rq.ci + 1);
}

/*
 * A doorbell travels by socket, so a message that was sent in answer to it
 * can overtake it. The record cannot be overtaken.
 */
static bool has_receive(struct qp *qp)
{
	struct dma *dma = &qp->adapter->dma;
	struct tern_rqe rqe;
	const void *host;
	__le64 record;
	u16 posted;

	if (qp->rq.ci != qp->rq.pi)
		return true;
	host = dma_object(dma, qp->rq_record, sizeof(record), DMA_READ);
	if (!host)
		return false;
	memcpy(&record, host, sizeof(record));
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	posted = FIELD_GET(TERN_DB_PI, le64toh(record)) - qp->rq.ci;
	if (record == qp->stale_rq_record || !posted ||
	    posted > qp->rq.ring.depth ||
	    !ring_read(dma, &qp->rq.ring, qp->rq.ci, &rqe) ||
	    !rqe_is_current(qp, &rqe))
		return false;
	qp->rq.pi++;
	return true;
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

static struct verdict check_send(struct qp *qp, const struct message *message,
				 u64 length, struct buffer *memory)
{
	struct tern_rqe rqe;
	enum fault fault;

	if (!has_receive(qp))
		return (struct verdict){ STATUS_NOT_READY };
	if (!ring_read(&qp->adapter->dma, &qp->rq.ring, qp->rq.ci, &rqe) ||
	    !rqe_is_current(qp, &rqe))
		return (struct verdict){ STATUS_REMOTE_OPERATION,
					 TERN_WC_BAD_RQE };

	buffer_start(memory, qp, TERN_ACCESS_LOCAL_WRITE);
	buffer_add(memory, le64toh(rqe.sge.addr), le32toh(rqe.sge.length),
		   le32toh(rqe.sge.key));
	if (length > memory->length)
		return (struct verdict){ STATUS_REMOTE_INVALID,
					 TERN_WC_RECV_BOUNDS };
	fault = message->has_invalidate ?
			mr_check_invalidate(qp, message->immediate, ~0U) :
			FAULT_NONE;
	if (fault)
		return (struct verdict){ receive_status(fault),
					 receive_status(fault) };
	return responder_fault(message, buffer_check(memory));
}

struct verdict responder_check(struct qp *qp, const struct message *message,
			       struct buffer *memory)
{
	static const u8 rights[] = {
		[MESSAGE_WRITE] = TERN_ACCESS_REMOTE_WRITE,
		[MESSAGE_READ] = TERN_ACCESS_REMOTE_READ,
		[MESSAGE_CMP_SWAP] = TERN_ACCESS_ATOMIC,
		[MESSAGE_FETCH_ADD] = TERN_ACCESS_ATOMIC,
	};
	enum fault fault;

	if (message->kind == MESSAGE_SEND)
		return check_send(qp, message, message->length, memory);
	if (!(qp->policy.access & rights[message->kind]) ||
	    (message_fetches(message) && !qp->policy.max_peer_reads) ||
	    message->length > MESSAGE_MAX_LENGTH ||
	    (message_is_atomic(message) && message->addr % sizeof(u64)))
		return (struct verdict){ STATUS_REMOTE_INVALID };

	buffer_start(memory, qp, rights[message->kind]);
	buffer_add(memory, message->addr, message->length, message->key);
	fault = buffer_check(memory);
	if (!fault && message->has_immediate && !has_receive(qp))
		return (struct verdict){ STATUS_NOT_READY };
	return responder_fault(message, fault);
}

/* Guests' CPUs see the same memory, so this is atomic for them as well. */
struct verdict responder_atomic(const struct message *message,
				const struct buffer *memory, u64 *original)
{
	u64 *word = buffer_word(memory);

	if (!word)
		return responder_fault(message, FAULT_BOUNDS);
	*original = message->compare;
	if (message->kind == MESSAGE_FETCH_ADD)
		*original = __atomic_fetch_add(word, message->swap_add,
					       __ATOMIC_SEQ_CST);
	else
		__atomic_compare_exchange_n(word, original, message->swap_add,
					    false, __ATOMIC_SEQ_CST,
					    __ATOMIC_SEQ_CST);
	return accepted;
}

static void fail_receive(struct qp *qp, u8 status)
{
	qp_complete(qp, TERN_QUEUE_RECV, TERN_OP_RECV, status,
		    &(struct tern_cqe){}, false);
	qp->rq.ci++;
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
		mr_invalidate(qp, message->immediate, ~0U);
	}
	qp_complete(qp, TERN_QUEUE_RECV, opcode, TERN_WC_SUCCESS, entry,
		    message->solicited);
	qp->rq.ci++;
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
	if (verdict.receive_status) {
		fail_receive(qp, verdict.receive_status);
		qp_set_state(qp, TERN_ROCE_ERROR);
	} else if (verdict.status == STATUS_REMOTE_INVALID) {
		qp_fail(qp, TERN_EVENT_QP_RECEIVE);
	} else {
		qp_fail(qp, TERN_EVENT_QP_ACCESS);
	}
}

enum fault responder_datagram(struct qp *qp, const struct message *message,
			      const struct datagram *datagram,
			      const struct buffer *payload)
{
	u32 length = TERN_GRH_SIZE + message->length;
	struct tern_cqe entry = {
		.length = htobe32(length),
		.datagram = htobe32(
			(datagram->ipv6 ? TERN_CQE_IPV6 : 0) |
			FIELD_PREP(TERN_CQE_SOURCE_QPN, datagram->source_qpn)),
	};
	struct copy_faults faults;
	struct buffer memory, grh;
	struct verdict verdict;

	if (message->key != qp->qkey) {
		qp->adapter->counters[COUNT_DROP_QKEY]++;
		return FAULT_NONE;
	}
	verdict = check_send(qp, message, length, &memory);
	/* A stranger's oversized datagram must not cost a receive or the QP. */
	if (verdict.status == STATUS_NOT_READY ||
	    verdict.status == STATUS_REMOTE_INVALID) {
		qp->adapter->counters[COUNT_DROP_NO_RECEIVE]++;
		return FAULT_NONE;
	}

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
		responder_refuse(qp, verdict);
	else
		complete_receive(qp, message, &entry);
	return FAULT_NONE;
}

void responder_flush(struct qp *qp)
{
	while (qp->rq.ci != qp->rq.pi)
		fail_receive(qp, TERN_WC_FLUSHED);
}
