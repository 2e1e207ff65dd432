// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Making, finding and destroying QPs. */
#include <rdma/tern-abi.h>

#include "context.h"
#include "cq.h"
#include "iwarp.h"
#include "pd.h"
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

void tern_qp_put(struct tern_qp *qp)
{
	if (refcount_dec_and_test(&qp->refs))
		complete(&qp->unused);
}

/* Report an event of the AEQ. Returns whether there is such a QP. */
bool tern_qp_error(struct tern_dev *dev, u32 qpn, enum tern_event type)
{
	struct tern_qp *qp = tern_qp_get(dev, qpn);
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_QP_FATAL };

	if (!qp)
		return false;
	if (type == TERN_EVENT_QP_ACCESS)
		event.event = IB_EVENT_QP_ACCESS_ERR;
	else if (type == TERN_EVENT_QP_RECEIVE)
		event.event = IB_EVENT_QP_REQ_ERR;
	event.element.qp = &qp->ibqp;
	tern_qp_mark_stopped(qp);
	if (qp->ibqp.event_handler)
		qp->ibqp.event_handler(&event, qp->ibqp.qp_context);
	tern_qp_put(qp);
	return true;
}

static int tern_check_qp_attr(struct tern_dev *dev,
			      const struct ib_qp_init_attr *attr, bool user)
{
	const struct ib_qp_cap *cap = &attr->cap;
	bool datagram = attr->qp_type == IB_QPT_UD ||
			attr->qp_type == IB_QPT_GSI;

	/* The stock provider would post RC layouts to a UD QP. */
	if (datagram ? user || !tern_is_roce(dev) : attr->qp_type != IB_QPT_RC)
		return -EOPNOTSUPP;
	if (attr->create_flags || attr->srq || attr->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if (!attr->send_cq || !attr->recv_cq || !cap->max_send_wr ||
	    !cap->max_recv_wr || cap->max_send_wr > tern_max_qp_wr(dev) ||
	    cap->max_recv_wr > tern_max_qp_wr(dev) ||
	    cap->max_send_sge > TERN_MAX_SEND_SGE ||
	    cap->max_recv_sge > TERN_MAX_RECV_SGE ||
	    cap->max_inline_data > TERN_MAX_INLINE)
		return -EINVAL;
	return 0;
}

static int tern_wq_alloc(struct tern_dev *dev, struct tern_wq *wq,
			 const struct tern_queue_kind *kind, u32 depth)
{
	int err;

	wq->wrs = kvzalloc_objs(*wq->wrs, depth);
	if (!wq->wrs)
		return -ENOMEM;
	err = tern_queue_alloc(dev, &wq->queue, kind, depth);
	if (err)
		kvfree(wq->wrs);
	return err;
}

static void tern_wq_free(struct tern_dev *dev, struct tern_wq *wq)
{
	tern_queue_free(dev, &wq->queue);
	kvfree(wq->wrs);
}

static u32 tern_sq_slots(const struct tern_qp *qp)
{
	return qp->sq.max_wr * TERN_SQE_MAX_SLOTS;
}

static int tern_qp_alloc_queues(struct tern_qp *qp)
{
	int err;

	err = tern_wq_alloc(qp->dev, &qp->sq, &tern_sq_kind, tern_sq_slots(qp));
	if (err)
		return err;
	err = tern_wq_alloc(qp->dev, &qp->rq, &tern_rq_kind, qp->rq.max_wr);
	if (err)
		tern_wq_free(qp->dev, &qp->sq);
	return err;
}

static int tern_qp_pin_queues(struct tern_qp *qp, struct ib_udata *udata)
{
	struct tern_create_qp_resp resp = {
		.qpn = qp->qpn,
		.sq_slots = tern_sq_slots(qp),
		.rq_depth = qp->rq.max_wr,
		.rq_offset = tern_queue_user_size(tern_sq_slots(qp)),
	};
	struct tern_create_queue_req req;
	int err;

	err = ib_copy_validate_udata_in(udata, req, reserved);
	if (err)
		return err;
	if (req.length < resp.rq_offset + tern_queue_user_size(resp.rq_depth) ||
	    udata->outlen < sizeof(resp))
		return -EINVAL;
	err = ib_respond_udata(udata, resp) ?:
		      tern_queue_pin(qp->dev, &qp->sq.queue, &tern_sq_kind,
				     resp.sq_slots, req.buffer, req.records);
	if (err)
		return err;
	err = tern_queue_pin(qp->dev, &qp->rq.queue, &tern_rq_kind,
			     resp.rq_depth, req.buffer + resp.rq_offset,
			     req.records + sizeof(__le64));
	if (err)
		tern_wq_free(qp->dev, &qp->sq);
	return err;
}

static void tern_qp_init(struct tern_qp *qp, struct ib_qp_init_attr *attr)
{
	qp->sq.max_wr = roundup_pow_of_two(attr->cap.max_send_wr);
	qp->rq.max_wr = roundup_pow_of_two(attr->cap.max_recv_wr);
	qp->signal_all = attr->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->state = IB_QPS_RESET;
	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	mutex_init(&qp->state_lock);
	refcount_set(&qp->refs, 1);
	init_completion(&qp->unused);
	INIT_WORK(&qp->reflush, tern_qp_reflush);

	attr->cap.max_send_wr = qp->sq.max_wr;
	attr->cap.max_recv_wr = qp->rq.max_wr;
	attr->cap.max_send_sge = TERN_MAX_SEND_SGE;
	attr->cap.max_recv_sge = TERN_MAX_RECV_SGE;
	attr->cap.max_inline_data = TERN_MAX_INLINE;
	qp->attr.cap = attr->cap;
}

static int tern_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
			  struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibqp->device);
	struct tern_qp *qp = to_tern_qp(ibqp);
	struct tern_qp_params params;
	int err;

	err = tern_check_qp_attr(dev, attr, udata);
	if (err)
		return err;
	qp->dev = dev;
	tern_qp_init(qp, attr);

	qp->qpn = TERN_GSI_QPN;
	if (attr->qp_type == IB_QPT_GSI)
		err = tern_id_claim(&dev->qps, qp->qpn);
	else
		err = tern_id_reserve(&dev->qps, &qp->qpn, GFP_KERNEL);
	if (err)
		return err;
	err = udata ? tern_qp_pin_queues(qp, udata) : tern_qp_alloc_queues(qp);
	if (err)
		goto release_number;

	params = (struct tern_qp_params){
		.qpn = qp->qpn,
		.pd = to_tern_pd(ibqp->pd)->number,
		.type = attr->qp_type == IB_QPT_RC ? TERN_QP_RC : TERN_QP_UD,
		.queues = { &qp->sq.queue, &qp->rq.queue },
		.cqns = { to_tern_cq(attr->send_cq)->cqn,
			  to_tern_cq(attr->recv_cq)->cqn },
		.db = tern_db_pages(dev, udata),
	};
	err = tern_cmd_create_qp(dev, &params, &qp->cookie);
	if (err)
		goto free_queues;
	ibqp->qp_num = qp->qpn;
	tern_id_publish(&dev->qps, qp->qpn, qp);
	return 0;

