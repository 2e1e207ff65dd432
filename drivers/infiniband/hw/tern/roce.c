// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The protocol operations of RoCEv2. Connections are left to ib_cm. */
#include <linux/if_vlan.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_mad.h>

#include "ah.h"
#include "cmd.h"
#include "mr.h"
#include "qp.h"
#include "roce.h"
#include "trace.h"
#include "transitions.h"

/* The base adapter is assumed to apply these values to every RC QP. */
#define TERN_BASE_TIMEOUT 15
#define TERN_BASE_RETRIES 7
#define TERN_BASE_RNR_TIMER 14

/* The adapter numbers the states of RoCEv2 as the verbs do. */
static_assert((int)TERN_ROCE_ERROR == (int)IB_QPS_ERR);

/**
 * tern_roce_check_gid() - Check whether the adapter can use a new GID.
 * @attr: the GID
 *
 * Return: 0, or -EOPNOTSUPP for a VLAN's, because the adapter cannot tag frames.
 */
int tern_roce_check_gid(const struct ib_gid_attr *attr)
{
	return is_vlan_dev(rcu_dereference_protected(attr->ndev, true)) ?
		       -EOPNOTSUPP :
		       0;
}

static int tern_add_gid(const struct ib_gid_attr *attr, void **context)
{
	return tern_roce_check_gid(attr) ?:
		       tern_cmd_set_gid(to_tern_dev(attr->device), attr->index,
					&attr->gid);
}

static int tern_del_gid(const struct ib_gid_attr *attr, void **context)
{
	return tern_cmd_set_gid(to_tern_dev(attr->device), attr->index, NULL);
}

/**
 * tern_roce_query_pkey() - Report the port's only P_Key.
 * @ibdev: the device
 * @port: the port
 * @index: the index into the table
 * @pkey: receives the key
 *
 * Return: 0, or -EINVAL for any index but 0.
 */
