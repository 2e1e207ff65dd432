// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Posting to the send queue: ibv_post_send() and the ibv_wr_*() calls. */
#include "sqe.h"

#define SENDS (TERN_OP(SEND) | TERN_OP(SEND_IMM))
#define WRITES (TERN_OP(WRITE) | TERN_OP(WRITE_IMM))
#define READS (TERN_OP(READ) | TERN_OP(READ_SCATTER))
#define ATOMICS (TERN_OP(CMP_SWAP) | TERN_OP(FETCH_ADD))
#define WINDOWS (TERN_OP(BIND) | TERN_OP(LOCAL_INV))

/**
 * tern_send_opcodes() - Work out what a type of QP can send.
 * @caps: the context's capabilities
 * @type: any value that a program passes as the type
 *
 * Return: a bit for each enum tern_opcode, or 0 if there is no such send queue.
 */
u32 tern_send_opcodes(const struct tern_caps *caps, enum ibv_qp_type type)
{
	u32 opcodes = caps->qp_format.opcodes & ~(caps->atomics ? 0 : ATOMICS);

	if ((u32)type > IBV_QPT_XRC_SEND ||
	    !(caps->qp_format.types & BIT(type)))
		return 0;
	if (type == IBV_QPT_UD)
		return opcodes & SENDS;
	return type == IBV_QPT_UC ? opcodes & (SENDS | WRITES | WINDOWS) :
				    opcodes;
}

/**
 * tern_send_ops() - Translate opcodes for the extended way of posting.
 * @opcodes: from tern_send_opcodes()
 *
 * Return: their IBV_QP_EX_WITH_* flags.
 */
u64 tern_send_ops(u32 opcodes)
{
	static const u16 flags[TERN_OP_COUNT] = {
		[TERN_OP_SEND] = IBV_QP_EX_WITH_SEND,
		[TERN_OP_SEND_IMM] = IBV_QP_EX_WITH_SEND_WITH_IMM,
		[TERN_OP_SEND_INV] = IBV_QP_EX_WITH_SEND_WITH_INV,
		[TERN_OP_WRITE] = IBV_QP_EX_WITH_RDMA_WRITE,
		[TERN_OP_WRITE_IMM] = IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM,
		[TERN_OP_READ] = IBV_QP_EX_WITH_RDMA_READ,
		[TERN_OP_READ_SCATTER] = IBV_QP_EX_WITH_RDMA_READ,
		[TERN_OP_CMP_SWAP] = IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP,
		[TERN_OP_FETCH_ADD] = IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD,
		[TERN_OP_LOCAL_INV] = IBV_QP_EX_WITH_LOCAL_INV,
		[TERN_OP_BIND] = IBV_QP_EX_WITH_BIND_MW,
		[TERN_OP_FLUSH] = IBV_QP_EX_WITH_FLUSH,
		[TERN_OP_ATOMIC_WRITE] = IBV_QP_EX_WITH_ATOMIC_WRITE,
	};
	u64 ops = 0;

	for (int opcode = 0; opcode < TERN_OP_COUNT; opcode++)
		if (opcodes & BIT(opcode))
			ops |= flags[opcode];
	return ops;
}

/* TERN_OP_COUNT is an opcode that no QP has. */
static enum tern_opcode opcode_of(const struct tern_qp *qp,
				  enum ibv_wr_opcode opcode)
{
	switch (opcode) {
	case IBV_WR_SEND:
		return TERN_OP_SEND;
	case IBV_WR_SEND_WITH_IMM:
		return TERN_OP_SEND_IMM;
	case IBV_WR_SEND_WITH_INV:
		return TERN_OP_SEND_INV;
	case IBV_WR_RDMA_WRITE:
		return TERN_OP_WRITE;
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		return TERN_OP_WRITE_IMM;
	case IBV_WR_RDMA_READ:
		return tern_read_opcode(qp);
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		return TERN_OP_CMP_SWAP;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		return TERN_OP_FETCH_ADD;
	case IBV_WR_ATOMIC_WRITE:
		return TERN_OP_ATOMIC_WRITE;
	case IBV_WR_LOCAL_INV:
		return TERN_OP_LOCAL_INV;
	case IBV_WR_BIND_MW:
		return TERN_OP_BIND;
	default:
		return TERN_OP_COUNT;
	}
}

