// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A QP's attributes, apart from its state. The QP keeps those that are in
 * force, which on the base adapter are not those that were asked for.
 */
#include "qp.h"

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

static void tern_remember_attr(struct ib_qp_attr *to,
			       const struct ib_qp_attr *from, int mask)
{
#define ATTRIBUTE(bit, field)                                  \
	{                                                      \
		bit, offsetof(struct ib_qp_attr, field),       \
			sizeof_field(struct ib_qp_attr, field) \
	}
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

/* Take the attributes that the adapter gives to a new QP. */
void tern_qp_reset_attr(struct tern_qp *qp)
{
	const struct tern_protocol_ops *protocol = qp->dev->protocol;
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
	int fixed = qp->dev->protocol->fixed_attrs(qp->dev);

	lockdep_assert_held(&qp->state_lock);
	tern_remember_attr(to, from, mask & ~fixed);
	if (mask & fixed & IB_QP_PATH_MTU)
		to->path_mtu = tern_active_mtu(qp->dev);
}
