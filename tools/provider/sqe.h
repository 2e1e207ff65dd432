/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Building SQEs in steps, for both ways of posting. A batch holds the SQ's lock
 * from its start until it is committed or dropped. After an error the steps do
 * nothing, and the batch keeps the error.
 */
#ifndef TERN_PROVIDER_SQE_H
#define TERN_PROVIDER_SQE_H

#include "qp.h"

void tern_batch_start(struct tern_qp *qp);
int tern_batch_close(struct tern_qp *qp);
void tern_batch_commit(struct tern_qp *qp);
void tern_batch_drop(struct tern_qp *qp);

void tern_sqe_open(struct tern_qp *qp, enum tern_opcode opcode, u64 wr_id,
		   unsigned int flags);
void tern_sqe_operand(struct tern_qp *qp, u32 operand);
void tern_sqe_remote(struct tern_qp *qp, u32 key, u64 addr);
void tern_sqe_atomic(struct tern_qp *qp, u64 swap_add, u64 compare);
void tern_sqe_flush(struct tern_qp *qp, size_t length, u8 type, u8 level);
void tern_sqe_invalidate(struct tern_qp *qp, u32 key);
void tern_sqe_bind(struct tern_qp *qp, const struct ibv_mw *mw,
		   enum ibv_mw_type type, u32 key,
		   const struct ibv_mw_bind_info *info);
void tern_sqe_datagram(struct tern_qp *qp, struct ibv_ah *ah, u32 qpn,
		       u32 qkey);
void tern_sqe_srq(struct tern_qp *qp, u32 srqn);
void tern_sqe_sges(struct tern_qp *qp, size_t count,
		   const struct ibv_sge *sges);
void tern_sqe_inline(struct tern_qp *qp, const void *bytes, size_t length);

static inline enum tern_opcode tern_read_opcode(const struct tern_qp *qp)
{
	return qp->opcodes & TERN_OP(READ_SCATTER) ? TERN_OP_READ_SCATTER :
						     TERN_OP_READ;
}

#endif