/* Returns whether the request has a payload. */
static bool add_operands(struct tern_qp *qp, enum tern_opcode opcode,
			 const struct ibv_send_wr *wr)
{
	if (opcode == TERN_OP_SEND_IMM || opcode == TERN_OP_WRITE_IMM)
		tern_sqe_operand(qp, wr->imm_data);
	else if (opcode == TERN_OP_SEND_INV)
		tern_sqe_operand(qp, htole32(wr->invalidate_rkey));

	switch (opcode) {
	case TERN_OP_LOCAL_INV:
		tern_sqe_invalidate(qp, wr->invalidate_rkey);
		return false;
	case TERN_OP_BIND:
		tern_sqe_bind(qp, wr->bind_mw.mw, IBV_MW_TYPE_2,
			      wr->bind_mw.rkey, &wr->bind_mw.bind_info);
		return false;
	case TERN_OP_CMP_SWAP:
		tern_sqe_remote(qp, wr->wr.atomic.rkey,
				wr->wr.atomic.remote_addr);
		tern_sqe_atomic(qp, wr->wr.atomic.swap,
				wr->wr.atomic.compare_add);
		return true;
	case TERN_OP_FETCH_ADD:
		tern_sqe_remote(qp, wr->wr.atomic.rkey,
				wr->wr.atomic.remote_addr);
		tern_sqe_atomic(qp, wr->wr.atomic.compare_add, 0);
		return true;
	case TERN_OP_SEND:
	case TERN_OP_SEND_IMM:
	case TERN_OP_SEND_INV:
		if (qp->verbs.qp.qp_type == IBV_QPT_UD)
			tern_sqe_datagram(qp, wr->wr.ud.ah,
					  wr->wr.ud.remote_qpn,
					  wr->wr.ud.remote_qkey);
		return true;
	default:
		tern_sqe_remote(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
		return true;
	}
}

static void add_request(struct tern_qp *qp, const struct ibv_send_wr *wr)
{
	const u32 fetches = ATOMICS | READS;
	enum tern_opcode opcode = opcode_of(qp, wr->opcode);

	tern_sqe_open(qp, opcode, wr->wr_id, wr->send_flags);
	if (!add_operands(qp, opcode, wr))
		return;
	if (qp->verbs.qp.qp_type == IBV_QPT_XRC_SEND)
		tern_sqe_srq(qp, wr->qp_type.xrc.remote_srqn);
	/* Programs leave the inline flag set for reads, where it means nothing. */
	if (!(wr->send_flags & IBV_SEND_INLINE) || fetches & BIT(opcode) ||
	    wr->num_sge < 0) {
		tern_sqe_sges(qp, wr->num_sge, wr->sg_list);
		return;
	}
	for (int i = 0; i < wr->num_sge; i++)
		tern_sqe_inline(qp, (void *)(uintptr_t)wr->sg_list[i].addr,
				wr->sg_list[i].length);
}

/**
 * tern_post_send() - Carry out ibv_post_send().
 * @ibqp: the QP
 * @wr: the list of requests
 * @bad_wr: receives the first request that was not posted, if there is one
 *
 * Return: 0, ENOMEM if the queue is full, or EINVAL. The requests before @bad_wr
 * are posted all the same.
 */
int tern_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
		   struct ibv_send_wr **bad_wr)
{
	struct tern_qp *qp = to_qp(ibqp);
	int err = 0;