free_queues:
	tern_wq_free(dev, &qp->rq);
	tern_wq_free(dev, &qp->sq);
release_number:
	tern_id_release(&dev->qps, qp->qpn);
	return err;
}

/* The adapter must have finished with the QP. User CQs are not ours to edit. */
void tern_qp_purge_cqs(struct tern_qp *qp)
{
	if (tern_qp_is_user(qp))
		return;
	tern_cq_purge(to_tern_cq(qp->ibqp.send_cq), qp->qpn);
	if (qp->ibqp.recv_cq != qp->ibqp.send_cq)
		tern_cq_purge(to_tern_cq(qp->ibqp.recv_cq), qp->qpn);
}

static int tern_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	struct tern_dev *dev = qp->dev;

	tern_id_hide(&dev->qps, qp->qpn);
	/* Ending its connection makes iw_cm drop its reference. */
	tern_qp_stop(qp, IB_QPS_ERR);
	tern_iwarp_qp_stopped(qp);
	tern_qp_put(qp);
	wait_for_completion(&qp->unused);
	cancel_work_sync(&qp->reflush);

	tern_cmd_destroy_qp(dev, qp->qpn);
	tern_qp_purge_cqs(qp);
	tern_wq_free(dev, &qp->rq);
	tern_wq_free(dev, &qp->sq);
	mutex_destroy(&qp->state_lock);
	tern_id_release(&dev->qps, qp->qpn);
	return 0;
}

const struct ib_device_ops tern_qp_ops = {
	.create_qp = tern_create_qp,
	.destroy_qp = tern_destroy_qp,
	.modify_qp = tern_modify_qp,
	.post_recv = tern_post_recv,
	.post_send = tern_post_send,
	.query_qp = tern_query_qp,

	INIT_RDMA_OBJ_SIZE(ib_qp, tern_qp, ibqp),
};
