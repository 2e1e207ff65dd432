// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The provider's encoder of SQEs. It must agree with tests/vectors/. */
#include "datagram.h"
#include "sqe.h"

#define MAX_LENGTH BIT(31)

/**
 * struct layout - What an opcode implies.
 * @completion: the enum ibv_wc_opcode of its completion
 * @size: the size of its SQE before any payload
 * @payload: whether a list of SGEs follows
 * @inline_too: whether inline data can take the place of that list
 */
struct layout {
	u8 completion;
	u8 size;
	bool payload, inline_too;
};

static const struct layout layouts[TERN_OP_COUNT] = {
	[TERN_OP_SEND] = { IBV_WC_SEND, TERN_SQE_RC_SEND_PAYLOAD, true, true },
	[TERN_OP_SEND_IMM] = { IBV_WC_SEND, TERN_SQE_RC_SEND_PAYLOAD, true,
			       true },
	[TERN_OP_SEND_INV] = { IBV_WC_SEND, TERN_SQE_RC_SEND_PAYLOAD, true,
			       true },
	[TERN_OP_WRITE] = { IBV_WC_RDMA_WRITE, TERN_SQE_PAYLOAD, true, true },
	[TERN_OP_WRITE_IMM] = { IBV_WC_RDMA_WRITE, TERN_SQE_PAYLOAD, true,
				true },
	[TERN_OP_ATOMIC_WRITE] = { IBV_WC_ATOMIC_WRITE, TERN_SQE_PAYLOAD, true,
				   true },
	[TERN_OP_READ_SCATTER] = { IBV_WC_RDMA_READ, TERN_SQE_PAYLOAD, true },
	[TERN_OP_READ] = { IBV_WC_RDMA_READ, 2 * TERN_SLOT_SIZE },
	[TERN_OP_CMP_SWAP] = { IBV_WC_COMP_SWAP, 2 * TERN_SLOT_SIZE },
	[TERN_OP_FETCH_ADD] = { IBV_WC_FETCH_ADD, 2 * TERN_SLOT_SIZE },
	[TERN_OP_BIND] = { IBV_WC_BIND_MW, 2 * TERN_SLOT_SIZE },
	[TERN_OP_LOCAL_INV] = { IBV_WC_LOCAL_INV, TERN_SLOT_SIZE },
	[TERN_OP_FLUSH] = { IBV_WC_FLUSH, TERN_SLOT_SIZE },
};

static void fail(struct tern_batch *batch, int err)
{
	batch->err = batch->err ?: err;
	batch->sqe = NULL;
}

static bool is_atomic(const struct tern_batch *batch)
{
	return batch->opcode == TERN_OP_CMP_SWAP ||
	       batch->opcode == TERN_OP_FETCH_ADD;
}

/**
 * tern_batch_start() - Take the SQ's lock, and start an empty batch.
 * @qp: the QP
 */
void tern_batch_start(struct tern_qp *qp)
{
	tern_lock(&qp->sq.lock);
	qp->batch = (struct tern_batch){ .pi = qp->sq.pi, .head = qp->sq.head };
}

/**
 * tern_batch_close() - Finish the open request, if there is one.
 * @qp: the QP, whose batch has been started
 *
 * Return: the batch's first error, or 0.
 */
int tern_batch_close(struct tern_qp *qp)
{
	struct tern_batch *batch = &qp->batch;
	union tern_sqe *sqe = batch->sqe;
	u32 entries = 1;

	if (!sqe)
		return batch->err;
	if (!qp->format.strided)
		entries = tern_align(batch->size, TERN_SLOT_SIZE) /
			  TERN_SLOT_SIZE;
	sqe->header = htole64(batch->header |
			      FIELD_PREP(TERN_SQE_EXTRA_SLOTS, entries - 1) |
			      (u16)(batch->pi + entries));
	for (size_t i = 0; !qp->format.strided && i < entries; i++)
		memcpy(tern_entry(&qp->sq.shape, qp->sq.ring, batch->pi + i),
		       sqe->bytes + i * TERN_SLOT_SIZE, TERN_SLOT_SIZE);
	batch->pi += entries;
	batch->head++;
	batch->sqe = NULL;
	return 0;
}

/**
 * tern_batch_commit() - Post the finished requests, and release the SQ's lock.
 * @qp: the QP, whose batch has been started
 */
