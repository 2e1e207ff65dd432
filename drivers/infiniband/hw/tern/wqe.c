// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Encoding work requests as SQEs and RQEs. */
#include "ah.h"
#include "mr.h"
#include "wqe.h"

#define TERN_CONTROLLED_QKEY BIT(31)
#define TERN_MAX_LENGTH BIT(31)

/* An encoder returns the SQE's size in bytes, and may add to its header. */
typedef int tern_encoder(const struct tern_sqe_context *context,
			 const struct ib_send_wr *wr, union tern_sqe *sqe);

static struct tern_sge tern_sge(u64 addr, u32 length, u32 key)
{
	return (struct tern_sge){ cpu_to_le64(addr), cpu_to_le32(length),
				  cpu_to_le32(key) };
}

static void tern_set_rdma(union tern_sqe *sqe, u64 addr, u32 key)
{
	sqe->data.rdma.key = cpu_to_le32(key);
	sqe->data.rdma.addr_low = cpu_to_le32(lower_32_bits(addr));
	sqe->data.rdma.addr_high = cpu_to_le32(upper_32_bits(addr));
}

/* The SGEs of an inline request have kernel addresses. */
static int tern_encode_payload(const struct tern_sqe_context *context,
			       const struct ib_send_wr *wr, union tern_sqe *sqe,
			       unsigned int offset)
{
	bool is_inline = wr->send_flags & IB_SEND_INLINE &&
			 wr->opcode != IB_WR_RDMA_READ;
	u64 length = 0;
	u8 count;

	if (wr->num_sge < 0 || wr->num_sge > context->max_sge)
		return -EINVAL;
	for (int i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *from = &wr->sg_list[i];
		struct tern_sge sge =
			tern_sge(from->addr, from->length, from->lkey);
		size_t size = is_inline ? from->length : sizeof(sge);

		length += from->length;
		if (length >
		    (is_inline ? context->max_inline : TERN_MAX_LENGTH))
			return -EINVAL;
		memcpy(sqe->bytes + offset,
		       is_inline ? (void *)(uintptr_t)from->addr : &sge, size);
		offset += size;
	}
	sqe->data.length = cpu_to_le32(length);
	count = is_inline ? length : wr->num_sge;
	sqe->header = cpu_to_le64(FIELD_PREP(TERN_SQE_COUNT, count) |
				  (is_inline ? TERN_SQE_INLINE : 0));
	return offset;
}

static int tern_encode_send(const struct tern_sqe_context *context,
			    const struct ib_send_wr *wr, union tern_sqe *sqe)
{
	const struct ib_ud_wr *ud;

	if (wr->opcode == IB_WR_SEND_WITH_IMM)
		sqe->data.immediate = wr->ex.imm_data;
	else if (wr->opcode == IB_WR_SEND_WITH_INV)
		sqe->data.invalidate_key = cpu_to_le32(wr->ex.invalidate_rkey);
	if (context->type != TERN_QP_UD)
		return tern_encode_payload(context, wr, sqe,
					   TERN_SQE_RC_SEND_PAYLOAD);

	ud = ud_wr(wr);
	sqe->data.ud.qkey = cpu_to_le32(ud->remote_qkey & TERN_CONTROLLED_QKEY ?
						context->qkey :
						ud->remote_qkey);
	sqe->data.ud.qpn = cpu_to_le32(ud->remote_qpn);
	sqe->data.ud.ah = cpu_to_le32(to_tern_ah(ud->ah)->number);
	return tern_encode_payload(context, wr, sqe, TERN_SQE_PAYLOAD);
}

static int tern_encode_write(const struct tern_sqe_context *context,
			     const struct ib_send_wr *wr, union tern_sqe *sqe)
{
	if (wr->opcode == IB_WR_RDMA_WRITE_WITH_IMM)
		sqe->data.immediate = wr->ex.imm_data;
	tern_set_rdma(sqe, rdma_wr(wr)->remote_addr, rdma_wr(wr)->rkey);
	return tern_encode_payload(context, wr, sqe, TERN_SQE_PAYLOAD);
}

