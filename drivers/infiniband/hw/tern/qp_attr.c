// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A QP's attributes, apart from its state. The QP records the values that are
 * in force. The base adapter ignores several attributes, so these can differ
 * from the values that were asked for.
 */
#include "qp.h"

/**
 * tern_check_attr() - Check that the attributes of a modify verb are within
 *	range.
 * @qp: the QP
 * @attr: the attributes
 * @mask: which of the attributes are valid
 *
 * Return: 0, -EOPNOTSUPP if the QP lacks an attribute, or -EINVAL.
 */
int tern_check_attr(const struct tern_qp *qp, const struct ib_qp_attr *attr,
		    int mask)
{
	if (mask & ~IB_QP_ATTR_STANDARD_BITS || mask & IB_QP_ALT_PATH ||
	    mask & IB_QP_CAP ||
	    (mask & IB_QP_PATH_MIG_STATE &&
	     attr->path_mig_state != IB_MIG_MIGRATED) ||
	    (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify &&
	     !(qp->format->events & BIT(TERN_EVENT_DRAINED))))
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

static void tern_copy_attr(struct ib_qp_attr *to, const struct ib_qp_attr *from,
			   int mask)
{
	if (mask & IB_QP_ACCESS_FLAGS)
		to->qp_access_flags = from->qp_access_flags;
	if (mask & IB_QP_PORT)
		to->port_num = from->port_num;
	if (mask & IB_QP_QKEY)
		to->qkey = from->qkey;
	if (mask & IB_QP_AV)
		to->ah_attr = from->ah_attr;
	if (mask & IB_QP_PATH_MTU)
		to->path_mtu = from->path_mtu;
	if (mask & IB_QP_TIMEOUT)
		to->timeout = from->timeout;
	if (mask & IB_QP_RETRY_CNT)
		to->retry_cnt = from->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		to->rnr_retry = from->rnr_retry;
	if (mask & IB_QP_RQ_PSN)
		to->rq_psn = from->rq_psn;
	if (mask & IB_QP_SQ_PSN)
		to->sq_psn = from->sq_psn;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		to->max_rd_atomic = from->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		to->max_dest_rd_atomic = from->max_dest_rd_atomic;
	if (mask & IB_QP_MIN_RNR_TIMER)
		to->min_rnr_timer = from->min_rnr_timer;
	if (mask & IB_QP_DEST_QPN)
		to->dest_qp_num = from->dest_qp_num;
	/* The reference to the GID's attributes belongs to the caller. */
	to->ah_attr.grh.sgid_attr = NULL;
}

/**
 * tern_qp_reset_attr() - Record the attributes that the adapter gives a new
 *	QP.
 * @qp: the QP
 */
void tern_qp_reset_attr(struct tern_qp *qp)
{
	const struct tern_protocol_ops *protocol = qp->protocol;
	struct ib_qp_attr *attr = &qp->attr;

	*attr = (struct ib_qp_attr){ .cap = attr->cap };
	if (!protocol->fixed_attrs(qp->dev) || qp->type != TERN_QP_RC)
		return;
	attr->qp_access_flags = tern_all_rights(qp->dev);
	attr->path_mtu = tern_active_mtu(qp->dev);
	attr->max_rd_atomic = TERN_MAX_READS;
	attr->max_dest_rd_atomic = TERN_MAX_READS;
	attr->rnr_retry = TERN_RNR_FOREVER;
	attr->timeout = protocol->fixed_timeout;
	attr->retry_cnt = protocol->fixed_retry_cnt;
	attr->min_rnr_timer = protocol->fixed_rnr_timer;
}

/**
 * tern_qp_merge_attr() - Work out the attributes that a modify verb leaves.
 * @qp: the QP, whose state lock is held
 * @to: holds the attributes that are in force, and receives the new ones
 * @from: the attributes of the verb
 * @mask: which of them are valid; those that the adapter ignores are left out
 */
void tern_qp_merge_attr(const struct tern_qp *qp, struct ib_qp_attr *to,
			const struct ib_qp_attr *from, int mask)
{
	int fixed = qp->protocol->fixed_attrs(qp->dev);

	lockdep_assert_held(&qp->state_lock);
	tern_copy_attr(to, from, mask & ~fixed);
	if (mask & fixed & IB_QP_PATH_MTU)
		to->path_mtu = tern_active_mtu(qp->dev);
}
