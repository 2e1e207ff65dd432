// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Changing and reporting a QP's state. */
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
	WRITE_ONCE(qp->state, state);
	if (transition.flags & TERN_STOPS) {
		tern_qp_mark_stopped(qp);
	} else if (state < IB_QPS_RTR) {
		WRITE_ONCE(qp->stopped, false);
		WRITE_ONCE(qp->handed_over, false);
	}

	if (!(transition.flags & TERN_RESTARTS))
		return;
	tern_qp_reset_attr(qp);
	if (qp->stock)
		qp->spent = tern_queue_user_record(&qp->sq.queue) ||
			    tern_queue_user_record(&qp->rq.queue);
	else if (!qp->user)
		tern_qp_restart(qp);
}

/* Whether the adapter may be moving data for this QP. */
static bool tern_qp_is_live(const struct tern_qp *qp)
{
	/* Only the errors of RC are sure to stop both queues. */
	if (qp->type == TERN_QP_RC && READ_ONCE(qp->stopped))
		return false;
	if (!tern_is_roce(qp->dev))
		return qp->state == IB_QPS_RTS;
	return qp->state >= IB_QPS_RTR && qp->state != IB_QPS_ERR;
}

/*
 * The adapter has refused to stop a QP with @err. The real one is not known to
 * accept that in every state, so the refusal is fatal only where buffers are at
 * stake. Returns 0 if the QP counts as stopped all the same.
 */
static int tern_qp_stop_refused(struct tern_qp *qp, int err)
{
	if (err == -ENODEV || tern_qp_is_live(qp)) {
		tern_adapter_fail(qp->dev, "a QP could not be stopped");
		return 0;
	}
	if (qp->state == IB_QPS_ERR ||
	    (qp->type == TERN_QP_RC && READ_ONCE(qp->stopped)))
		return 0;
	/* The QP is idle, and nobody could flush a program's receives. */
	if (qp->user)
		return err;
	WRITE_ONCE(qp->flushed_in_software, true);
	return 0;
}

/*
 * After a flush in software the adapter still holds requests whose buffers have
 * gone back, so only a restart of its queues makes the QP usable again.
 */
static bool tern_qp_needs_restart(struct tern_qp *qp)
{
	flush_work(&qp->flush);
	return READ_ONCE(qp->flushed_in_software);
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
	if (to <= IB_QPS_RTS && !(transition.flags & TERN_RESTARTS) &&
	    tern_qp_needs_restart(qp))
		return -EINVAL;
	if (transition.flags & TERN_COMMAND)
		err = tern_is_roce(dev) ?
			      tern_cmd_modify_roce(dev, qp->qpn,
						   transition.code, params) :
			      tern_cmd_modify_iwarp(dev, qp->qpn,
						    transition.code);
	if (err && transition.flags & TERN_STOPS)
		err = tern_qp_stop_refused(qp, err);
	/* ib_core does not try again, and no connection can be made without it. */
	if (err && qp->ibqp.qp_type == IB_QPT_GSI && from < IB_QPS_RTS)
		tern_adapter_fail_soon(dev, "QP 1 could not be started");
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

/**
 * tern_qp_end() - Have the adapter destroy a QP.
 * @qp: the QP, which afterwards is in the error state and reaches no buffer
 *
 * The extended adapter destroys a live QP, and flushes nothing. The base adapter
 * is known to work only if it is told to stop the QP first.
 *
 * Return: the result of the command, for tern_release_object().
 */
int tern_qp_end(struct tern_qp *qp)
{
	const struct tern_transition end = { TERN_ENTERS | TERN_STOPS };
	int err;

	guard(mutex)(&qp->state_lock);
	if (!tern_is_wide(qp->dev))
		tern_qp_move(qp, qp->state, IB_QPS_ERR, NULL);
	err = tern_cmd_destroy_qp(qp->dev, qp->qpn);
	if (err && tern_qp_is_live(qp))
		tern_qp_move(qp, qp->state, IB_QPS_ERR, NULL);
	if (qp->state != IB_QPS_ERR)
		tern_qp_enter(qp, end, IB_QPS_ERR);
	return err;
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
	const struct ib_qp_attr limits = {
		.max_rd_atomic = params->max_reads,
		.max_dest_rd_atomic = params->max_peer_reads,
	};
	struct tern_transition transition;
	int err;

	guard(mutex)(&qp->state_lock);
	transition = tern_qp_connecting(qp);
	if (!(transition.flags & TERN_BY_CM) || tern_is_ending(qp->dev))
		return -ECONNABORTED;
	/* A stream brings its read limits along. */
	if (!params->standard) {
		err = tern_qp_apply_attr(qp, &limits,
					 IB_QP_MAX_QP_RD_ATOMIC |
						 IB_QP_MAX_DEST_RD_ATOMIC);
		if (err)
			return err;
	}
	WRITE_ONCE(qp->handed_over, true);
	err = tern_cmd_connect(qp->dev, qp->qpn, params);
	if (err) {
		WRITE_ONCE(qp->handed_over, false);
		return err;
	}
	if (params->standard) {
		qp->attr.max_rd_atomic = limits.max_rd_atomic;
		qp->attr.max_dest_rd_atomic = limits.max_dest_rd_atomic;
	}
	tern_qp_enter(qp, transition, IB_QPS_RTS);
	return 0;
}

/* The adapter leaves states by itself, after errors. */
static int tern_roce_refresh(struct tern_qp *qp, bool *draining)
{
	enum tern_roce_state state;
	int err = tern_cmd_query_qp(qp->dev, qp->qpn, &state, draining);

	if (!err && (int)state != qp->state) {
		trace_tern_qp_state(qp->dev, qp->qpn, qp->state, state);
		WRITE_ONCE(qp->state, (enum ib_qp_state)state);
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
		err = tern_qp_apply_attr(qp, attr, mask);
	}
	if (mask & IB_QP_STATE && attr->qp_state >= IB_QPS_SQD)
		tern_iwarp_qp_stopped(qp);
	return err;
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
		.event_handler = qp->consumer_handler,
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
