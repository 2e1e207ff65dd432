// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Changing and reporting a QP's state and attributes. */
#include "cmd.h"
#include "iwarp.h"
#include "qp.h"
#include "roce.h"
#include "trace.h"

/* The adapter numbers the states of RoCEv2 as the verbs do. */
static_assert((int)TERN_ROCE_ERROR == (int)IB_QPS_ERR);

/* Follow a transition that the adapter has accepted, or need not see. */
static void tern_qp_enter(struct tern_qp *qp, struct tern_transition transition,
			  enum ib_qp_state state)
{
	lockdep_assert_held(&qp->state_lock);
	if (!(transition.flags & TERN_ENTERS))
		return;
	trace_tern_qp_state(qp->dev, qp->qpn, qp->state, state);
	qp->state = state;
	if (transition.flags & TERN_STOPS)
		tern_qp_mark_stopped(qp);
	else if (state < IB_QPS_RTR)
		WRITE_ONCE(qp->stopped, false);

	if (!(transition.flags & TERN_RESTARTS))
		return;
	qp->attr = (struct ib_qp_attr){ .cap = qp->attr.cap };
	if (qp->stock)
		qp->spent = tern_queue_was_rung(&qp->sq.queue) ||
			    tern_queue_was_rung(&qp->rq.queue);
	else if (!qp->user)
		tern_qp_restart(qp);
}

static int tern_qp_move(struct tern_qp *qp, enum ib_qp_state from,
			enum ib_qp_state to,
			const struct tern_roce_params *params)
{
	struct tern_dev *dev = qp->dev;
	struct tern_transition transition =
		tern_transition(dev->protocol, qp->wide, from, to);
	int err = 0;

	if (!(transition.flags & TERN_ALLOWED))
		return -EINVAL;
	if (to >= IB_QPS_INIT && to <= IB_QPS_RTS && tern_is_ending(dev))
		return -ENODEV;
	if (transition.flags & TERN_COMMAND)
		err = tern_is_roce(dev) ?
			      tern_cmd_modify_roce(dev, qp->qpn,
						   transition.code, params) :
			      tern_cmd_modify_iwarp(dev, qp->qpn,
						    transition.code);
	/* Nobody may be left waiting for a QP that could not be stopped. */
	if (err && transition.flags & TERN_STOPS) {
		tern_adapter_fail(dev, "a QP could not be stopped");
		err = 0;
	}
	if (!err)
		tern_qp_enter(qp, transition, to);
	return err;
}

/* Move to IB_QPS_ERR or, in iWARP mode, to IB_QPS_SQD. */
void tern_qp_stop(struct tern_qp *qp, enum ib_qp_state state)
{
	guard(mutex)(&qp->state_lock);
	tern_qp_move(qp, qp->state, state, NULL);
}

static struct tern_transition tern_qp_connecting(struct tern_qp *qp)
{
	return tern_transition(TERN_PROTOCOL_IWARP, qp->wide, qp->state,
			       IB_QPS_RTS);
}

/* Whether an iWARP QP can be connected. */
bool tern_qp_is_idle(struct tern_qp *qp)
{
	guard(mutex)(&qp->state_lock);
	return tern_qp_connecting(qp).flags & TERN_BY_CM;
}

/* Hand an iWARP QP its TCP connection. */
int tern_qp_connect(struct tern_qp *qp, const struct tern_iwarp_params *params)
{
	struct tern_transition transition;
	int err;

	guard(mutex)(&qp->state_lock);
	transition = tern_qp_connecting(qp);
	if (!(transition.flags & TERN_BY_CM) || tern_is_ending(qp->dev))
		return -ECONNABORTED;
	err = tern_cmd_connect(qp->dev, qp->qpn, params);
	if (!err)
		tern_qp_enter(qp, transition, IB_QPS_RTS);
	return err;
}

/* The adapter leaves states by itself, after errors. */
static int tern_roce_refresh(struct tern_qp *qp, bool *draining)
{
	enum tern_roce_state state;
	int err = tern_cmd_query_qp(qp->dev, qp->qpn, &state, draining);

	if (!err && (int)state != qp->state) {
		trace_tern_qp_state(qp->dev, qp->qpn, qp->state, state);
		qp->state = (enum ib_qp_state)state;
	}
	return err;
}

static int tern_modify_roce(struct tern_qp *qp, const struct ib_qp_attr *attr,
			    int mask)
{
	enum ib_qp_state from = mask & IB_QP_CUR_STATE ? attr->cur_qp_state :
							 qp->state;
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : from;
	struct tern_roce_params params;
	bool draining;
	int err;

	if (from > IB_QPS_ERR || to > IB_QPS_ERR ||
	    !ib_modify_qp_is_ok(from, to, qp->ibqp.qp_type, mask))
		return -EINVAL;
	if (qp->spent && to != IB_QPS_RESET) {
		tern_warn(
			qp->dev,
			"QP %u has carried work, and its provider cannot restart it after a reset; create a new QP, or use the tern provider\n",
			qp->qpn);
		return -EOPNOTSUPP;
	}
	err = tern_roce_qp_params(qp, attr, mask, &params) ?:
		      tern_qp_move(qp, from, to, &params);
	if (err == -EIO && !tern_roce_refresh(qp, &draining) &&
	    qp->state != from)
		return -EINVAL;
	return err;
}

