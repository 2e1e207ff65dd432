// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Creating and destroying QPs. */
#include <rdma/tern-abi.h>

#include "context.h"
#include "cq.h"
#include "pd.h"
#include "qp.h"
#include "srq.h"
#include "verbs.h"

static const struct tern_qp_format *tern_qp_format(struct tern_dev *dev,
						   struct ib_udata *udata)
{
	if (tern_caller_has(dev, udata, TERN_CAP_WIDE_QUEUES))
		return &tern_wide_qp_format;
	return &tern_base_qp_format;
}

/* Returns an enum tern_qp_type, or -EOPNOTSUPP if the adapter has no such type. */
static int tern_qp_type(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_RC:
		return TERN_QP_RC;
	case IB_QPT_GSI:
	case IB_QPT_UD:
		return TERN_QP_UD;
	case IB_QPT_UC:
		return TERN_QP_UC;
	case IB_QPT_XRC_INI:
		return TERN_QP_XRC_SEND;
	case IB_QPT_XRC_TGT:
		return TERN_QP_XRC_RECV;
	default:
		return -EOPNOTSUPP;
	}
}

/* Both the protocol and the QP's format must have the type. */
static int tern_qp_set_type(struct tern_qp *qp, enum ib_qp_type ib_type)
{
	u32 types = qp->user ? qp->format->user_types :
			       qp->format->kernel_types;
	int type = tern_qp_type(ib_type);

	if (type < 0 || !(types & qp->protocol->qp_types & BIT(type)))
		return -EOPNOTSUPP;
	qp->type = type;
	return 0;
}

