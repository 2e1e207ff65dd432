// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Creating, modifying and destroying QPs. */
#include "cq.h"
#include "domain.h"
#include "qp.h"

#define KNOWN_ATTRS                                    \
	(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_XRCD | \
	 IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)

static bool has_rq(const struct ibv_qp_init_attr_ex *attr)
{
	return !attr->srq && attr->qp_type != IBV_QPT_XRC_SEND;
}

/* The kernel has the exact limits. These checks only prevent overflows here. */
static int check_attr(const struct tern_context *context,
		      const struct tern_qp *qp,
		      const struct ibv_qp_init_attr_ex *attr)
{
	const struct ibv_qp_cap *cap = &attr->cap;

	if (!qp->opcodes || (attr->srq && !context->caps.srq) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS &&
	     attr->send_ops_flags & ~tern_send_ops(qp->opcodes)))
		return EOPNOTSUPP;
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || !attr->pd ||
	    !attr->send_cq ||
	    (!attr->recv_cq && attr->qp_type != IBV_QPT_XRC_SEND) ||
	    cap->max_send_wr > TERN_MAX_SEND_WR ||
	    cap->max_send_sge > TERN_WIDE_MAX_SGE ||
	    cap->max_inline_data > TERN_WIDE_MAX_INLINE)
		return EINVAL;
	if (has_rq(attr) && (cap->max_recv_wr > TERN_MAX_QUEUE_DEPTH ||
			     cap->max_recv_sge > TERN_WIDE_MAX_SGE))
		return EINVAL;
	return 0;
}

static int init_wq(struct tern_wq *wq, struct ibv_pd *pd, u8 *ring,
		   __le64 *record)
{
	wq->lock = tern_lock_for(pd);
	wq->ring = ring;
	wq->record = record;
	wq->wrs = calloc(wq->shape.depth ?: 1, sizeof(*wq->wrs));
	return wq->wrs ? 0 : ENOMEM;
}

static int make_queues(struct tern_qp *qp, struct ibv_qp_init_attr_ex *attr)
{
	struct tern_wq_shape *sq = &qp->sq.shape, *rq = &qp->rq.shape;
	struct tern_buffer *buffer = &qp->buffer;
	struct ibv_qp_cap *cap = &attr->cap;
	size_t rq_offset;
	int err;

	/* Neither ring of a base QP can be empty. */
	if (!qp->format.strided) {
		cap->max_send_wr = cap->max_send_wr ?: 1;
		cap->max_recv_wr = cap->max_recv_wr ?: 1;
		qp->staging = calloc(1, sizeof(*qp->staging));
		if (!qp->staging)
			return ENOMEM;
	}
	*sq = tern_sq_shape(qp->format.strided, cap->max_send_wr,
			    cap->max_send_sge, cap->max_inline_data);
	if (has_rq(attr))
		*rq = tern_rq_shape(cap->max_recv_wr, cap->max_recv_sge);
	rq_offset = tern_align((size_t)sq->depth * sq->stride, TERN_ABI_ALIGN);
	err = tern_buffer_alloc(buffer, attr->pd, TERN_RESOURCE_QP,
				rq_offset + (size_t)rq->depth * rq->stride);
	if (err) {
		buffer->rings = NULL;
		return err;
	}
	return init_wq(&qp->sq, attr->pd, buffer->rings, buffer->records) ?:
		       init_wq(&qp->rq, attr->pd, buffer->rings + rq_offset,
			       buffer->records + 1);
}

static void free_qp(struct tern_qp *qp)
{
	tern_buffer_free(&qp->buffer);
	free(qp->sq.wrs);
	free(qp->rq.wrs);
	free(qp->staging);
	free(qp);
}

static int create_in_kernel(struct ibv_context *context, struct tern_qp *qp,
			    struct ibv_qp_init_attr_ex *attr)
{
	struct {
		struct ibv_create_qp_ex core;
		struct tern_create_queue_req own;
	} cmd = { .own = tern_buffer_request(&qp->buffer) };
	struct {
		struct ib_uverbs_ex_create_qp_resp core;
		struct tern_create_qp_resp own;
	} resp = {};

	return ibv_cmd_create_qp_ex2(context, &qp->verbs, attr, &cmd.core,
				     sizeof(cmd), &resp.core, sizeof(resp));
}

static void publish(struct tern_context *context, struct tern_qp *qp)
{
	u32 qpn = qp->verbs.qp.qp_num;

	qp->sq.doorbell = tern_doorbell(context, TERN_SQ_DOORBELL, qpn);
	qp->rq.doorbell = tern_doorbell(context, TERN_RQ_DOORBELL, qpn);
	pthread_mutex_lock(&context->tables);
	context->qps[qpn] = qp;
	pthread_mutex_unlock(&context->tables);
}

static struct ibv_qp *create_qp_ex(struct ibv_context *ibcontext,
				   struct ibv_qp_init_attr_ex *attr)
{
	struct tern_context *context = to_context(ibcontext);
	bool has_queues = attr->qp_type != IBV_QPT_XRC_RECV;
	struct tern_qp *qp;
	int err = 0;

