/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Queue pairs. */
#ifndef TERN_PROVIDER_QP_H
#define TERN_PROVIDER_QP_H

#include "buffer.h"
#include "methods.h"

/**
 * struct tern_wr - What the provider remembers of a posted request.
 * @wr_id: the program's id for it
 * @counter: the producer index of its first entry
 * @sequence: how many requests were posted before it
 * @opcode: for a send, the enum ibv_wc_opcode of its completion
 */
struct tern_wr {
	u64 wr_id;
	u16 counter;
	u16 sequence;
	u8 opcode;
};

/**
 * struct tern_wq - A send queue or a receive queue.
 * @lock: guards all members but @tail
 * @shape: the size of the ring and of its requests
 * @ring: the entries
 * @record: the doorbell record
 * @doorbell: the doorbell
 * @wrs: the requests, by the position of their first entry
 * @pi: the producer index, which counts the entries that were posted
 * @head: counts the requests that were posted
 * @tail: counts the requests that were retired; guarded by the CQ's lock
 */
struct tern_wq {
	struct tern_lock lock;
	struct tern_wq_shape shape;
	u8 *ring;
	__le64 *record, *doorbell;
	struct tern_wr *wrs;
	u16 pi, head;
	u16 tail;
};

/**
 * struct tern_batch - The send requests that the adapter has not been told of.
 * @sqe: the SQE that is being built, or NULL if none is open
 * @header: the header of that SQE so far
 * @size: how many bytes that SQE holds so far
 * @opcode: the opcode of that SQE
 * @pi: what the SQ's @pi will be after the finished requests
 * @head: what the SQ's @head will be after them
 * @err: the first error, or 0
 */
struct tern_batch {
	union tern_sqe *sqe;
	u64 header;
	u32 size;
	enum tern_opcode opcode;
	u16 pi, head;
	int err;
};

/**
 * struct tern_qp - A queue pair.
 * @verbs: libibverbs' part
 * @sq: the send queue
 * @rq: the receive queue, whose shape is all 0 if the QP has none
 * @batch: the current post; guarded by the SQ's lock
 * @buffer: the memory of both queues; a receiving XRC QP has none
 * @opcodes: a bit for each enum tern_opcode that the QP can send
 * @format: a copy of the context's, which saves each post a load
 * @roce: whether the protocol is RoCEv2
 * @signal_all: whether every send is signalled
 * @stopped: the provider has learnt that the QP is in error or disconnected
 * @destroying: the QP is being destroyed, so its flushes are hidden
 * @staging: where an SQE is built if it may wrap around the ring; otherwise NULL
 */
struct tern_qp {
	struct verbs_qp verbs;
	struct tern_wq sq, rq;
	struct tern_batch batch;
	struct tern_buffer buffer;
	u32 opcodes;
	struct tern_qp_format format;
	bool roce, signal_all;
	atomic_bool stopped;
	atomic_bool destroying;
	union tern_sqe *staging;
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
	if (!qp->format.flushes_itself &&
	    (qp->stopped || qp->verbs.qp.state == IBV_QPS_ERR))
		tern_reflush(&qp->verbs.qp);
}

/* send.c */
u32 tern_send_opcodes(const struct tern_caps *caps, enum ibv_qp_type type);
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
