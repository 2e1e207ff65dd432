// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "adapter.h"
#include "requester.h"

#define ATOMIC_SIZE 8

static const struct opcode_info {
	enum message_kind kind;
	u8 min_slots; /* 0: not a request */
	bool immediate, invalidate;
} opcodes[TERN_OP_COUNT] = {
	[TERN_OP_SEND] = { MESSAGE_SEND, 1 },
	[TERN_OP_SEND_IMM] = { MESSAGE_SEND, 1, .immediate = true },
	[TERN_OP_SEND_INV] = { MESSAGE_SEND, 1, .invalidate = true },
	[TERN_OP_WRITE] = { MESSAGE_WRITE, 1 },
	[TERN_OP_WRITE_IMM] = { MESSAGE_WRITE, 1, .immediate = true },
	[TERN_OP_READ] = { MESSAGE_READ, 2 },
	[TERN_OP_READ_INV] = { MESSAGE_READ, 2 },
	[TERN_OP_CMP_SWAP] = { MESSAGE_CMP_SWAP, 2 },
	[TERN_OP_FETCH_ADD] = { MESSAGE_FETCH_ADD, 2 },
	[TERN_OP_FAST_REG] = { MESSAGE_NONE, 1 },
	[TERN_OP_LOCAL_INV] = { MESSAGE_NONE, 1 },
};

/* Even for a malformed SQE, the opcode and slots are fit for a completion. */
static bool read_sqe(struct qp *qp, u16 counter, struct request *request)
{
	struct dma *dma = &qp->adapter->dma;
	u16 posted = qp->sq.pi - counter;
	u8 opcode, slots;
	u64 header;

	request->opcode = TERN_OP_WRITE;
	request->slots = 1;
	request->message = (struct message){};
	if (!ring_read(dma, &qp->sq.ring, counter, request->sqe.bytes))
		return false;
	header = le64toh(request->sqe.header);
	opcode = FIELD_GET(TERN_SQE_OPCODE, header);
	slots = FIELD_GET(TERN_SQE_EXTRA_SLOTS, header) + 1;
	request->signalled = header & TERN_SQE_SIGNALLED;
	request->fenced = header & TERN_SQE_FENCE;
	request->slots = MIN(slots, posted);
	if (opcode >= TERN_OP_COUNT || !opcodes[opcode].min_slots)
		return false;
	request->opcode = opcode;
	if (slots < opcodes[opcode].min_slots || slots > TERN_SQE_MAX_SLOTS ||
	    slots > posted ||
	    FIELD_GET(TERN_SQE_NEXT_PI, header) != (u16)(counter + slots))
		return false;

	for (size_t i = 1; i < slots; i++)
		if (!ring_read(dma, &qp->sq.ring, counter + i,
			       request->sqe.bytes + i * TERN_SLOT_SIZE))
			return false;
	return true;
}

static void add_sge(struct buffer *buffer, const struct tern_sge *sge)
{
	buffer_add(buffer, le64toh(sge->addr), le32toh(sge->length),
		   le32toh(sge->key));
}

static bool decode_payload(struct request *request, size_t offset)
{
	u64 header = le64toh(request->sqe.header);
	size_t count = FIELD_GET(TERN_SQE_COUNT, header);
	size_t room = (size_t)request->slots * TERN_SLOT_SIZE - offset;
	const void *payload = request->sqe.bytes + offset;
	const struct tern_sge *sges = payload;

	if (header & TERN_SQE_INLINE) {
		if (count > MIN(room, TERN_MAX_INLINE))
			return false;
		buffer_wrap(&request->local, payload, count);
	} else {
		if (count > MIN(room / sizeof(*sges), TERN_MAX_SEND_SGE))
			return false;
		for (size_t i = 0; i < count; i++)
			add_sge(&request->local, &sges[i]);
	}
	return request->local.length == request->message.length;
}

static void set_remote(struct message *message, const struct tern_sge *sge)
{
	message->addr = le64toh(sge->addr);
	message->key = le32toh(sge->key);
}