static int tern_encode_read(const struct tern_sqe_context *context,
			    const struct ib_send_wr *wr, union tern_sqe *sqe)
{
	struct ib_sge local = {};

	if (wr->num_sge < 0 || wr->num_sge > TERN_MAX_READ_SGE)
		return -EINVAL;
	if (wr->num_sge)
		local = wr->sg_list[0];
	if (local.length > TERN_MAX_LENGTH)
		return -EINVAL;
	/* The key to invalidate is that of the buffer, whatever wr->ex says. */
	if (wr->opcode == IB_WR_RDMA_READ_WITH_INV)
		sqe->data.invalidate_key = cpu_to_le32(local.lkey);
	sqe->data.length = cpu_to_le32(local.length);
	tern_set_rdma(sqe, local.addr, local.lkey);
	sqe->data.read_source = tern_sge(rdma_wr(wr)->remote_addr, local.length,
					 rdma_wr(wr)->rkey);
	return sizeof(sqe->data);
}

static int tern_encode_atomic(const struct tern_sqe_context *context,
			      const struct ib_send_wr *wr, union tern_sqe *sqe)
{
	const struct ib_atomic_wr *atomic = atomic_wr(wr);
	const struct ib_sge *local = wr->sg_list;

	if (!context->atomics)
		return -EOPNOTSUPP;
	if (wr->num_sge != 1 || local->length != sizeof(u64))
		return -EINVAL;
	if (wr->opcode == IB_WR_ATOMIC_CMP_AND_SWP ||
	    wr->opcode == IB_WR_MASKED_ATOMIC_CMP_AND_SWP) {
		sqe->atomic.swap_add = cpu_to_le64(atomic->swap);
		sqe->atomic.compare = cpu_to_le64(atomic->compare_add);
	} else {
		sqe->atomic.swap_add = cpu_to_le64(atomic->compare_add);
	}
	sqe->atomic.remote =
		tern_sge(atomic->remote_addr, sizeof(u64), atomic->rkey);
	sqe->atomic.local = tern_sge(local->addr, local->length, local->lkey);
	return offsetofend(union tern_sqe, atomic.local);
}

static int tern_encode_masked(const struct tern_sqe_context *context,
			      const struct ib_send_wr *wr, union tern_sqe *sqe)
{
	const struct ib_atomic_wr *atomic = atomic_wr(wr);
	int size = tern_encode_atomic(context, wr, sqe);

	if (!TERN_MASKED_ATOMICS)
		return -EOPNOTSUPP;
	if (wr->opcode == IB_WR_MASKED_ATOMIC_CMP_AND_SWP) {
		sqe->atomic.swap_add_mask = cpu_to_le64(atomic->swap_mask);
		sqe->atomic.compare_mask =
			cpu_to_le64(atomic->compare_add_mask);
	} else {
		sqe->atomic.swap_add_mask =
			cpu_to_le64(atomic->compare_add_mask);
	}
	return size < 0 ? size : sizeof(sqe->atomic);
}

static int tern_encode_reg(const struct tern_sqe_context *context,
			   const struct ib_send_wr *wr, union tern_sqe *sqe)
{
	const struct ib_reg_wr *reg = reg_wr(wr);
	const struct tern_mr *mr = to_tern_mr(reg->mr);
	u32 flags = FIELD_PREP(TERN_FAST_REG_PAGES, mr->mapped_pages) |
		    tern_access_bits(reg->access);
	size_t list_size = mr->mapped_pages * sizeof(__le64);

	if (mr->type != TERN_MR_FAST ||
	    FIELD_GET(TERN_KEY_INDEX, reg->key) != mr->index)
		return -EINVAL;
	/*
	 * RDS uses atomics on memory that it registers for reads and writes
	 * alone. An atomic can do nothing that those two cannot.
	 */
	if (context->format->implied_atomics &&
	    flags & TERN_ACCESS_REMOTE_READ && flags & TERN_ACCESS_REMOTE_WRITE)
		flags |= TERN_ACCESS_ATOMIC;
	if (context->sinks_need_remote_write)
		flags = tern_sink_rights(flags);
	if (mr->mapped_shift != mr->mtt.page_shift) {
		flags |= TERN_FAST_REG_HAS_PAGE_SHIFT;
		sqe->reg.page_shift = cpu_to_le32(mr->mapped_shift);
	}
	if (list_size > sizeof(sqe->reg.pages)) {
		flags |= TERN_FAST_REG_IN_TABLE;
		list_size = 0;
	}
	memcpy(sqe->reg.pages, mr->mtt.tables[0].entries, list_size);
	sqe->reg.start = cpu_to_le64(mr->ibmr.iova);
	sqe->reg.length = cpu_to_le32(mr->ibmr.length);
	sqe->reg.key = cpu_to_le32(reg->key);
	sqe->reg.flags = cpu_to_le32(flags);
	return offsetof(union tern_sqe, reg.pages) + list_size;
}