void tern_batch_commit(struct tern_qp *qp)
{
	struct tern_wq *sq = &qp->sq;

	if (sq->pi != qp->batch.pi) {
		sq->pi = qp->batch.pi;
		__atomic_store_n(&sq->head, qp->batch.head, __ATOMIC_RELAXED);
		tern_ring(sq->doorbell, sq->record,
			  FIELD_PREP(TERN_DB_QPN, qp->verbs.qp.qp_num) |
				  sq->pi);
		tern_flush_if_needed(qp);
	}
	tern_unlock(&sq->lock);
}

/**
 * tern_batch_drop() - Forget the whole batch, and release the SQ's lock.
 * @qp: the QP, whose batch has been started
 */
void tern_batch_drop(struct tern_qp *qp)
{
	tern_unlock(&qp->sq.lock);
}

/**
 * tern_sqe_open() - Finish the open request, and open another.
 * @qp: the QP, whose batch has been started
 * @opcode: the operation; one that the QP lacks is an error
 * @wr_id: the program's id for the request
 * @flags: its IBV_SEND_* flags
 */
void tern_sqe_open(struct tern_qp *qp, enum tern_opcode opcode, u64 wr_id,
		   unsigned int flags)
{
	enum ibv_qp_type type = qp->verbs.qp.qp_type;
	struct tern_batch *batch = &qp->batch;
	struct tern_wq *sq = &qp->sq;

	if (tern_batch_close(qp))
		return;
	if (!(qp->opcodes & BIT(opcode)) ||
	    !tern_qp_takes_work(qp, IBV_QPS_RTS))
		return fail(batch, EINVAL);
	if (tern_wq_is_full(sq, batch->head))
		return fail(batch, ENOMEM);

	sq->wrs[batch->pi & (sq->shape.depth - 1)] =
		(struct tern_wr){ wr_id, batch->pi, batch->head,
				  layouts[opcode].completion };
	batch->sqe = qp->staging ?: tern_entry(&sq->shape, sq->ring, batch->pi);
	memset(batch->sqe, 0, (size_t)2 * TERN_SLOT_SIZE);
	batch->opcode = opcode;
	batch->size = layouts[opcode].size;
	if (type != IBV_QPT_RC && type != IBV_QPT_UC &&
	    batch->size < TERN_SQE_PAYLOAD)
		batch->size = TERN_SQE_PAYLOAD;
	batch->header = FIELD_PREP(TERN_SQE_QPN, qp->verbs.qp.qp_num) |
			FIELD_PREP(TERN_SQE_OPCODE, opcode) |
			(flags & IBV_SEND_FENCE ? TERN_SQE_FENCE : 0) |
			(flags & IBV_SEND_SOLICITED ? TERN_SQE_SOLICITED : 0) |
			(flags & IBV_SEND_SIGNALED || qp->signal_all ?
				 TERN_SQE_SIGNALLED :
				 0);
}

/**
 * tern_sqe_operand() - Set the immediate, or the key that the peer invalidates.
 * @qp: the QP, whose batch has been started
 * @operand: the value, in the byte order of the SQE
 */
void tern_sqe_operand(struct tern_qp *qp, u32 operand)
{
	if (qp->batch.sqe)
		qp->batch.sqe->data.immediate = operand;
}

static void set_rdma(union tern_sqe *sqe, u32 key, u64 addr)
{
	sqe->data.rdma.key = htole32(key);
	sqe->data.rdma.addr_low = htole32(addr);
	sqe->data.rdma.addr_high = htole32(addr >> 32);
}

/**
 * tern_sqe_remote() - Set the remote buffer of a read, write, atomic or flush.
 * @qp: the QP, whose batch has been started
 * @key: the remote key
 * @addr: the remote address
 */
void tern_sqe_remote(struct tern_qp *qp, u32 key, u64 addr)
{
	union tern_sqe *sqe = qp->batch.sqe;

	if (!sqe)
		return;
	if (is_atomic(&qp->batch))
		sqe->atomic.remote = tern_sge(addr, sizeof(u64), key);
	else if (qp->batch.opcode == TERN_OP_READ)
		sqe->data.read_source = tern_sge(addr, 0, key);
	else
		set_rdma(sqe, key, addr);
}

