// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Posting receives. */
#include "qp.h"

/**
 * tern_write_rqe() - Write a receive request into the ring of an RQ or SRQ.
 * @shape: the queue's shape
 * @ring: its entries
 * @number: the number of the QP or SRQ
 * @pi: the producer index of the entry
 * @wr: the request
 *
 * The caller fills in the tag and the count, if its queue has them.
 *
 * Return: 0, or EINVAL if the request has too many SGEs.
 */
int tern_write_rqe(const struct tern_wq_shape *shape, u8 *ring, u32 number,
		   u16 pi, const struct ibv_recv_wr *wr)
{
	struct tern_rqe *rqe = tern_entry(shape, ring, pi);

	if ((u32)wr->num_sge > shape->max_sge)
		return EINVAL;
	rqe->header = htole64(FIELD_PREP(TERN_DB_QPN, number) | (u16)(pi + 1));
	rqe->sges[0].length = 0;
	for (int i = 0; i < wr->num_sge; i++)
		rqe->sges[i] = tern_sge(wr->sg_list[i].addr,
					wr->sg_list[i].length,
					wr->sg_list[i].lkey);
	return 0;
}

static void ring_rq(struct tern_qp *qp)
{
	tern_ring(qp->rq.doorbell, qp->rq.record,
		  FIELD_PREP(TERN_DB_QPN, qp->verbs.qp.qp_num) | qp->rq.pi);
}

static int post_one(struct tern_qp *qp, const struct ibv_recv_wr *wr)
{
	struct tern_wq *rq = &qp->rq;
	struct tern_rqe *rqe;
	int err;

	if (!rq->shape.stride || !tern_qp_takes_work(qp, IBV_QPS_INIT))
		return EINVAL;
	if (tern_wq_is_full(rq, rq->pi))
		return ENOMEM;
	err = tern_write_rqe(&rq->shape, rq->ring, qp->verbs.qp.qp_num, rq->pi,
			     wr);
	if (err)
		return err;
	rqe = tern_entry(&rq->shape, rq->ring, rq->pi);
	if (qp->format.strided)
		rqe->count = htole32(wr->num_sge);
	rq->wrs[rq->pi & (rq->shape.depth - 1)] =
		(struct tern_wr){ wr->wr_id, rq->pi, rq->pi };
	__atomic_store_n(&rq->head, ++rq->pi, __ATOMIC_RELAXED);
	/* The base adapter is known to work only with a doorbell for each receive. */
	if (!qp->format.batches_receives)
		ring_rq(qp);
	return 0;
}

/**
 * tern_post_recv() - Carry out ibv_post_recv().
 * @ibqp: the QP
 * @wr: the list of requests
 * @bad_wr: receives the first request that was not posted, if there is one
 *
 * Return: 0, ENOMEM if the queue is full, or EINVAL. The requests before @bad_wr
 * are posted all the same.
 */
int tern_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
		   struct ibv_recv_wr **bad_wr)
{
	struct tern_qp *qp = to_qp(ibqp);
	const struct ibv_recv_wr *first = wr;
	int err = 0;

	tern_lock(&qp->rq.lock);
	while (wr) {
		/* Once posted, a request may complete and be freed at once. */
		struct ibv_recv_wr *next = wr->next;

		err = post_one(qp, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
		wr = next;
	}
	if (wr != first) {
		if (qp->format.batches_receives)
			ring_rq(qp);
		tern_flush_if_needed(qp);
	}
	tern_unlock(&qp->rq.lock);
	return tern_result(err);
}