static bool decode_body(const struct qp *qp, struct request *request)
{
	const union tern_sqe *sqe = &request->sqe;
	struct message *message = &request->message;
	u64 addr = join_le32(sqe->data.rdma.addr_high, sqe->data.rdma.addr_low);

	switch (message->kind) {
	case MESSAGE_NONE:
		message->length = 0;
		return true;
	case MESSAGE_SEND:
		message->key = le32toh(sqe->data.ud.qkey);
		return decode_payload(request,
				      qp->type == TERN_QP_UD ?
					      TERN_SQE_PAYLOAD :
					      TERN_SQE_RC_SEND_PAYLOAD);
	case MESSAGE_WRITE:
		message->addr = addr;
		message->key = le32toh(sqe->data.rdma.key);
		return decode_payload(request, TERN_SQE_PAYLOAD);
	case MESSAGE_READ:
		set_remote(message, &sqe->data.read_source);
		buffer_add(&request->local, addr, message->length,
			   le32toh(sqe->data.rdma.key));
		return true;
	default:
		set_remote(message, &sqe->atomic.remote);
		message->length = ATOMIC_SIZE;
		message->swap_add = le64toh(sqe->atomic.swap_add);
		message->compare = le64toh(sqe->atomic.compare);
		add_sge(&request->local, &sqe->atomic.local);
		return request->local.length >= ATOMIC_SIZE;
	}
}

u8 requester_fetch(struct qp *qp, u16 counter, struct request *request)
{
	struct message *message = &request->message;
	const union tern_sqe *sqe = &request->sqe;
	const struct opcode_info *info;

	if (!read_sqe(qp, counter, request))
		return TERN_WC_BAD_SQE;
	info = &opcodes[request->opcode];
	if (qp->type == TERN_QP_UD &&
	    (info->kind != MESSAGE_SEND || info->invalidate))
		return TERN_WC_BAD_SQE;

	message->kind = info->kind;
	message->solicited = le64toh(sqe->header) & TERN_SQE_SOLICITED;
	message->has_immediate = info->immediate;
	message->has_invalidate = info->invalidate;
	message->immediate = info->immediate ?
				     be32toh(sqe->data.immediate) :
				     le32toh(sqe->data.invalidate_key);
	message->length = le32toh(sqe->data.length);
	buffer_start(&request->local, qp,
		     message_fetches(message) ? TERN_ACCESS_LOCAL_WRITE :
						TERN_ACCESS_LOCAL_READ);
	if (!decode_body(qp, request) || message->length > MESSAGE_MAX_LENGTH)
		return TERN_WC_BAD_SQE;
	if (request->opcode == TERN_OP_READ_INV) {
		enum fault fault = mr_check_invalidate(qp, message->immediate,
						       TERN_KEY_INDEX);

		if (fault)
			return requester_status(fault);
	}
	return requester_status(buffer_check(&request->local));
}

u8 requester_run_local(struct qp *qp, const struct request *request)
{
	if (request->opcode == TERN_OP_FAST_REG)
		return requester_status(mr_fast_register(qp, &request->sqe));
	return requester_status(
		mr_invalidate(qp, le32toh(request->sqe.reg.key), ~0U));
}

u8 requester_store_atomic(const struct request *request, u64 original)
{
	__le64 value = htole64(original);
	struct buffer result;

	buffer_wrap(&result, &value, sizeof(value));
	return requester_status(
		buffer_copy(&request->local, 0, &result, 0, sizeof(value))
			.target);
}

static void retire(struct qp *qp, const struct request *request, u8 status)
{
	struct tern_cqe entry = { .length = htobe32(request->message.length) };

	if (status || request->signalled)
		qp_complete(qp, TERN_QUEUE_SEND, request->opcode, status,
			    &entry, false);
	qp->sq.ci += request->slots;
}

void requester_complete(struct qp *qp, const struct request *request, u8 status)
{
	/* Known from ib_core: the key byte may be that of the MR's last use. */
	if (!status && request->opcode == TERN_OP_READ_INV)
		status = requester_status(mr_invalidate(
			qp, request->message.immediate, TERN_KEY_INDEX));
	retire(qp, request, status);
	qp->adapter->stats[TERN_STAT_TX_REQUESTS]++;
	if (status)
		qp_set_state(qp, qp->type == TERN_QP_RC ? TERN_ROCE_ERROR :
							  TERN_ROCE_SQE);
}

void requester_fail(struct qp *qp, u8 status)
{
	struct request request;

	read_sqe(qp, qp->sq.ci, &request);
	requester_complete(qp, &request, status);
}

void requester_flush(struct qp *qp)
{
	struct request request;

	while (qp->sq.ci != qp->sq.pi) {
		read_sqe(qp, qp->sq.ci, &request);
		retire(qp, &request, TERN_WC_FLUSHED);
	}
}