static int tern_modify_iwarp(struct tern_qp *qp, const struct ib_qp_attr *attr,
			     int mask)
{
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : qp->state;

	if (mask & (IB_QP_AV | IB_QP_DEST_QPN) ||
	    tern_transition(TERN_PROTOCOL_IWARP, qp->wide, qp->state, to).flags &
		    TERN_BY_CM) {
		tern_warn(
			qp->dev,
			"%s tried to connect an iWARP QP by hand; use rdma_cm (in perftest, -R)\n",
			current->comm);
		return -EOPNOTSUPP;
	}
	return tern_qp_move(qp, qp->state, to, NULL);
}

static int tern_check_attr(const struct tern_qp *qp,
			   const struct ib_qp_attr *attr, int mask)
{
	if (mask & ~IB_QP_ATTR_STANDARD_BITS || mask & IB_QP_ALT_PATH ||
	    mask & IB_QP_CAP ||
	    (mask & IB_QP_PATH_MIG_STATE &&
	     attr->path_mig_state != IB_MIG_MIGRATED) ||
	    (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify &&
	     !(qp->wide && tern_is_roce(qp->dev))))
		return -EOPNOTSUPP;
	if ((mask & IB_QP_PORT && attr->port_num != TERN_PORT) ||
	    (mask & IB_QP_PKEY_INDEX && attr->pkey_index) ||
	    (mask & IB_QP_PATH_MTU && ib_mtu_enum_to_int(attr->path_mtu) < 0) ||
	    (mask & IB_QP_MAX_QP_RD_ATOMIC &&
	     attr->max_rd_atomic > TERN_MAX_READS) ||
	    (mask & IB_QP_MAX_DEST_RD_ATOMIC &&
	     attr->max_dest_rd_atomic > TERN_MAX_READS) ||
	    (mask & IB_QP_TIMEOUT && attr->timeout > 31) ||
	    (mask & IB_QP_MIN_RNR_TIMER && attr->min_rnr_timer > 31) ||
	    (mask & IB_QP_RETRY_CNT && attr->retry_cnt > 7) ||
	    (mask & IB_QP_RNR_RETRY && attr->rnr_retry > 7))
		return -EINVAL;
	return 0;
}

static void tern_remember_attr(struct ib_qp_attr *to,
			       const struct ib_qp_attr *from, int mask)
{
#define ATTRIBUTE(bit, field)                      \
	{ bit, offsetof(struct ib_qp_attr, field), \
	  sizeof_field(struct ib_qp_attr, field) }
	static const struct {
		int bit;
		u16 offset, size;
	} attributes[] = {
		ATTRIBUTE(IB_QP_ACCESS_FLAGS, qp_access_flags),
		ATTRIBUTE(IB_QP_PORT, port_num),
		ATTRIBUTE(IB_QP_QKEY, qkey),
		ATTRIBUTE(IB_QP_AV, ah_attr),
		ATTRIBUTE(IB_QP_PATH_MTU, path_mtu),
		ATTRIBUTE(IB_QP_TIMEOUT, timeout),
		ATTRIBUTE(IB_QP_RETRY_CNT, retry_cnt),
		ATTRIBUTE(IB_QP_RNR_RETRY, rnr_retry),
		ATTRIBUTE(IB_QP_RQ_PSN, rq_psn),
		ATTRIBUTE(IB_QP_SQ_PSN, sq_psn),
		ATTRIBUTE(IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic),
		ATTRIBUTE(IB_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic),
		ATTRIBUTE(IB_QP_MIN_RNR_TIMER, min_rnr_timer),
		ATTRIBUTE(IB_QP_DEST_QPN, dest_qp_num),
	};

	for (int i = 0; i < ARRAY_SIZE(attributes); i++)
		if (mask & attributes[i].bit)
			memcpy((void *)to + attributes[i].offset,
			       (void *)from + attributes[i].offset,
			       attributes[i].size);
	/* That reference is the caller's. */
	to->ah_attr.grh.sgid_attr = NULL;
}

int tern_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		   struct ib_udata *udata)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	int err = tern_check_attr(qp, attr, mask);

	if (err)
		return err;
	/* An iWARP QP must lose its connection before it starts again. */
	if (!tern_is_roce(qp->dev) && qp->wide && mask & IB_QP_STATE &&
	    attr->qp_state == IB_QPS_RESET) {
		tern_qp_stop(qp, IB_QPS_SQD);
		tern_iwarp_qp_stopped(qp);
	}
	scoped_guard(mutex, &qp->state_lock) {
		err = tern_is_roce(qp->dev) ? tern_modify_roce(qp, attr, mask) :
					      tern_modify_iwarp(qp, attr, mask);
		if (err)
			return err;
		tern_remember_attr(&qp->attr, attr, mask);
	}
	if (mask & IB_QP_STATE && attr->qp_state >= IB_QPS_SQD)
		tern_iwarp_qp_stopped(qp);
	return 0;
}

int tern_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		  struct ib_qp_init_attr *init_attr)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	bool roce = tern_is_roce(qp->dev), draining = false;

	guard(mutex)(&qp->state_lock);
	if (roce) {
		int err = tern_roce_refresh(qp, &draining);

		if (err)
			return err;
	}
	*attr = qp->attr;
	attr->qp_state = !roce && READ_ONCE(qp->stopped) ? IB_QPS_ERR :
							   qp->state;
	attr->cur_qp_state = attr->qp_state;
	attr->sq_draining = draining;

	*init_attr = (struct ib_qp_init_attr){
		.event_handler = ibqp->registered_event_handler,
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.xrcd = ibqp->xrcd,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR :
						IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.port_num = TERN_PORT,
	};
	return 0;
}
