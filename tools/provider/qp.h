/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Queue pairs. */
#ifndef TERN_PROVIDER_QP_H
#define TERN_PROVIDER_QP_H

#include "buffer.h"
#include "methods.h"

struct tern_wr {
	u64 wr_id;
	u16 counter; /* of its first entry */
	u16 sequence; /* among requests */
	u8 opcode; /* enum ibv_wc_opcode, for sends */
};

struct tern_wq {
	struct tern_lock lock; /* guards all but the tail */
	struct tern_wq_shape shape;
	u8 *ring;
	__le64 *record, *doorbell;
	struct tern_wr *wrs; /* by the position of their first entry */
	u16 pi, head; /* entries and requests posted */
	u16 tail; /* requests retired, under the CQ's lock */
};

/* The requests that the adapter has not been told of. The SQ's lock is held. */
struct tern_batch {
	union tern_sqe *sqe; /* the last, while it is open */
	u64 header;
	u32 size; /* of what it holds */
	enum tern_opcode opcode;
	u16 pi, head; /* after those before it */
	int err;
};

struct tern_qp {
	struct verbs_qp verbs;
	struct tern_wq sq, rq;
	struct tern_batch batch;
	struct tern_buffer buffer;
	u32 opcodes; /* a bit for each enum tern_opcode that it can send */
	bool wide, roce, signal_all;
	atomic_bool stopped; /* as far as the provider has been told */
	atomic_bool leaving; /* it is being destroyed, so its flush is hidden */
	union tern_sqe
		*draft; /* for a base SQE, which may wrap around the ring */
};

static inline struct tern_qp *to_qp(struct ibv_qp *qp)
{
	return container_of(qp, struct tern_qp, verbs.qp);
}

static inline void *tern_entry(const struct tern_wq_shape *shape, u8 *ring,
			       u16 counter)
{
	return ring + (size_t)(counter & (shape->depth - 1)) * shape->stride;
}

static inline bool tern_wq_is_full(struct tern_wq *wq, u16 head)
{
	return (u16)(head - __atomic_load_n(&wq->tail, __ATOMIC_ACQUIRE)) >=
	       wq->shape.max_wr;
}

/* Only a RoCEv2 QP is sure to change its state through the library. */
static inline bool tern_qp_takes_work(const struct tern_qp *qp,
				      enum ibv_qp_state first)
{
	return qp->verbs.qp.state >= first || !qp->roce;
}

/* The base adapter is not known to flush a stopped QP on a doorbell. */
static inline void tern_flush_if_needed(struct tern_qp *qp)
{
	if (!qp->wide && (qp->stopped || qp->verbs.qp.state == IBV_QPS_ERR))
		tern_reflush(&qp->verbs.qp);
}

/* send.c */
u32 tern_send_opcodes(const struct tern_context *context,
		      enum ibv_qp_type type);
/* The IBV_QP_EX_WITH_* flags of those */
u64 tern_send_ops(u32 opcodes);
void tern_set_send_ops(struct ibv_qp_ex *qp);
int tern_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr,
		   struct ibv_send_wr **bad_wr);
int tern_post_bind(struct ibv_qp *qp, struct ibv_mw *mw, u32 key,
		   const struct ibv_mw_bind *bind);

/* receive.c */
int tern_write_rqe(const struct tern_wq_shape *shape, u8 *ring, u32 number,
		   u16 pi, const struct ibv_recv_wr *wr);
int tern_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr,
		   struct ibv_recv_wr **bad_wr);

#endif