static int tern_encode_invalidate(const struct tern_sqe_context *context,
				  const struct ib_send_wr *wr,
				  union tern_sqe *sqe)
{
	sqe->reg.key = cpu_to_le32(wr->ex.invalidate_rkey);
	return TERN_SLOT_SIZE;
}

#define TERN_RC BIT(TERN_QP_RC)
#define TERN_CONNECTED (TERN_RC | BIT(TERN_QP_UC))
#define TERN_ANY (TERN_CONNECTED | BIT(TERN_QP_UD))

/**
 * struct tern_operation - How one opcode of the verbs is posted.
 * @encode: writes the SQE's body
 * @opcode: the adapter's opcode
 * @completion: the opcode of its completion
 * @qp_types: a bit for each enum tern_qp_type that has it
 */
struct tern_operation {
	tern_encoder *encode;
	enum tern_opcode opcode;
	enum ib_wc_opcode completion;
	u8 qp_types;
};

static const struct tern_operation tern_operations[] = {
	[IB_WR_SEND] = { tern_encode_send, TERN_OP_SEND, IB_WC_SEND, TERN_ANY },
	[IB_WR_SEND_WITH_IMM] = { tern_encode_send, TERN_OP_SEND_IMM,
				  IB_WC_SEND, TERN_ANY },
	[IB_WR_SEND_WITH_INV] = { tern_encode_send, TERN_OP_SEND_INV,
				  IB_WC_SEND, TERN_RC },
	[IB_WR_RDMA_WRITE] = { tern_encode_write, TERN_OP_WRITE,
			       IB_WC_RDMA_WRITE, TERN_CONNECTED },
	[IB_WR_RDMA_WRITE_WITH_IMM] = { tern_encode_write, TERN_OP_WRITE_IMM,
					IB_WC_RDMA_WRITE, TERN_CONNECTED },
	[IB_WR_RDMA_READ] = { tern_encode_read, TERN_OP_READ, IB_WC_RDMA_READ,
			      TERN_RC },
	[IB_WR_RDMA_READ_WITH_INV] = { tern_encode_read, TERN_OP_READ_INV,
				       IB_WC_RDMA_READ, TERN_RC },
	[IB_WR_ATOMIC_CMP_AND_SWP] = { tern_encode_atomic, TERN_OP_CMP_SWAP,
				       IB_WC_COMP_SWAP, TERN_RC },
	[IB_WR_ATOMIC_FETCH_AND_ADD] = { tern_encode_atomic, TERN_OP_FETCH_ADD,
					 IB_WC_FETCH_ADD, TERN_RC },
	[IB_WR_MASKED_ATOMIC_CMP_AND_SWP] = { tern_encode_masked,
					      TERN_OP_MASKED_CMP_SWAP,
					      IB_WC_MASKED_COMP_SWAP, TERN_RC },
	[IB_WR_MASKED_ATOMIC_FETCH_AND_ADD] = { tern_encode_masked,
						TERN_OP_MASKED_FETCH_ADD,
						IB_WC_MASKED_FETCH_ADD,
						TERN_RC },
	[IB_WR_ATOMIC_WRITE] = { tern_encode_write, TERN_OP_ATOMIC_WRITE,
				 IB_WC_ATOMIC_WRITE, TERN_RC },
	[IB_WR_LOCAL_INV] = { tern_encode_invalidate, TERN_OP_LOCAL_INV,
			      IB_WC_LOCAL_INV, TERN_CONNECTED },
	[IB_WR_REG_MR] = { tern_encode_reg, TERN_OP_FAST_REG, IB_WC_REG_MR,
			   TERN_CONNECTED },
};

/* A wide QP's read has the layout of a write. */
static const struct tern_operation tern_scattered_read = {
	tern_encode_write, TERN_OP_READ_SCATTER, IB_WC_RDMA_READ, TERN_RC
};