/* Check what is asked for, and shape the queues that this type of QP has. */
static int tern_qp_shape(struct tern_qp *qp, const struct ib_qp_init_attr *attr)
{
	bool sends = qp->type != TERN_QP_XRC_RECV;
	bool receives = sends && qp->type != TERN_QP_XRC_SEND;
	const struct ib_qp_cap *cap = &attr->cap;
	const struct tern_qp_format *format = qp->format;
	u32 max_wr = tern_max_qp_wr(qp->dev), min_wr = format->min_wr;

	if (attr->create_flags || attr->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if ((sends && !attr->send_cq) || (receives && !attr->recv_cq) ||
	    (attr->srq && (!receives || attr->srq->srq_type != IB_SRQT_BASIC)))
		return -EINVAL;
	if (sends) {
		if (cap->max_send_wr < min_wr || cap->max_send_wr > max_wr ||
		    cap->max_send_sge > format->max_send_sge ||
		    cap->max_inline_data > format->max_inline)
			return -EINVAL;
		qp->sq.shape = tern_sq_shape(format->strided, cap->max_send_wr,
					     cap->max_send_sge,
					     cap->max_inline_data);
	}
	if (receives && !attr->srq) {
		if (cap->max_recv_wr < min_wr || cap->max_recv_wr > max_wr ||
		    cap->max_recv_sge > format->max_recv_sge)
			return -EINVAL;
		qp->rq.shape =
			tern_rq_shape(cap->max_recv_wr, cap->max_recv_sge);
	}
	return 0;
}

static int tern_wq_alloc(struct tern_dev *dev, struct tern_wq *wq,
			 const struct tern_queue_kind *kind)
{
	int err;

	wq->wrs = kvzalloc_objs(*wq->wrs, wq->shape.depth);
	if (!wq->wrs)
		return -ENOMEM;
	err = tern_queue_alloc(dev, &wq->queue, kind, wq->shape.depth,
			       wq->shape.stride);
	if (err)
		kvfree(wq->wrs);
	return err;
}

static void tern_wq_free(struct tern_dev *dev, struct tern_wq *wq)
{
	tern_queue_free(dev, &wq->queue);
	kvfree(wq->wrs);
}

static int tern_qp_alloc_queues(struct tern_qp *qp)
{
	int err;

	err = tern_wq_alloc(qp->dev, &qp->sq, &tern_sq_kind);
	if (err)
		return err;
	err = tern_wq_alloc(qp->dev, &qp->rq, &tern_rq_kind);
	if (err)
		tern_wq_free(qp->dev, &qp->sq);
	return err;
}

static int tern_qp_pin_queues(struct tern_qp *qp, struct ib_udata *udata)
{
	const struct tern_wq_shape *sq = &qp->sq.shape, *rq = &qp->rq.shape;
	struct tern_create_qp_resp resp = {
		.qpn = qp->qpn,
		.sq_slots = sq->depth,
		.rq_depth = rq->depth,
		.rq_offset = tern_queue_user_size(sq->depth, sq->stride),
	};
	struct tern_create_queue_req req;
	int err;

	err = tern_queue_request(udata, &req);
	if (err)
		return err;
	if (req.length < resp.rq_offset +
				 tern_queue_user_size(rq->depth, rq->stride) ||
	    udata->outlen < sizeof(resp))
		return -EINVAL;
	err = ib_respond_udata(udata, resp) ?:
		      tern_queue_pin(qp->dev, &qp->sq.queue, &tern_sq_kind,
				     sq->depth, sq->stride, req.buffer,
				     req.records);
	if (err)
		return err;
	err = tern_queue_pin(qp->dev, &qp->rq.queue, &tern_rq_kind, rq->depth,
			     rq->stride, req.buffer + resp.rq_offset,
			     req.records + sizeof(__le64));
	if (err)
		tern_wq_free(qp->dev, &qp->sq);
	return err;
}

static void tern_wq_init(struct tern_wq *wq, struct tern_qp *qp)
{
	wq->qp = qp;
	spin_lock_init(&wq->lock);
	INIT_LIST_HEAD(&wq->flush_link);
}

static void tern_qp_init(struct tern_qp *qp, struct ib_qp_init_attr *attr)
{
	qp->consumer_handler = attr->event_handler;
	qp->signal_all = attr->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->state = qp->protocol->initial_state;
	tern_wq_init(&qp->sq, qp);
	tern_wq_init(&qp->rq, qp);
	mutex_init(&qp->state_lock);
	INIT_LIST_HEAD(&qp->groups);
	refcount_set(&qp->refs, 1);
	init_completion(&qp->unused);
	INIT_WORK(&qp->flush, tern_qp_flush);
	if (qp->protocol->init_qp)
		qp->protocol->init_qp(qp);

	attr->cap.max_send_wr = qp->sq.shape.max_wr;
	attr->cap.max_recv_wr = qp->rq.shape.max_wr;
	attr->cap.max_send_sge = qp->sq.shape.max_sge;
	attr->cap.max_recv_sge = qp->rq.shape.max_sge;
	attr->cap.max_inline_data = qp->sq.shape.max_inline;
	qp->attr.cap = attr->cap;
	tern_qp_reset_attr(qp);
}

static int tern_qp_create_hw(struct tern_qp *qp,
			     const struct ib_qp_init_attr *attr,
			     struct ib_udata *udata)
{
	const struct tern_qp_params params = {
		.qpn = qp->qpn,
		.pd = qp->type == TERN_QP_XRC_RECV ?
			      to_tern_xrcd(attr->xrcd)->number :
			      to_tern_pd(qp->ibqp.pd)->number,
		.type = qp->type,
		.queues = { &qp->sq.queue, &qp->rq.queue },
		.cqns = { tern_cqn(attr->send_cq), tern_cqn(attr->recv_cq) },
		.db = tern_db_pages(qp->dev, udata),
		.format = qp->format,
		.privileged = !qp->user,
		.srqn = attr->srq ? to_tern_srq(attr->srq)->srqn : 0,
	};

	if (tern_qp_is_emulated(qp))
		return qp->protocol->create_emulated(qp);
	return tern_cmd_create_qp(qp->dev, &params, &qp->cookie);
}

static void tern_qp_leave_cqs(struct tern_qp *qp)
{
	if (qp->user)
		return;
	tern_cq_remove_qp(to_tern_cq(qp->ibqp.send_cq), qp);
	tern_cq_remove_qp(to_tern_cq(qp->ibqp.recv_cq), qp);
}

static int tern_qp_join_cqs(struct tern_qp *qp)
{
	if (qp->user)
		return 0;
	return tern_cq_add_qp(to_tern_cq(qp->ibqp.send_cq), qp) ?:
		       tern_cq_add_qp(to_tern_cq(qp->ibqp.recv_cq), qp);
}

/* @err is the result of the command that was to destroy the QP. */
static void tern_qp_release(struct tern_qp *qp, int err)
{
	kvfree(qp->sq.wrs);
	kvfree(qp->rq.wrs);
	mutex_destroy(&qp->state_lock);
	tern_release_object(qp->dev, err, &qp->dev->qps, qp->qpn, &qp->sq.queue,
			    &qp->rq.queue);
}

/* Undo a creation that has failed after the adapter has made the QP. */
static void tern_qp_abandon(struct tern_qp *qp)
{
	int err;

	WRITE_ONCE(qp->destroying, true);
	tern_qp_leave_cqs(qp);
	err = tern_qp_destroy_hw(qp);
	cancel_work_sync(&qp->flush);
	tern_qp_release(qp, err);
}

static int tern_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
			  struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibqp->device);
	struct tern_qp *qp = to_tern_qp(ibqp);
	int err;

	if (attr->srq && !tern_caller_has(dev, udata, TERN_CAP_SRQ))
		return -EOPNOTSUPP;
	qp->dev = dev;
	qp->protocol = dev->protocol;
	qp->format = tern_qp_format(dev, udata);
	if (attr->qp_type == IB_QPT_GSI && dev->protocol->gsi) {
		qp->protocol = dev->protocol->gsi;
		qp->format = &tern_base_qp_format;
	}
	qp->stock = tern_caller_is_stock(udata);
	/* A receiving XRC QP belongs to its domain, and comes without udata. */
	qp->user = udata || attr->qp_type == IB_QPT_XRC_TGT;
	err = tern_qp_set_type(qp, attr->qp_type) ?: tern_qp_shape(qp, attr);
	if (err)
		return err;
	tern_qp_init(qp, attr);

	qp->qpn = TERN_GSI_QPN;
	if (attr->qp_type == IB_QPT_GSI)
		err = tern_id_claim(&dev->qps, qp->qpn);
	else
		err = tern_id_reserve(&dev->qps, &qp->qpn, GFP_KERNEL);
	if (err)
		return err;
	err = udata ? tern_qp_pin_queues(qp, udata) : tern_qp_alloc_queues(qp);
	if (err) {
		tern_id_release(&dev->qps, qp->qpn);
		return err;
	}
	err = tern_qp_create_hw(qp, attr, udata);
	if (err) {
		tern_qp_release(qp, 0);
		return err;
	}
	ibqp->qp_num = qp->qpn;
	err = tern_qp_join_cqs(qp);
	if (err) {
		tern_qp_abandon(qp);
		return err;
	}
	tern_id_publish(&dev->qps, qp->qpn, qp);
	return 0;
}

