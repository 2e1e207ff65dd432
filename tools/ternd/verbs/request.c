// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/request.h"

#define ATOMIC_SIZE 8
#define CONTROLLED_QKEY BIT(31)

/**
 * struct opcode_info - What an opcode of an SQE asks for.
 * @kind: The message that it sends.
 * @group: The group that a QP's traits must name for the QP to have it.
 * @min_slots: The fewest slots of a base SQE, or 0 if only wide QPs have it.
 * @immediate: The message carries immediate data.
 * @invalidate: The message names a key for the peer to invalidate.
 * @masked: The atomic has masks.
 */
static const struct opcode_info {
	enum message_kind kind;
	enum operations group;
	u8 min_slots;
	bool immediate, invalidate, masked;
} opcodes[TERN_OP_COUNT] = {
	[TERN_OP_SEND] = { MESSAGE_SEND, OPERATIONS_SEND, 1 },
	[TERN_OP_SEND_IMM] = { MESSAGE_SEND, OPERATIONS_SEND, 1,
			       .immediate = true },
	[TERN_OP_SEND_INV] = { MESSAGE_SEND, OPERATIONS_RELIABLE, 1,
			       .invalidate = true },
	[TERN_OP_WRITE] = { MESSAGE_WRITE, OPERATIONS_CONNECTED, 1 },
	[TERN_OP_WRITE_IMM] = { MESSAGE_WRITE, OPERATIONS_CONNECTED, 1,
				.immediate = true },
	[TERN_OP_READ] = { MESSAGE_READ, OPERATIONS_RELIABLE, 2 },
	[TERN_OP_READ_INV] = { MESSAGE_READ, OPERATIONS_RELIABLE, 2 },
	[TERN_OP_CMP_SWAP] = { MESSAGE_CMP_SWAP, OPERATIONS_RELIABLE, 2 },
	[TERN_OP_FETCH_ADD] = { MESSAGE_FETCH_ADD, OPERATIONS_RELIABLE, 2 },
	[TERN_OP_FAST_REG] = { MESSAGE_NONE, OPERATIONS_CONNECTED, 1 },
	[TERN_OP_LOCAL_INV] = { MESSAGE_NONE, OPERATIONS_CONNECTED, 1 },
	[TERN_OP_READ_SCATTER] = { MESSAGE_READ, OPERATIONS_RELIABLE },
	[TERN_OP_MASKED_CMP_SWAP] = { MESSAGE_CMP_SWAP, OPERATIONS_MASKED,
				      .masked = true },
	[TERN_OP_MASKED_FETCH_ADD] = { MESSAGE_FETCH_ADD, OPERATIONS_MASKED,
				       .masked = true },
	[TERN_OP_BIND] = { MESSAGE_NONE, OPERATIONS_CONNECTED },
	[TERN_OP_FLUSH] = { MESSAGE_FLUSH, OPERATIONS_RELIABLE },
	[TERN_OP_ATOMIC_WRITE] = { MESSAGE_ATOMIC_WRITE, OPERATIONS_RELIABLE },
};

static bool has_opcode(const struct qp *qp, u8 opcode)
{
	return opcode < TERN_OP_COUNT && opcodes[opcode].group &&
	       (qp->wide || opcodes[opcode].min_slots);
}

bool request_read_sqe(struct qp *qp, u16 counter, struct request *request)
{
	struct address_space *space = qp->engine->space;
	u16 posted = qp->sq.pi - counter;
	u8 opcode, slots = 1;
	u64 header;

	request->opcode = TERN_OP_WRITE;
	request->slots = 1;
	request->message = (struct message){};
	if (!ring_read(space, &qp->sq.ring, counter, request->sqe.bytes))
		return false;
	header = le64toh(request->sqe.header);
	opcode = FIELD_GET(TERN_SQE_OPCODE, header);
	if (!qp->wide)
		slots += FIELD_GET(TERN_SQE_EXTRA_SLOTS, header);
	request->signalled = header & TERN_SQE_SIGNALLED;
	request->fenced = header & TERN_SQE_FENCE;
	request->slots = MIN(slots, posted);
	if (!has_opcode(qp, opcode))
		return false;
	request->opcode = opcode;
	if ((!qp->wide && slots < opcodes[opcode].min_slots) ||
	    slots > TERN_SQE_MAX_SLOTS || slots > posted ||
	    FIELD_GET(TERN_SQE_NEXT_PI, header) != (u16)(counter + slots))
		return false;

	for (size_t i = 1; i < slots; i++)
		if (!ring_read(space, &qp->sq.ring, counter + i,
			       request->sqe.bytes + i * TERN_SLOT_SIZE))
			return false;
	return opcodes[opcode].group & qp->traits->operations;
}