	if (attr->comp_mask & ~KNOWN_ATTRS)
		return tern_fail(EOPNOTSUPP);
	qp = calloc(1, sizeof(*qp));
	if (!qp)
		return NULL;
	qp->format = context->caps.qp_format;
	qp->roce = context->caps.roce;
	qp->signal_all = attr->sq_sig_all;
	qp->opcodes = tern_send_opcodes(&context->caps, attr->qp_type);
	if (has_queues)
		err = check_attr(context, qp, attr) ?: make_queues(qp, attr);
	if (!err)
		err = create_in_kernel(ibcontext, qp, attr);
	if (err) {
		free_qp(qp);
		return tern_fail(err);
	}
	if (has_queues)
		publish(context, qp);
	if (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) {
		tern_set_send_ops(&qp->verbs.qp_ex);
		qp->verbs.comp_mask |= VERBS_QP_EX;
	}
	return &qp->verbs.qp;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd,
				struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr_ex ex = {
		.qp_context = attr->qp_context,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.cap = attr->cap,
		.qp_type = attr->qp_type,
		.sq_sig_all = attr->sq_sig_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
	};
	struct ibv_qp *qp = create_qp_ex(pd->context, &ex);

	if (qp)
		attr->cap = ex.cap;
	return qp;
}

static void purge_cqs(struct ibv_qp *qp)
{
	tern_cq_purge(qp->send_cq, qp->qp_num, false);
	if (qp->qp_type != IBV_QPT_XRC_SEND && qp->recv_cq != qp->send_cq)
		tern_cq_purge(qp->recv_cq, qp->qp_num, false);
}

static void visit_cqs(struct ibv_qp *qp, void (*step)(struct ibv_cq *cq))
{
	if (!to_qp(qp)->buffer.rings)
		return;
	step(qp->send_cq);
	if (qp->qp_type != IBV_QPT_XRC_SEND && qp->recv_cq != qp->send_cq)
		step(qp->recv_cq);
}

static int destroy_qp(struct ibv_qp *qp)
{
	struct tern_context *context = to_context(qp->context);
	int err;

	/* A UD QP lives on if it is still in a group, and must then miss nothing. */
	to_qp(qp)->destroying = qp->qp_type != IBV_QPT_UD;
	visit_cqs(qp, tern_cq_hold_events);
	err = tern_destroyed(ibv_cmd_destroy_qp(qp));
	if (err)
		to_qp(qp)->destroying = false;
	else if (to_qp(qp)->buffer.rings)
		purge_cqs(qp);
	visit_cqs(qp, tern_cq_resume_events);
	if (err)
		return err;
	/* Another thread may have been given the number by now. */
	pthread_mutex_lock(&context->tables);
	if (context->qps[qp->qp_num] == to_qp(qp))
		context->qps[qp->qp_num] = NULL;
	pthread_mutex_unlock(&context->tables);
	free_qp(to_qp(qp));
	return 0;
}

static void restart_wq(struct tern_wq *wq)
{
	tern_lock(&wq->lock);
	memset(wq->ring, 0, (size_t)wq->shape.depth * wq->shape.stride);
	*wq->record = 0;
	wq->pi = 0;
	wq->head = 0;
	wq->tail = 0;
	tern_unlock(&wq->lock);
}

static int modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct tern_qp *qp = to_qp(ibqp);
	struct ibv_modify_qp cmd = {};
	int err = ibv_cmd_modify_qp(ibqp, attr, mask, &cmd, sizeof(cmd));

	if (err || !(mask & IBV_QP_STATE))
		return tern_result(err);
	/* A base iWARP QP keeps its counters for life. */
	if (attr->qp_state == IBV_QPS_RESET && qp->buffer.rings &&
	    (qp->roce || qp->format.resettable)) {
		purge_cqs(ibqp);
		restart_wq(&qp->sq);
		restart_wq(&qp->rq);
	}
	/* In iWARP mode, SQD is a disconnect. */
	if (attr->qp_state >= (qp->roce ? IBV_QPS_ERR : IBV_QPS_SQD))
		qp->stopped = true;
	else if (attr->qp_state < IBV_QPS_RTR)
		qp->stopped = false;
	return 0;
}

/* Later posts to a QP that has failed may have to ask for their flush. */
static void note_event(struct ibv_context *context,
		       struct ibv_async_event *event)
{
	if (!to_context(context)->caps.qp_format.flushes_itself &&
	    (event->event_type == IBV_EVENT_QP_FATAL ||
	     event->event_type == IBV_EVENT_QP_REQ_ERR ||
	     event->event_type == IBV_EVENT_QP_ACCESS_ERR))
		to_qp(event->element.qp)->stopped = true;
}

static int query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init_attr)
{
	struct ibv_query_qp cmd;

	return tern_result(
		ibv_cmd_query_qp(qp, attr, mask, init_attr, &cmd, sizeof(cmd)));
}

const struct verbs_context_ops tern_qp_ops = {
	.async_event = note_event,
	.create_qp = create_qp,
	.create_qp_ex = create_qp_ex,
	.destroy_qp = destroy_qp,
	.modify_qp = modify_qp,
	.post_recv = tern_post_recv,
	.post_send = tern_post_send,
	.query_qp = query_qp,
};
