// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Flushing the kernel QPs that the adapter does not flush by itself.
 *
 * A consumer gets one completion for every request that it posts to a stopped
 * QP, and ib_drain_qp() waits for that. The adapter flushes a wide QP unasked.
 * It flushes a base QP only as far as a reflush command tells it to, so each
 * post to a stopped base QP queues the work that sends this command.
 *
 * Software flushes a QP if the adapter has failed, or has refused to stop or to
 * flush it. The adapter reaches none of the QP's buffers by then. The driver
 * writes nothing into the CQ's ring, which may be full. Instead the work puts
 * each work queue that has outstanding requests on its CQ's list, and raises a
 * completion event if the CQ is armed. A poller first takes the adapter's own
 * entries, which keeps the order, and then makes up a flushed completion for
 * each request of the listed queues.
 *
 * No request is missed. The flags that call for a flush are set before the work
 * reads the producer index under the queue's lock, and a post tests those flags
 * under the same lock. So either the work sees the request, or the post queues
 * the work again.
 */
#include "cmd.h"
#include "cq.h"
#include "qp.h"

/**
 * tern_flush_all() - Flush every kernel QP in software.
 * @dev: a failed adapter, whose DMA is off
 */
void tern_flush_all(struct tern_dev *dev)
{
	unsigned long qpn;
	void *entry;

	xa_for_each(&dev->qps.table, qpn, entry) {
		struct tern_qp *qp = tern_qp_get(dev, qpn);

		if (qp) {
			tern_qp_mark_stopped(qp);
			tern_qp_put(qp);
		}
	}
}

/* A post that comes after this lock sees the flags, and queues the work again. */
static u16 tern_wq_read_pi(struct tern_wq *wq)
{
	guard(spinlock_irqsave)(&wq->lock);
	return wq->pi;
}

static void tern_flush_in_software(struct tern_wq *wq, struct ib_cq *ibcq)
{
	struct tern_cq *cq = to_tern_cq(ibcq);
	bool armed;

	if (tern_wq_read_pi(wq) == READ_ONCE(wq->ci))
		return;
	scoped_guard(spinlock_irqsave, &cq->lock) {
		if (list_empty(&wq->flush_link))
			list_add_tail(&wq->flush_link, &cq->flushing);
		armed = READ_ONCE(cq->armed);
	}
	if (armed)
		tern_cq_raise_event(cq);
}

/**
 * tern_qp_flush() - Flush what has been posted to a stopped kernel QP.
 * @work: the QP's flush work
 */
void tern_qp_flush(struct work_struct *work)
{
	struct tern_qp *qp = container_of(work, struct tern_qp, flush);

	if (READ_ONCE(qp->destroying))
		return;
	if (!tern_software_flushes(qp)) {
		int err = tern_cmd_reflush(qp->dev, qp->qpn,
					   tern_wq_read_pi(&qp->sq),
					   tern_wq_read_pi(&qp->rq));

		/* The adapter has stopped this QP, so it has let go of the buffers. */
		if (!err || !READ_ONCE(qp->stopped))
			return;
		WRITE_ONCE(qp->flushed_in_software, true);
	}
	tern_flush_in_software(&qp->sq, qp->ibqp.send_cq);
	tern_flush_in_software(&qp->rq, qp->ibqp.recv_cq);
	if (qp->ibqp.srq && !READ_ONCE(qp->last_wqe_reached))
		tern_qp_event(qp->dev, qp->qpn, TERN_EVENT_LAST_WQE);
}
