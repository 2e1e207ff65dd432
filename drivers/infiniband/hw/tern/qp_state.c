// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Changing and reporting a QP's state. */
#include <rdma/uverbs_ioctl.h>

#include "cmd.h"
#include "qp.h"
#include "trace.h"

/**
 * tern_qp_enter() - Record a transition that the adapter has made or need
 *	not see.
 * @qp: the QP, whose state lock is held
 * @transition: what the change involves
 * @state: the new state
 */
void tern_qp_enter(struct tern_qp *qp, struct tern_transition transition,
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
		qp->stale_counters = tern_queue_user_record(&qp->sq.queue) ||
				     tern_queue_user_record(&qp->rq.queue);
	else if (!qp->user)
		tern_qp_restart(qp);
}

/* Returns whether the adapter may be moving data for this QP. */
static bool tern_qp_is_live(const struct tern_qp *qp)
{
	/* Only the errors of RC are sure to stop both queues. */
	if (qp->type == TERN_QP_RC && READ_ONCE(qp->stopped))
		return false;
	return qp->protocol->live_states & BIT(qp->state);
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

/**
 * tern_qp_move() - Change a QP's state, on the adapter and in the driver.
 * @qp: the QP, whose state lock is held
 * @from: the state that it is taken to be in
 * @to: the new state
 * @attr: the attributes of the modify verb, or NULL
 * @mask: which of the attributes are valid
 *
 * Return: 0, -EINVAL if the change is not allowed, or the command's error.
 */
int tern_qp_move(struct tern_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
		 const struct ib_qp_attr *attr, int mask)
{
	struct tern_dev *dev = qp->dev;
	struct tern_transition transition = tern_qp_transition(qp, from, to);
	int err = 0;

	if (!(transition.flags & TERN_ALLOWED))
		return -EINVAL;
	if (to >= IB_QPS_INIT && to <= IB_QPS_RTS && tern_is_ending(dev))
		return -ENODEV;
	if (to <= IB_QPS_RTS && !(transition.flags & TERN_RESTARTS) &&
	    tern_qp_needs_restart(qp))
		return -EINVAL;
	if (transition.flags & TERN_COMMAND)
		err = qp->protocol->set_state(qp, transition.code, attr, mask);
	if (err && transition.flags & TERN_STOPS)
		err = tern_qp_stop_refused(qp, err);
	/* ib_core does not try again, and no connection can be made without QP 1. */
	if (err && qp->ibqp.qp_type == IB_QPT_GSI && from < IB_QPS_RTS)
		tern_adapter_fail_soon(dev, "QP 1 could not be started");
	if (!err)
		tern_qp_enter(qp, transition, to);
	return err;
}

/**
 * tern_qp_stop() - Stop a QP, so that its work is flushed.
 * @qp: the QP, whose state lock is not held
 * @state: IB_QPS_ERR, or IB_QPS_SQD to close an iWARP connection in order
 */
void tern_qp_stop(struct tern_qp *qp, enum ib_qp_state state)
{
	guard(mutex)(&qp->state_lock);
	tern_qp_move(qp, qp->state, state, NULL, 0);
}

static int tern_qp_remove_hw(struct tern_qp *qp)
{
	if (!tern_qp_is_emulated(qp))
		return tern_cmd_destroy_qp(qp->dev, qp->qpn);
	qp->protocol->destroy_emulated(qp);
	return 0;
}

/**
 * tern_qp_destroy_hw() - Have the adapter destroy a QP.
 * @qp: the QP, which afterwards is in the error state and reaches no buffer
 *
 * The extended adapter destroys a live QP, and flushes nothing. The base adapter
 * is known to work only if it is told to stop the QP first.
 *
 * Return: the result of the command, for tern_release_object().
 */
int tern_qp_destroy_hw(struct tern_qp *qp)
{
	const struct tern_transition end = { TERN_ENTERS | TERN_STOPS };
	int err;

	guard(mutex)(&qp->state_lock);
	if (!tern_has(qp->dev, TERN_CAP_DESTROY_LIVE_QP))
		tern_qp_move(qp, qp->state, IB_QPS_ERR, NULL, 0);
	err = tern_qp_remove_hw(qp);
	if (err && tern_qp_is_live(qp))
		tern_qp_move(qp, qp->state, IB_QPS_ERR, NULL, 0);
	if (qp->state != IB_QPS_ERR)
		tern_qp_enter(qp, end, IB_QPS_ERR);
	return err;
}

/**
 * tern_modify_qp() - Carry out the modify verb.
 * @ibqp: the QP
 * @attr: the attributes
 * @mask: which of the attributes are valid
 * @udata: the driver data of the verb, or NULL for a caller in the kernel
 *
 * Return: 0 or a negative errno.
 */
int tern_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		   struct ib_udata *udata)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	int err = ib_no_udata_io(udata) ?: tern_check_attr(qp, attr, mask);

	return err ?: qp->protocol->modify_qp(qp, attr, mask);
}

/**
 * tern_query_qp() - Report a QP's state and the attributes that are in
 *	force.
 * @ibqp: the QP
 * @attr: receives them
 * @mask: is ignored, because all attributes are reported
 * @init_attr: receives the attributes that it was created with
 *
 * Return: 0 or a negative errno.
 */
int tern_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		  struct ib_qp_init_attr *init_attr)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	int err;

	guard(mutex)(&qp->state_lock);
	*attr = qp->attr;
	err = qp->protocol->query_state(qp, attr);
	if (err)
		return err;
	attr->cur_qp_state = attr->qp_state;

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