static u32 tern_sqe_length(const struct tern_operation *operation,
			   const union tern_sqe *sqe)
{
	if (operation->encode == tern_encode_atomic ||
	    operation->encode == tern_encode_masked)
		return sizeof(u64);
	return operation->encode == tern_encode_reg ?
		       0 :
		       le32_to_cpu(sqe->data.length);
}

/**
 * tern_encode_sqe() - Turn a work request into an SQE.
 * @context: the QP, and the position that the SQE will have
 * @wr: the request
 * @sqe: receives the entry
 * @summary: receives its size and the opcode of its completion
 *
 * Return: 0, -EOPNOTSUPP if the adapter lacks the operation, or -EINVAL.
 */
int tern_encode_sqe(const struct tern_sqe_context *context,
		    const struct ib_send_wr *wr, union tern_sqe *sqe,
		    struct tern_sqe_summary *summary)
{
	const struct tern_operation *operation;
	u32 opcodes = context->format->opcodes;
	unsigned int flags = wr->send_flags;
	u64 header;
	int size;

	if (wr->opcode >= ARRAY_SIZE(tern_operations) ||
	    !tern_operations[wr->opcode].encode)
		return -EOPNOTSUPP;
	operation = &tern_operations[wr->opcode];
	if (wr->opcode == IB_WR_RDMA_READ &&
	    opcodes & BIT(TERN_OP_READ_SCATTER))
		operation = &tern_scattered_read;
	if (!(opcodes & BIT(operation->opcode)))
		return -EOPNOTSUPP;
	if (!(operation->qp_types & BIT(context->type)))
		return -EINVAL;
	memset(sqe, 0, TERN_SQE_PAYLOAD + context->max_inline);
	size = operation->encode(context, wr, sqe);
	if (size < 0)
		return size;

	if (context->signal_all)
		flags |= IB_SEND_SIGNALED;
	summary->slots = DIV_ROUND_UP(size, TERN_SLOT_SIZE);
	summary->entries = context->format->strided ? 1 : summary->slots;
	summary->signalled = flags & IB_SEND_SIGNALED;
	summary->length = tern_sqe_length(operation, sqe);
	summary->completion = operation->completion;
	header = FIELD_PREP(TERN_SQE_EXTRA_SLOTS, summary->entries - 1) |
		 FIELD_PREP(TERN_SQE_QPN, context->qpn) |
		 FIELD_PREP(TERN_SQE_OPCODE, operation->opcode) |
		 (flags & IB_SEND_FENCE ? TERN_SQE_FENCE : 0) |
		 (flags & IB_SEND_SOLICITED ? TERN_SQE_SOLICITED : 0) |
		 (flags & IB_SEND_SIGNALED ? TERN_SQE_SIGNALLED : 0) |
		 (u16)(context->pi + summary->entries);
	sqe->header |= cpu_to_le64(header);
	return 0;
}

/**
 * tern_encode_rqe() - Turn a receive request into an RQE, without a tag.
 * @counted: whether the RQE says how many SGEs it has
 * @qpn: the number of the QP or SRQ
 * @pi: the counter that the RQE will have
 * @max_sge: the most SGEs that the queue takes
 * @wr: the request
 * @rqe: receives the entry
 * @length: receives the length of its buffers
 *
 * Return: how many slots it fills, or -EINVAL.
 */
int tern_encode_rqe(bool counted, u32 qpn, u16 pi, u32 max_sge,
		    const struct ib_recv_wr *wr, struct tern_rqe *rqe,
		    u32 *length)
{
	u64 total = 0;
	int slots;

	if (wr->num_sge < 0 || wr->num_sge > max_sge)
		return -EINVAL;
	slots = DIV_ROUND_UP(offsetof(struct tern_rqe, sges) +
				     wr->num_sge * sizeof(struct tern_sge),
			     TERN_SLOT_SIZE);
	memset(rqe, 0, slots * TERN_SLOT_SIZE);
	rqe->header = cpu_to_le64(FIELD_PREP(TERN_DB_QPN, qpn) | (u16)(pi + 1));
	if (counted)
		rqe->count = cpu_to_le32(wr->num_sge);
	for (int i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *sge = &wr->sg_list[i];

		rqe->sges[i] = tern_sge(sge->addr, sge->length, sge->lkey);
		total += sge->length;
	}
	*length = min_t(u64, total, U32_MAX);
	return slots;
}
