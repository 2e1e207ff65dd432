// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Giving an iWARP QP its rights, its read limits and its connection. */
#include "iwarp_qp.h"
#include "mr.h"

/* iw_cm never grants more than these rights. */
#define TERN_IW_CM_RIGHTS (IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE)

/*
 * rdma_cm passes rights along with each state, but in iWARP mode they say
 * nothing of what a program wants. It passes none until an ID connects, which
 * is all that a client's QP ever gets from librdmacm, and later read and write
 * without atomics. Both therefore stand for all rights.
 */
static bool tern_rights_are_from_cm(const struct tern_qp *qp,
				    const struct ib_qp_attr *attr, int mask)
{
	return mask & IB_QP_STATE && mask & IB_QP_ACCESS_FLAGS &&
	       (attr->qp_access_flags == TERN_IW_CM_RIGHTS ||
		(!attr->qp_access_flags && !qp->handed_over));
}

static struct tern_cmd_iwarp_policy
tern_iwarp_policy(const struct tern_qp *qp, const struct ib_qp_attr *attr)
{
	return (struct tern_cmd_iwarp_policy){
		.qpn = cpu_to_le32(qp->qpn),
		.access = tern_access_bits(attr->qp_access_flags) &
			  ~TERN_ACCESS_LOCAL,
		.max_reads = attr->max_rd_atomic,
		.max_peer_reads = attr->max_dest_rd_atomic,
	};
}

/* Send no command that would change nothing. */
static int tern_update_iwarp_policy(struct tern_qp *qp,
				    const struct ib_qp_attr *next)
{
	struct tern_cmd_iwarp_policy old = tern_iwarp_policy(qp, &qp->attr);
	struct tern_cmd_iwarp_policy new = tern_iwarp_policy(qp, next);

	if (!memcmp(&old, &new, sizeof(new)))
		return 0;
	return tern_cmd_set_iwarp_policy(qp->dev, &new);
}

/**
 * tern_iwarp_set_attr() - Put a whole set of attributes into force.
 * @qp: the QP, whose state lock is held
 * @next: the attributes
 *
 * Return: 0, or the error of the command, which leaves the old attributes.
 */
int tern_iwarp_set_attr(struct tern_qp *qp, const struct ib_qp_attr *next)
{
	int err = 0;

	if (tern_has(qp->dev, TERN_CAP_IWARP_POLICY))
		err = tern_update_iwarp_policy(qp, next);
	if (!err)
		qp->attr = *next;
	return err;
}

/**
 * tern_iwarp_apply_attr() - Put the attributes of a modify verb into force.
 * @qp: the QP, whose state lock is held and whose transition has been made
 * @attr: the attributes
 * @mask: which of them are valid
 *
 * Return: 0, or the error of the command, which leaves the old attributes.
 */
int tern_iwarp_apply_attr(struct tern_qp *qp, const struct ib_qp_attr *attr,
			  int mask)
{
	struct ib_qp_attr next = qp->attr;

	tern_qp_merge_attr(qp, &next, attr, mask);
	if (tern_rights_are_from_cm(qp, attr, mask))
		next.qp_access_flags = tern_all_rights(qp->dev);
	return tern_iwarp_set_attr(qp, &next);
}

static struct tern_transition tern_qp_connecting(struct tern_qp *qp)
{
	return tern_qp_transition(qp, qp->state, IB_QPS_RTS);
}

/**
 * tern_qp_is_idle() - Check whether an iWARP QP can be connected.
 * @qp: the QP, whose state lock is not held
 *
 * Return: whether its state lets the connection manager move it to RTS.
 */
bool tern_qp_is_idle(struct tern_qp *qp)
{
	guard(mutex)(&qp->state_lock);
	return tern_qp_connecting(qp).flags & TERN_BY_CM;
}

/**
 * tern_qp_connect() - Give an iWARP QP its connection, and move it to RTS.
 * @qp: the QP, whose state lock is not held
 * @params: the connection and its read limits
 *
 * Context: may sleep, and waits for the adapter.
 * Return: 0, -ECONNABORTED if the QP is no longer idle or the device is ending,
 * or the error of a command.
 */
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
		err = tern_iwarp_apply_attr(qp, &limits,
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

/**
 * tern_iwarp_fixed_attrs() - Name the QP attributes that the adapter ignores.
 * @dev: an iWARP adapter, whose TCP needs no timeouts or retry counts
 *
 * Return: their mask.
 */
int tern_iwarp_fixed_attrs(const struct tern_dev *dev)
{
	if (tern_has(dev, TERN_CAP_IWARP_POLICY))
		return TERN_POLICY_ATTRS & ~TERN_ACCESS_ATTRS;
	return TERN_POLICY_ATTRS;
}

/**
 * tern_iwarp_query_state() - Report a QP's state, which no command tells.
 * @qp: a QP of an iWARP adapter
 * @attr: receives the state
 *
 * Return: 0.
 */
int tern_iwarp_query_state(struct tern_qp *qp, struct ib_qp_attr *attr)
{
	attr->qp_state = READ_ONCE(qp->stopped) ? IB_QPS_ERR : qp->state;
	return 0;
}