/**
 * tern_sqe_atomic() - Set the operands of an atomic.
 * @qp: the QP, whose batch has been started
 * @swap_add: the value to swap in or to add
 * @compare: the value to compare with, or 0 for an addition
 */
void tern_sqe_atomic(struct tern_qp *qp, u64 swap_add, u64 compare)
{
	union tern_sqe *sqe = qp->batch.sqe;

	if (!sqe)
		return;
	sqe->atomic.swap_add = htole64(swap_add);
	sqe->atomic.compare = htole64(compare);
}

/**
 * tern_sqe_flush() - Set the operands of an RDMA flush.
 * @qp: the QP, whose batch has been started
 * @length: the length of the range
 * @type: the IBV_FLUSH_GLOBAL and IBV_FLUSH_PERSISTENT flags
 * @level: IBV_FLUSH_RANGE, or IBV_FLUSH_MR for the whole MR
 */
void tern_sqe_flush(struct tern_qp *qp, size_t length, u8 type, u8 level)
{
	union tern_sqe *sqe = qp->batch.sqe;
	bool whole = level == IBV_FLUSH_MR;

	if (!sqe)
		return;
	if (!type || type & ~(IBV_FLUSH_GLOBAL | IBV_FLUSH_PERSISTENT) ||
	    level > IBV_FLUSH_MR || (!whole && length > UINT32_MAX))
		return fail(&qp->batch, EINVAL);
	sqe->data.length = htole32(whole ? 0 : length);
	sqe->data.flush = htole32(
		(type & IBV_FLUSH_GLOBAL ? TERN_FLUSH_GLOBAL : 0) |
		(type & IBV_FLUSH_PERSISTENT ? TERN_FLUSH_PERSISTENT : 0) |
		(whole ? TERN_FLUSH_WHOLE_MR : 0));
}

/**
 * tern_sqe_invalidate() - Set the key of a local invalidation.
 * @qp: the QP, whose batch has been started
 * @key: the key
 */
void tern_sqe_invalidate(struct tern_qp *qp, u32 key)
{
	if (qp->batch.sqe)
		qp->batch.sqe->reg.key = htole32(key);
}

/**
 * tern_sqe_bind() - Set the operands of the bind of a memory window.
 * @qp: the QP, whose batch has been started
 * @mw: the window
 * @type: the type of window that this way of binding is for
 * @key: the new key, of which only the key byte is used
 * @info: the range and the rights
 */
void tern_sqe_bind(struct tern_qp *qp, const struct ibv_mw *mw,
		   enum ibv_mw_type type, u32 key,
		   const struct ibv_mw_bind_info *info)
{
	unsigned int access = info->mw_access_flags;
	union tern_sqe *sqe = qp->batch.sqe;

	if (!sqe)
		return;
	if (mw->type != type || (info->length && !info->mr))
		return fail(&qp->batch, EINVAL);
	sqe->bind.start = htole64(info->addr);
	sqe->bind.length = htole64(info->length);
	sqe->bind.key =
		htole32((mw->rkey & TERN_KEY_INDEX) | (key & TERN_KEY_BYTE));
	sqe->bind.mr_key = htole32(info->mr ? info->mr->lkey : 0);
	sqe->bind.flags = htole32(
		(type == IBV_MW_TYPE_2 ? TERN_BIND_TYPE_2 : 0) |
		(access & IBV_ACCESS_ZERO_BASED ? TERN_BIND_ZERO_BASED : 0) |
		(access & IBV_ACCESS_REMOTE_READ ? TERN_ACCESS_REMOTE_READ :
						   0) |
		(access & IBV_ACCESS_REMOTE_WRITE ? TERN_ACCESS_REMOTE_WRITE :
						    0) |
		(access & IBV_ACCESS_REMOTE_ATOMIC ? TERN_ACCESS_ATOMIC : 0));
}

/**
 * tern_sqe_datagram() - Set the destination of a UD send.
 * @qp: the QP, whose batch has been started
 * @ah: the address handle
 * @qpn: the remote QP
 * @qkey: that QP's Q_Key
 */
