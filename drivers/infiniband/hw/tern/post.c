// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Posting to the queues of kernel QPs. */
#include "cq.h"
#include "qp.h"
#include "trace.h"
#include "wqe.h"

/* Each request has room for the largest SQE, so counting requests is enough. */
static bool tern_wq_is_full(const struct tern_wq *wq)
{
	/* Pairs with tern_wq_retire(): a retired entry is no longer read. */
	return (u16)(wq->head - smp_load_acquire(&wq->tail)) >=
	       wq->shape.max_wr;
}

/* An iWARP peer's first message can be polled before the QP has entered RTS. */
static bool tern_qp_takes_sends(const struct tern_qp *qp)
{
	return READ_ONCE(qp->state) >= IB_QPS_RTS ||
	       READ_ONCE(qp->handed_over) || READ_ONCE(qp->stopped);
}

static bool tern_qp_takes_receives(const struct tern_qp *qp)
{
	return READ_ONCE(qp->state) != IB_QPS_RESET ||
	       qp->protocol->receives_in_reset || READ_ONCE(qp->stopped);
}

static void tern_wq_push(struct tern_wq *wq, struct tern_wr wr,
			 const void *entry, unsigned int slots)
{
	struct tern_ring *ring = &wq->queue.ring;

	lockdep_assert_held(&wq->lock);
	wr.counter = wq->pi;
	wr.sequence = wq->head++;
	wr.signals_before = wq->signals;
	wq->signals += wr.signalled;
	wq->wrs[tern_ring_index(ring, wq->pi)] = wr;
	tern_ring_write(ring, wq->pi, entry, slots);
	/* Pairs with tern_wq_find(): a poller sees the request with the PI. */
	smp_store_release(&wq->pi, wq->pi + wr.slots);
}

static void tern_sq_doorbell(struct tern_qp *qp)
{
	if (tern_qp_is_emulated(qp))
		qp->protocol->ring_emulated(qp);
	else
		tern_ring_wq_doorbell(&qp->sq.queue.ring,
				      FIELD_PREP(TERN_DB_QPN, qp->qpn) |
					      qp->sq.pi);
}

static int tern_post_one_send(struct tern_qp *qp,
			      struct tern_sqe_context *context,
			      const struct ib_send_wr *wr)
{
	struct tern_sqe_summary summary;
	union tern_sqe sqe;
	int err;

	if (!tern_qp_takes_sends(qp))
		return -EINVAL;
	if (tern_wq_is_full(&qp->sq))
		return -ENOMEM;
	context->pi = qp->sq.pi;
	err = tern_encode_sqe(context, wr, &sqe, &summary);
	if (err)
		return err;
	trace_tern_post_send(qp->dev, qp->qpn, context->pi, wr, &sqe);
	tern_wq_push(&qp->sq,
		     (struct tern_wr){ .wr_id = wr->wr_id,
				       .length = summary.length,
				       .signalled = summary.signalled,
				       .slots = summary.entries,
				       .opcode = summary.completion },
		     &sqe, summary.slots);
	return 0;
}

/**
 * tern_post_send() - Post send requests to a kernel QP, with one doorbell.
 * @ibqp: the QP
 * @wr: the list of requests
 * @bad_wr: receives the request that failed; those before it are posted
 *
 * Context: any.
 * Return: 0, -ENOMEM if the queue is full, -EOPNOTSUPP or -EINVAL.
 */
int tern_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		   const struct ib_send_wr **bad_wr)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	struct tern_sqe_context context = {
		.qpn = qp->qpn,
		.qkey = READ_ONCE(qp->attr.qkey),
		.type = qp->type,
		.max_sge = qp->sq.shape.max_sge,
		.max_inline = qp->sq.shape.max_inline,
		.format = qp->format,
		.signal_all = qp->signal_all,
		.atomics = qp->dev->caps.atomics,
		.sinks_need_remote_write =
			qp->protocol->sinks_need_remote_write,
	};
	const struct ib_send_wr *first = wr;
	int err = 0;

	guard(spinlock_irqsave)(&qp->sq.lock);
	while (wr) {
		/* Once posted, a request may complete and be freed at once. */
		const struct ib_send_wr *next = wr->next;

		err = tern_post_one_send(qp, &context, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
		wr = next;
	}
	if (wr != first) {
		tern_sq_doorbell(qp);
		tern_flush_if_needed(qp);
	}
	return err;
}

