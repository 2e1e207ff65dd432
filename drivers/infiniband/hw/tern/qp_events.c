// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Finding a QP by its number, and passing asynchronous events on to it. */
#include "qp.h"

/**
 * tern_qp_get() - Find a QP and keep it from being destroyed.
 * @dev: the adapter
 * @qpn: any number, trusted or not
 *
 * Context: any.
 * Return: the QP, to be given to tern_qp_put(), or NULL.
 */
struct tern_qp *tern_qp_get(struct tern_dev *dev, u32 qpn)
{
	struct tern_qp *qp;

	guard(spinlock_irqsave)(&dev->qps.table.xa_lock);
	qp = xa_load(&dev->qps.table, qpn);
	if (qp)
		refcount_inc(&qp->refs);
	return qp;
}

/**
 * tern_qp_put() - Drop a reference to a QP.
 * @qp: the QP
 *
 * Context: any.
 */
void tern_qp_put(struct tern_qp *qp)
{
	if (refcount_dec_and_test(&qp->refs))
		complete(&qp->unused);
}

/**
 * tern_qp_mark_stopped() - Note that the adapter has stopped a QP.
 * @qp: kept alive by the caller
 *
 * Whatever a kernel user has posted, or posts later, will be flushed.
 *
 * Context: any.
 */
void tern_qp_mark_stopped(struct tern_qp *qp)
{
	WRITE_ONCE(qp->stopped, true);
	if (!qp->user)
		tern_flush_if_needed(qp);
}

/* Returns an enum ib_event_type, or -EPROTO if this QP has no such event. */
static int tern_qp_event_type(const struct tern_qp *qp, enum tern_event type)
{
	if (type > TERN_EVENT_LAST_WQE || !(qp->format->events & BIT(type)))
		return -EPROTO;
	switch (type) {
	case TERN_EVENT_QP_FATAL:
	case TERN_EVENT_OTHER:
		return IB_EVENT_QP_FATAL;
	case TERN_EVENT_QP_ACCESS:
		return IB_EVENT_QP_ACCESS_ERR;
	case TERN_EVENT_QP_RECEIVE:
		return IB_EVENT_QP_REQ_ERR;
	case TERN_EVENT_ESTABLISHED:
		return IB_EVENT_COMM_EST;
	case TERN_EVENT_DRAINED:
		return IB_EVENT_SQ_DRAINED;
	case TERN_EVENT_LAST_WQE:
		return qp->ibqp.srq ? IB_EVENT_QP_LAST_WQE_REACHED : -EPROTO;
	default:
		return -EPROTO;
	}
}

static void tern_qp_report(struct tern_qp *qp, enum ib_event_type type)
{
	struct ib_event event = { .device = &qp->dev->ibdev,
				  .element.qp = &qp->ibqp,
				  .event = type };

	if (type == IB_EVENT_QP_LAST_WQE_REACHED)
		WRITE_ONCE(qp->last_wqe_reached, true);
	if (type != IB_EVENT_COMM_EST && type != IB_EVENT_SQ_DRAINED)
		tern_qp_mark_stopped(qp);
	if (qp->ibqp.event_handler)
		qp->ibqp.event_handler(&event, qp->ibqp.qp_context);
}

/**
 * tern_qp_event() - Pass an asynchronous event on to a QP's consumer.
 * @dev: the adapter
 * @qpn: the QP's number, which is not trusted
 * @type: the type of event, which is not trusted either
 *
 * Context: any.
 * Return: false if there is no such QP, or if it cannot have such an event.
 */
bool tern_qp_event(struct tern_dev *dev, u32 qpn, enum tern_event type)
{
	struct tern_qp *qp = tern_qp_get(dev, qpn);
	int event;

	if (!qp)
		return false;
	if (dev->protocol->qp_event && dev->protocol->qp_event(qp, type)) {
		tern_qp_put(qp);
		return true;
	}
	event = tern_qp_event_type(qp, type);
	if (event >= 0)
		tern_qp_report(qp, event);
	/* ib_core never restarts QP 1, and no connection can be made without it. */
	if (qp->ibqp.qp_type == IB_QPT_GSI && READ_ONCE(qp->stopped))
		tern_adapter_fail_soon(dev, "QP 1 has failed");
	tern_qp_put(qp);
	return event >= 0;
}