static bool decode_payload(const struct qp *qp, struct request *request,
			   size_t offset)
{
	u64 header = le64toh(request->sqe.header);
	size_t count = FIELD_GET(TERN_SQE_COUNT, header);
	size_t room = (size_t)request->slots * qp->sq.ring.entry_size - offset;
	const void *payload = request->sqe.bytes + offset;
	const struct tern_sge *sges = payload;

	if (!qp->wide)
		room = MIN(room, TERN_MAX_INLINE);
	if (header & TERN_SQE_INLINE) {
		/* The count has too few bits for a wide SQE. */
		if (qp->wide)
			count = request->message.length;
		if (count > room || request->message.kind == MESSAGE_READ)
			return false;
		buffer_wrap(&request->local, payload, count);
	} else {
		if (count > tern_sges_in(room))
			return false;
		for (size_t i = 0; i < count; i++)
			buffer_add_sge(&request->local, &sges[i]);
	}
	return request->local.length == request->message.length;
}

static void set_remote(struct message *message, const struct tern_sge *sge)
{
	message->addr = le64toh(sge->addr);
	message->key = le32toh(sge->key);
}

static bool decode_atomic(struct request *request)
{
	const union tern_sqe *sqe = &request->sqe;
	struct message *message = &request->message;

	set_remote(message, &sqe->atomic.remote);
	message->length = ATOMIC_SIZE;
	message->srqn = le32toh(sqe->atomic.srqn);
	message->swap_add = le64toh(sqe->atomic.swap_add);
	message->compare = le64toh(sqe->atomic.compare);
	if (message->masked) {
		message->swap_add_mask = le64toh(sqe->atomic.swap_add_mask);
		message->compare_mask = le64toh(sqe->atomic.compare_mask);
	}
	buffer_add_sge(&request->local, &sqe->atomic.local);
	return request->local.length >= ATOMIC_SIZE;
}

static bool decode_send(const struct qp *qp, struct request *request)
{
	/* A UD send has its Q_Key where others have their remote key. */
	if (qp->wide && request->message.key & CONTROLLED_QKEY)
		request->message.key = qp->qkey;
	return decode_payload(qp, request, qp->traits->send_payload);
}

static bool decode_body(const struct qp *qp, struct request *request)
{
	const union tern_sqe *sqe = &request->sqe;
	struct message *message = &request->message;

	message->addr =
		join_le32(sqe->data.rdma.addr_high, sqe->data.rdma.addr_low);
	message->key = le32toh(sqe->data.rdma.key);
	message->srqn = le32toh(sqe->data.srqn);
	switch (message->kind) {
	case MESSAGE_NONE:
		message->length = 0;
		return true;
	case MESSAGE_SEND:
		return decode_send(qp, request);
	case MESSAGE_WRITE:
	case MESSAGE_ATOMIC_WRITE:
		return decode_payload(qp, request, TERN_SQE_PAYLOAD);
	case MESSAGE_READ:
		if (request->opcode == TERN_OP_READ_SCATTER)
			return decode_payload(qp, request, TERN_SQE_PAYLOAD);
		buffer_add(&request->local, message->addr, message->length,
			   message->key);
		set_remote(message, &sqe->data.read_source);
		return true;
	case MESSAGE_FLUSH:
		message->flush = le32toh(sqe->data.flush);
		message->extent = message->length;
		message->length = 0;
		return true;
	default:
		return decode_atomic(request) && limits_of(qp->engine)->atomics;
	}
}

static struct error fetch_word(struct request *request)
{
	struct buffer target;
	enum violation violation;
	__be64 word = 0;

	if (request->message.length != sizeof(word))
		return error_of(REASON_SEND_LENGTH);
	buffer_wrap(&target, &word, sizeof(word));
	violation =
		buffer_copy(&target, 0, &request->local, 0, sizeof(word)).source;
	request->message.swap_add = be64toh(word);
	return local_access_error(violation);
}

struct error request_fetch(struct qp *qp, u16 counter, struct request *request)
{
	struct message *message = &request->message;
	const union tern_sqe *sqe = &request->sqe;
	const struct opcode_info *info;
	enum violation violation = VIOLATION_NONE;

	if (!request_read_sqe(qp, counter, request))
		return error_of(REASON_MALFORMED_SQE);
	info = &opcodes[request->opcode];
	message->kind = info->kind;
	message->solicited = le64toh(sqe->header) & TERN_SQE_SOLICITED;
	message->has_immediate = info->immediate;
	message->has_invalidate = info->invalidate;
	message->masked = info->masked;
	message->immediate = info->immediate ?
				     be32toh(sqe->data.immediate) :
				     le32toh(sqe->data.invalidate_key);
	message->length = le32toh(sqe->data.length);
	buffer_start(&request->local, qp, qp->pd,
		     message_returns_data(message) ? TERN_ACCESS_LOCAL_WRITE :
						     TERN_ACCESS_LOCAL_READ);
	if (!decode_body(qp, request))
		return error_of(REASON_MALFORMED_SQE);
	if (message->length > MESSAGE_MAX_LENGTH)
		return error_of(qp->wide ? REASON_SEND_LENGTH :
					   REASON_MALFORMED_SQE);
	if (message->kind == MESSAGE_ATOMIC_WRITE)
		return fetch_word(request);
	if (request->opcode == TERN_OP_READ_INV)
		violation = mr_check_invalidate(
			as_requester(qp), message->immediate, TERN_KEY_INDEX);
	return local_access_error(violation ?: buffer_check(&request->local));
}