static void tern_rq_doorbell(struct tern_qp *qp)
{
	if (!tern_qp_is_emulated(qp))
		tern_ring_wq_doorbell(&qp->rq.queue.ring,
				      FIELD_PREP(TERN_DB_QPN, qp->qpn) |
					      qp->rq.pi);
}

static int tern_post_one_recv(struct tern_qp *qp, const struct ib_recv_wr *wr)
{
	struct tern_wr posted = { .wr_id = wr->wr_id,
				  .signalled = true,
				  .slots = 1 };
	struct tern_rqe rqe;
	int slots;

	if (qp->ibqp.srq || !tern_qp_takes_receives(qp))
		return -EINVAL;
	if (tern_wq_is_full(&qp->rq))
		return -ENOMEM;
	slots = tern_encode_rqe(qp->format->strided, qp->qpn, qp->rq.pi,
				qp->rq.shape.max_sge, wr, &rqe, &posted.length);
	if (slots < 0)
		return slots;
	trace_tern_post_recv(qp->dev, qp->qpn, qp->rq.pi, wr);
	tern_wq_push(&qp->rq, posted, &rqe, slots);
	return 0;
}

/**
 * tern_post_recv() - Post receive requests to a kernel QP.
 * @ibqp: the QP
 * @wr: the list of requests
 * @bad_wr: receives the request that failed; those before it are posted
 *
 * Context: any.
 * Return: 0, -ENOMEM if the queue is full, or -EINVAL.
 */
int tern_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		   const struct ib_recv_wr **bad_wr)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	const struct ib_recv_wr *first = wr;
	int err = 0;

	guard(spinlock_irqsave)(&qp->rq.lock);
	while (wr) {
		/* Once posted, a request may complete and be freed at once. */
		const struct ib_recv_wr *next = wr->next;

		err = tern_post_one_recv(qp, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
		/* The base adapter is known to work only with a doorbell for each. */
		if (!qp->format->batches_receives)
			tern_rq_doorbell(qp);
		wr = next;
	}
	if (qp->format->batches_receives && wr != first)
		tern_rq_doorbell(qp);
	tern_flush_if_needed(qp);
	return err;
}

static void tern_wq_restart(struct tern_wq *wq)
{
	struct tern_ring *ring = &wq->queue.ring;

	if (!ring->depth)
		return;
	guard(spinlock_irqsave)(&wq->lock);
	memset(ring->entries, 0, ring->depth * ring->entry_size);
	WRITE_ONCE(*ring->record, 0);
	WRITE_ONCE(wq->pi, 0);
	wq->head = 0;
	wq->signals = 0;
	wq->signals_seen = 0;
	WRITE_ONCE(wq->ci, 0);
	WRITE_ONCE(wq->tail, 0);
}

/**
 * tern_qp_restart() - Empty the queues of a kernel QP that the adapter has
 *	reset.
 * @qp: the QP, whose state lock is held
 */
void tern_qp_restart(struct tern_qp *qp)
{
	/* The work must not list the queues for a flush in software again. */
	cancel_work_sync(&qp->flush);
	WRITE_ONCE(qp->flushed_in_software, false);
	/* After the purge, no poller finds the QP or marks it as stopped. */
	tern_qp_purge_cqs(qp);
	WRITE_ONCE(qp->stopped, false);
	WRITE_ONCE(qp->last_wqe_reached, false);
	cancel_work_sync(&qp->flush);
	tern_wq_restart(&qp->sq);
	tern_wq_restart(&qp->rq);
}