	tern_batch_start(qp);
	for (; wr; wr = wr->next) {
		add_request(qp, wr);
		err = tern_batch_close(qp);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	tern_batch_commit(qp);
	return tern_result(err);
}

/* Post all of the batch, or none of it if it has an error. */
static int complete(struct tern_qp *qp)
{
	int err = tern_batch_close(qp);

	if (err)
		tern_batch_drop(qp);
	else
		tern_batch_commit(qp);
	return err;
}

/**
 * tern_post_bind() - Post the bind of a memory window of type 1.
 * @ibqp: the QP
 * @mw: the window
 * @key: its new key, of which only the key byte is used
 * @bind: the program's request
 *
 * Return: 0, ENOMEM if the queue is full, or EINVAL.
 */
int tern_post_bind(struct ibv_qp *ibqp, struct ibv_mw *mw, u32 key,
		   const struct ibv_mw_bind *bind)
{
	struct tern_qp *qp = to_qp(ibqp);

	tern_batch_start(qp);
	tern_sqe_open(qp, TERN_OP_BIND, bind->wr_id, bind->send_flags);
	tern_sqe_bind(qp, mw, IBV_MW_TYPE_1, key, &bind->bind_info);
	return complete(qp);
}

static struct tern_qp *from_ex(struct ibv_qp_ex *ex)
{
	return to_qp(&ex->qp_base);
}

static struct tern_qp *open_ex(struct ibv_qp_ex *ex, enum tern_opcode opcode)
{
	tern_sqe_open(from_ex(ex), opcode, ex->wr_id, ex->wr_flags);
	return from_ex(ex);
}

static struct tern_qp *open_remote(struct ibv_qp_ex *ex,
				   enum tern_opcode opcode, u32 key, u64 addr)
{
	tern_sqe_remote(open_ex(ex, opcode), key, addr);
	return from_ex(ex);
}

static void wr_start(struct ibv_qp_ex *ex)
{
	tern_batch_start(from_ex(ex));
}

static int wr_complete(struct ibv_qp_ex *ex)
{
	return tern_result(complete(from_ex(ex)));
}

static void wr_abort(struct ibv_qp_ex *ex)
{
	tern_batch_drop(from_ex(ex));
}

static void wr_send(struct ibv_qp_ex *ex)
{
	open_ex(ex, TERN_OP_SEND);
}

static void wr_send_imm(struct ibv_qp_ex *ex, __be32 immediate)
{
	tern_sqe_operand(open_ex(ex, TERN_OP_SEND_IMM), immediate);
}

static void wr_send_inv(struct ibv_qp_ex *ex, u32 key)
{
	tern_sqe_operand(open_ex(ex, TERN_OP_SEND_INV), htole32(key));
}

static void wr_write(struct ibv_qp_ex *ex, u32 key, uint64_t addr)
{
	open_remote(ex, TERN_OP_WRITE, key, addr);
}

static void wr_write_imm(struct ibv_qp_ex *ex, u32 key, uint64_t addr,
			 __be32 immediate)
{
	tern_sqe_operand(open_remote(ex, TERN_OP_WRITE_IMM, key, addr),
			 immediate);
}

static void wr_read(struct ibv_qp_ex *ex, u32 key, uint64_t addr)
{
	open_remote(ex, tern_read_opcode(from_ex(ex)), key, addr);
}

static void wr_cmp_swap(struct ibv_qp_ex *ex, u32 key, uint64_t addr,
			uint64_t compare, uint64_t swap)
{
	tern_sqe_atomic(open_remote(ex, TERN_OP_CMP_SWAP, key, addr), swap,
			compare);
}

static void wr_fetch_add(struct ibv_qp_ex *ex, u32 key, uint64_t addr,
			 uint64_t add)
{
	tern_sqe_atomic(open_remote(ex, TERN_OP_FETCH_ADD, key, addr), add, 0);
}

static void wr_atomic_write(struct ibv_qp_ex *ex, u32 key, uint64_t addr,
			    const void *word)
{
	tern_sqe_inline(open_remote(ex, TERN_OP_ATOMIC_WRITE, key, addr), word,
			sizeof(u64));
}

static void wr_flush(struct ibv_qp_ex *ex, u32 key, uint64_t addr,
		     size_t length, u8 type, u8 level)
{
	tern_sqe_flush(open_remote(ex, TERN_OP_FLUSH, key, addr), length, type,
		       level);
}

static void wr_bind(struct ibv_qp_ex *ex, struct ibv_mw *mw, u32 key,
		    const struct ibv_mw_bind_info *info)
{
	tern_sqe_bind(open_ex(ex, TERN_OP_BIND), mw, IBV_MW_TYPE_2, key, info);
}

static void wr_invalidate(struct ibv_qp_ex *ex, u32 key)
{
	tern_sqe_invalidate(open_ex(ex, TERN_OP_LOCAL_INV), key);
}

static void wr_set_datagram(struct ibv_qp_ex *ex, struct ibv_ah *ah, u32 qpn,
			    u32 qkey)
{
	tern_sqe_datagram(from_ex(ex), ah, qpn, qkey);
}

static void wr_set_srq(struct ibv_qp_ex *ex, u32 srqn)
{
	tern_sqe_srq(from_ex(ex), srqn);
}

static void wr_set_inline(struct ibv_qp_ex *ex, void *bytes, size_t length)
{
	tern_sqe_inline(from_ex(ex), bytes, length);
}

static void wr_set_inline_list(struct ibv_qp_ex *ex, size_t count,
			       const struct ibv_data_buf *pieces)
{
	for (size_t i = 0; i < count; i++)
		tern_sqe_inline(from_ex(ex), pieces[i].addr, pieces[i].length);
}

static void wr_set_sges(struct ibv_qp_ex *ex, size_t count,
			const struct ibv_sge *sges)
{
	struct tern_qp *qp = from_ex(ex);

	/* Programs add a buffer to requests that have their own operands. */
	if (qp->batch.opcode != TERN_OP_FLUSH &&
	    qp->batch.opcode != TERN_OP_ATOMIC_WRITE)
		tern_sqe_sges(qp, count, sges);
}

static void wr_set_sge(struct ibv_qp_ex *ex, u32 key, uint64_t addr, u32 length)
{
	wr_set_sges(ex, 1, &(struct ibv_sge){ addr, length, key });
}

/**
 * tern_set_send_ops() - Give a QP the operations of the extended way of posting.
 * @ex: the new QP
 */
void tern_set_send_ops(struct ibv_qp_ex *ex)
{
	ex->wr_start = wr_start;
	ex->wr_complete = wr_complete;
	ex->wr_abort = wr_abort;
	ex->wr_send = wr_send;
	ex->wr_send_imm = wr_send_imm;
	ex->wr_send_inv = wr_send_inv;
	ex->wr_rdma_write = wr_write;
	ex->wr_rdma_write_imm = wr_write_imm;
	ex->wr_rdma_read = wr_read;
	ex->wr_atomic_cmp_swp = wr_cmp_swap;
	ex->wr_atomic_fetch_add = wr_fetch_add;
	ex->wr_atomic_write = wr_atomic_write;
	ex->wr_flush = wr_flush;
	ex->wr_bind_mw = wr_bind;
	ex->wr_local_inv = wr_invalidate;
	ex->wr_set_ud_addr = wr_set_datagram;
	ex->wr_set_xrc_srqn = wr_set_srq;
	ex->wr_set_inline_data = wr_set_inline;
	ex->wr_set_inline_data_list = wr_set_inline_list;
	ex->wr_set_sge = wr_set_sge;
	ex->wr_set_sge_list = wr_set_sges;
}