int tern_roce_query_pkey(struct ib_device *ibdev, u32 port, u16 index,
			 u16 *pkey)
{
	if (index)
		return -EINVAL;
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

/* Every command carries the whole policy, as it will be after the modify verb. */
static struct tern_policy tern_next_policy(const struct tern_qp *qp,
					   const struct ib_qp_attr *attr,
					   int mask)
{
	struct ib_qp_attr next = qp->attr;

	tern_qp_merge_attr(qp, &next, attr, mask);
	return (struct tern_policy){
		.access = tern_access_bits(next.qp_access_flags) &
			  ~TERN_ACCESS_LOCAL,
		.mtu = next.path_mtu,
		.timeout = next.timeout,
		.retry_count = next.retry_cnt,
		.rnr_retry = next.rnr_retry,
		.rnr_timer = next.min_rnr_timer,
		.max_reads = next.max_rd_atomic,
		.max_peer_reads = next.max_dest_rd_atomic,
	};
}

/* Pick from a modify verb what the adapter takes. */
static void tern_roce_qp_params(const struct tern_qp *qp,
				const struct ib_qp_attr *attr, int mask,
				struct tern_roce_params *params)
{
	u32 dest_qpn = qp->attr.dest_qp_num;

	*params = (struct tern_roce_params){
		.policy = tern_next_policy(qp, attr, mask),
	};
	if (mask & IB_QP_DEST_QPN) {
		dest_qpn = attr->dest_qp_num;
		params->mask |= TERN_SET_DEST_QPN;
		params->dest_qpn = dest_qpn;
	}
	if (mask & IB_QP_AV) {
		params->mask |= TERN_SET_AV;
		tern_encode_av(&params->av, &attr->ah_attr,
			       rdma_get_udp_sport(attr->ah_attr.grh.flow_label,
						  qp->qpn, dest_qpn));
	}
	if (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify)
		params->mask |= TERN_SET_REPORT_DRAINED;
	if (mask & IB_QP_QKEY) {
		params->mask |= TERN_SET_QKEY;
		params->qkey = attr->qkey;
	}
	if (mask & IB_QP_SQ_PSN) {
		params->mask |= TERN_SET_SEND_PSN;
		params->send_psn = attr->sq_psn & TERN_PSN_MASK;
	}
	if (mask & IB_QP_RQ_PSN) {
		params->mask |= TERN_SET_RECV_PSN;
		params->recv_psn = attr->rq_psn & TERN_PSN_MASK;
	}
}

static int tern_roce_set_state(struct tern_qp *qp, u8 code,
			       const struct ib_qp_attr *attr, int mask)
{
	struct tern_roce_params params;

	if (!attr)
		return tern_cmd_modify_roce(qp->dev, qp->qpn, code, NULL);
	tern_roce_qp_params(qp, attr, mask, &params);
	return tern_cmd_modify_roce(qp->dev, qp->qpn, code, &params);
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

/* The attributes go to the adapter in the command that makes the transition. */
static int tern_roce_modify_qp(struct tern_qp *qp,
			       const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state from, to;
	bool draining;
	int err;

	guard(mutex)(&qp->state_lock);
	from = mask & IB_QP_CUR_STATE ? attr->cur_qp_state : qp->state;
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if (!tern_roce_may_modify(qp, from, to, mask))
		return -EINVAL;
	if (qp->stale_counters && to != IB_QPS_RESET) {
		tern_warn(qp->dev,
			  "QP %u has carried work, and its provider cannot restart it after a reset; create a new QP, or use the tern provider\n",
			  qp->qpn);
		return -EOPNOTSUPP;
	}
	/* Cut to the adapter's width, a larger number would name another QP. */
	if (mask & IB_QP_DEST_QPN &&
	    attr->dest_qp_num > qp->format->max_peer_qpn)
		return -EINVAL;
	err = tern_qp_move(qp, from, to, attr, mask);
	if (err == -EIO && !tern_roce_refresh(qp, &draining) &&
	    qp->state != from)
		return -EINVAL;
	if (!err)
		tern_qp_merge_attr(qp, &qp->attr, attr, mask);
	return err;
}

static int tern_roce_query_state(struct tern_qp *qp, struct ib_qp_attr *attr)
{
	bool draining;
	int err = tern_roce_refresh(qp, &draining);

	if (err)
		return err;
	attr->qp_state = qp->state;
	attr->sq_draining = draining;
	return 0;
}

/**
 * tern_roce_describe_port() - Fill in the constant attributes of a RoCEv2 port.
 * @dev: the adapter
 * @port: receives them
 */
void tern_roce_describe_port(const struct tern_dev *dev,
			     struct ib_port_immutable *port)
{
	port->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	port->gid_tbl_len = dev->caps.max_gids;
	port->pkey_tbl_len = 1;
	port->max_mad_size = IB_MGMT_MAD_SIZE;
}

static enum ib_mtu tern_roce_path_mtu(int netdev_mtu)
{
	return iboe_get_mtu(netdev_mtu) ?: IB_MTU_256;
}

static int tern_roce_fixed_attrs(const struct tern_dev *dev)
{
	return tern_has(dev, TERN_CAP_QP_POLICY) ? 0 : TERN_POLICY_ATTRS;
}

static const struct ib_device_ops tern_roce_ops = {
	.add_gid = tern_add_gid,
	.create_ah = tern_create_ah,
	.del_gid = tern_del_gid,
	.destroy_ah = tern_destroy_ah,
	.query_ah = tern_query_ah,
	.query_pkey = tern_roce_query_pkey,

	INIT_RDMA_OBJ_SIZE(ib_ah, tern_ah, ibah),
};

const struct tern_protocol_ops tern_roce_protocol = {
	.device_ops = &tern_roce_ops,
	.node_type = RDMA_NODE_IB_CA,
	.foreign_extensions = TERN_CAP_IWARP_POLICY | TERN_CAP_TCP_STREAMS,
	/* ib_cm counts the connections itself. */
	.nr_counters = TERN_CM_CONNECTED,
	.qp_types = BIT(TERN_QP_RC) | BIT(TERN_QP_UD) | BIT(TERN_QP_UC) |
		    BIT(TERN_QP_XRC_SEND) | BIT(TERN_QP_XRC_RECV),
	.initial_state = IB_QPS_RESET,
	.live_states = BIT(IB_QPS_RTR) | BIT(IB_QPS_RTS) | BIT(IB_QPS_SQD) |
		       BIT(IB_QPS_SQE),
	.fixed_timeout = TERN_BASE_TIMEOUT,
	.fixed_retry_cnt = TERN_BASE_RETRIES,
	.fixed_rnr_timer = TERN_BASE_RNR_TIMER,

	.describe_port = tern_roce_describe_port,
	.path_mtu = tern_roce_path_mtu,
	.fixed_attrs = tern_roce_fixed_attrs,

	.modify_qp = tern_roce_modify_qp,
	.query_state = tern_roce_query_state,
	.transition = tern_roce_transition,
	.set_state = tern_roce_set_state,
};