void tern_sqe_datagram(struct tern_qp *qp, struct ibv_ah *ah, u32 qpn, u32 qkey)
{
	union tern_sqe *sqe = qp->batch.sqe;

	if (!sqe)
		return;
	if (!ah || qp->verbs.qp.qp_type != IBV_QPT_UD)
		return fail(&qp->batch, EINVAL);
	sqe->data.ud.qkey = htole32(qkey);
	sqe->data.ud.qpn = htole32(qpn);
	sqe->data.ud.ah = htole32(to_ah(ah)->number);
}

/**
 * tern_sqe_srq() - Set the remote SRQ of an XRC request.
 * @qp: the QP, whose batch has been started
 * @srqn: its number
 */
void tern_sqe_srq(struct tern_qp *qp, u32 srqn)
{
	union tern_sqe *sqe = qp->batch.sqe;

	if (!sqe || qp->batch.opcode == TERN_OP_BIND ||
	    qp->batch.opcode == TERN_OP_LOCAL_INV)
		return;
	if (qp->verbs.qp.qp_type != IBV_QPT_XRC_SEND)
		return fail(&qp->batch, EINVAL);
	if (is_atomic(&qp->batch))
		sqe->atomic.srqn = htole32(srqn);
	else
		sqe->data.srqn = htole32(srqn);
}

/* Atomics and base reads have a place for exactly one buffer. */
static void set_single_sge(struct tern_batch *batch, size_t count,
			   const struct ibv_sge *sges)
{
	struct ibv_sge sge = count ? sges[0] : (struct ibv_sge){};
	union tern_sqe *sqe = batch->sqe;

	if (count == 1 && is_atomic(batch) && sge.length >= sizeof(u64)) {
		sqe->atomic.local = tern_sge(sge.addr, sizeof(u64), sge.lkey);
	} else if (count <= 1 && batch->opcode == TERN_OP_READ &&
		   sge.length <= MAX_LENGTH) {
		set_rdma(sqe, sge.lkey, sge.addr);
		sqe->data.length = htole32(sge.length);
		sqe->data.read_source.length = sqe->data.length;
	} else {
		fail(batch, EINVAL);
	}
}

static bool has_payload(const struct tern_batch *batch)
{
	return batch->header & (TERN_SQE_COUNT | TERN_SQE_INLINE);
}

/**
 * tern_sqe_sges() - Set the request's local buffers, which can be done only once.
 * @qp: the QP, whose batch has been started
 * @count: their number
 * @sges: the buffers
 */
void tern_sqe_sges(struct tern_qp *qp, size_t count, const struct ibv_sge *sges)
{
	struct tern_batch *batch = &qp->batch;
	struct tern_sge *list;
	u64 length = 0;

	if (!batch->sqe)
		return;
	if (!layouts[batch->opcode].payload)
		return set_single_sge(batch, count, sges);
	if (count > qp->sq.shape.max_sge || has_payload(batch))
		return fail(batch, EINVAL);
	list = (struct tern_sge *)(batch->sqe->bytes + batch->size);
	for (size_t i = 0; i < count; i++) {
		list[i] = tern_sge(sges[i].addr, sges[i].length, sges[i].lkey);
		length += sges[i].length;
	}
	if (length > MAX_LENGTH)
		return fail(batch, EINVAL);
	batch->sqe->data.length = htole32(length);
	batch->header |= FIELD_PREP(TERN_SQE_COUNT, count);
	batch->size += count * sizeof(*list);
}

/**
 * tern_sqe_inline() - Append to the request's inline data.
 * @qp: the QP, whose batch has been started
 * @bytes: the data, which is copied at once
 * @length: its length
 */
void tern_sqe_inline(struct tern_qp *qp, const void *bytes, size_t length)
{
	struct tern_batch *batch = &qp->batch;
	union tern_sqe *sqe = batch->sqe;
	u32 total;

	if (!sqe || !length)
		return;
	total = le32toh(sqe->data.length);
	if (!layouts[batch->opcode].inline_too ||
	    (has_payload(batch) && !(batch->header & TERN_SQE_INLINE)) ||
	    length > qp->sq.shape.max_inline - total)
		return fail(batch, EINVAL);
	memcpy(sqe->bytes + batch->size, bytes, length);
	batch->size += length;
	total += length;
	sqe->data.length = htole32(total);
	batch->header = (batch->header & ~TERN_SQE_COUNT) | TERN_SQE_INLINE |
			FIELD_PREP(TERN_SQE_COUNT, total);
}