/*
 * Call @step for each CQ on which the adapter flushes a kernel QP that is being
 * destroyed. Tern's provider does the same for a program's CQs.
 */
static void tern_qp_visit_flushed_cqs(struct tern_qp *qp,
				      void (*step)(struct tern_cq *cq))
{
	if (qp->user || qp->format->flushes_itself || tern_qp_is_emulated(qp))
		return;
	step(to_tern_cq(qp->ibqp.send_cq));
	if (qp->ibqp.recv_cq != qp->ibqp.send_cq)
		step(to_tern_cq(qp->ibqp.recv_cq));
}

static int tern_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	const struct tern_protocol_ops *protocol = qp->protocol;
	int err;

	err = ib_no_udata_io(udata);
	if (err)
		return err;
	tern_id_hide(&qp->dev->qps, qp->qpn);
	WRITE_ONCE(qp->destroying, true);
	cancel_work_sync(&qp->flush);

	/* Pollers still find the QP, so that they return its receives to an SRQ. */
	tern_qp_visit_flushed_cqs(qp, tern_cq_hold_events);
	err = tern_qp_destroy_hw(qp);
	tern_qp_purge_cqs(qp);
	tern_qp_leave_cqs(qp);
	tern_qp_visit_flushed_cqs(qp, tern_cq_resume_events);

	if (protocol->disconnect_qp)
		protocol->disconnect_qp(qp);
	tern_qp_put(qp);
	wait_for_completion(&qp->unused);
	if (protocol->cleanup_qp)
		protocol->cleanup_qp(qp);
	cancel_work_sync(&qp->flush);
	tern_qp_release(qp, err);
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
