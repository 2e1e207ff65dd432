// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A QP's attributes, apart from its state. The QP keeps those that are in
 * force, which on the base adapter are not those that were asked for.
 */
#include "cmd.h"
#include "mr.h"
#include "qp.h"

/* What the base adapter is taken to apply in RoCEv2 mode */
#define TERN_BASE_TIMEOUT 15
#define TERN_BASE_RETRIES 7
#define TERN_BASE_RNR_TIMER 14

/* All that iw_cm ever grants */
#define TERN_IW_CM_RIGHTS (IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE)

#define TERN_IWARP_POLICY_ATTRS \
	(IB_QP_ACCESS_FLAGS | IB_QP_MAX_QP_RD_ATOMIC | IB_QP_MAX_DEST_RD_ATOMIC)
#define TERN_POLICY_ATTRS                                           \
	(TERN_IWARP_POLICY_ATTRS | IB_QP_PATH_MTU | IB_QP_TIMEOUT | \
	 IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MIN_RNR_TIMER)

int tern_check_attr(const struct tern_qp *qp, const struct ib_qp_attr *attr,
		    int mask)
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

/* The attributes that do not reach this adapter */
static int tern_fixed_attrs(const struct tern_dev *dev)
{
	if (tern_is_roce(dev))
		return dev->features & TERN_FEATURE_POLICY ? 0 :
							     TERN_POLICY_ATTRS;
	if (dev->features & TERN_FEATURE_IWARP_POLICY)
		return TERN_POLICY_ATTRS & ~TERN_IWARP_POLICY_ATTRS;
	return TERN_POLICY_ATTRS;
}

static int tern_all_rights(const struct tern_dev *dev)
{
	return TERN_IW_CM_RIGHTS |
	       (dev->caps.atomics ? IB_ACCESS_REMOTE_ATOMIC : 0);
}

/* Take the attributes that the adapter gives to a new QP. */
void tern_qp_reset_attr(struct tern_qp *qp)
{
	struct ib_qp_attr *attr = &qp->attr;

	*attr = (struct ib_qp_attr){ .cap = attr->cap };
	if (!tern_fixed_attrs(qp->dev) || qp->type != TERN_QP_RC)
		return;
	attr->qp_access_flags = tern_all_rights(qp->dev);
	attr->path_mtu = tern_active_mtu(qp->dev);
	attr->max_rd_atomic = TERN_MAX_READS;
	attr->max_dest_rd_atomic = TERN_MAX_READS;
	attr->rnr_retry = TERN_RNR_FOREVER;
	/* In iWARP mode, repeating what is lost is TCP's affair. */
	if (!tern_is_roce(qp->dev))
		return;
	attr->timeout = TERN_BASE_TIMEOUT;
	attr->retry_cnt = TERN_BASE_RETRIES;
	attr->min_rnr_timer = TERN_BASE_RNR_TIMER;
}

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

/*
 * Finish a modify verb whose transition has been made. In RoCEv2 mode the
 * attributes have gone to the adapter with that transition.
 */
int tern_qp_apply_attr(struct tern_qp *qp, const struct ib_qp_attr *attr,
		       int mask)
{
	int fixed = tern_fixed_attrs(qp->dev), err;
	struct ib_qp_attr next = qp->attr;

	lockdep_assert_held(&qp->state_lock);
	tern_remember_attr(&next, attr, mask & ~fixed);
	if (mask & fixed & IB_QP_PATH_MTU)
		next.path_mtu = tern_active_mtu(qp->dev);
	if (!tern_is_roce(qp->dev)) {
		if (tern_rights_are_from_cm(qp, attr, mask))
			next.qp_access_flags = tern_all_rights(qp->dev);
		err = tern_update_iwarp_policy(qp, &next);
		if (err)
			return err;
	}
	qp->attr = next;
	return 0;
}
