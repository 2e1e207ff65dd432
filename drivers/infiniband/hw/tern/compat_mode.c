// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The protocol operations of compat mode.
 *
 * The adapter knows nothing of this mode, and gets the commands of iWARP. When a
 * QP moves to RTR, the driver makes up a TCP connection from the two addresses
 * and QPNs, and the peer's driver makes up its mirror image. Programs can thus
 * connect QPs by hand, and ib_cm connects them over a QP 1 in software.
 */
#include <linux/random.h>

#include "ah.h"
#include "compat_mode.h"
#include "compat_ports.h"
#include "gsi.h"
#include "iwarp_qp.h"
#include "roce.h"
#include "transitions.h"

/* The vendor's driver has these values. */
#define TERN_COMPAT_GIDS 16
#define TERN_COMPAT_RETRANSMISSIONS 24

#define TERN_COMPAT_AHS BIT(16)
/* Above these bits, a peer with the vendor's driver may have its qpn_domain. */
#define TERN_COMPAT_QPN GENMASK(16, 0)

/* The vendor's driver sends both commands, and carries on if they fail. */
static int tern_compat_init(struct tern_dev *dev)
{
	tern_cmd_set_attribute(dev, TERN_ATTRIBUTE_DELAYED_ACKS, false);
	tern_cmd_set_retransmissions(dev, TERN_COMPAT_RETRANSMISSIONS);
	dev->caps.max_ahs = TERN_COMPAT_AHS;
	tern_ids_set_range(&dev->ahs, 1, dev->caps.max_ahs);
	/* QPNs choose the ports, which should differ from those before a restart. */
	dev->qps.next = get_random_u32_inclusive(dev->qps.limit.min,
						 dev->qps.limit.max);
	return tern_gsi_init(dev);
}

static void tern_compat_describe_port(const struct tern_dev *dev,
				      struct ib_port_immutable *port)
{
	tern_roce_describe_port(dev, port);
	port->gid_tbl_len = TERN_COMPAT_GIDS;
}

static int tern_compat_add_gid(const struct ib_gid_attr *attr, void **context)
{
	return tern_roce_check_gid(attr);
}

static int tern_compat_del_gid(const struct ib_gid_attr *attr, void **context)
{
	return 0;
}

static int tern_compat_describe(struct tern_qp *qp,
				const struct ib_qp_attr *attr,
				struct tern_connection *connection)
{
	struct tern_compat_end local = { .qpn = qp->qpn },
			       remote = { .qpn = attr->dest_qp_num };
	struct tern_dev *dev = qp->dev;

	if (remote.qpn > TERN_COOKIE_QPN)
		return -EINVAL;
	if (tern_ipv4_ends(&attr->ah_attr, &local.addr, &remote.addr)) {
		tern_warn(dev,
			  "%s chose an IPv6 GID, but compat mode has only IPv4; see 'ibv_devinfo -v' for the index\n",
			  current->comm);
		return -EAFNOSUPPORT;
	}
	if (qp->cookie != qp->qpn) {
		tern_warn(dev,
			  "compat mode needs an adapter whose cookies are QPNs\n");
		return -EOPNOTSUPP;
	}
	*connection = tern_compat_connection(local, remote,
					     tern_parameters.reserve_ports_base,
					     tern_parameters.port_select_rule);
	if (dev->caps.max_qps - 1 <= TERN_COMPAT_QPN)
		connection->peer_cookie &= cpu_to_le32(TERN_COMPAT_QPN);
	return 0;
}

static int tern_compat_set_state(struct tern_qp *qp, u8 code,
				 const struct ib_qp_attr *attr, int mask)
{
	struct tern_iwarp_params params = { .congestion =
						    qp->dev->caps.congestion };
	const struct tern_connection *connection = &params.connection;
	int err;

	if (code != TERN_IWARP_RTS)
		return tern_cmd_modify_iwarp(qp->dev, qp->qpn, code);
	err = tern_compat_describe(qp, attr, &params.connection);
	if (err)
		return err;
	if (connection->local_addr == connection->remote_addr &&
	    attr->dest_qp_num == qp->qpn)
		tern_warn(qp->dev,
			  "QP %u is connected to itself, and so carries nothing in compat mode\n",
			  qp->qpn);
	return tern_cmd_connect(qp->dev, qp->qpn, &params);
}

/* Returns the state that is asked for, or a negative errno. */
static int tern_compat_target(struct tern_qp *qp, enum ib_qp_state from,
			      const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : from;

	if (!tern_roce_may_modify(qp, from, to, mask))
		return -EINVAL;
	if (tern_qp_transition(qp, from, to).flags & TERN_ALLOWED)
		return to;
	if (to == IB_QPS_RESET)
		tern_warn(qp->dev,
			  "%s tried to reset a QP, which this adapter cannot do in compat mode; create a new QP\n",
			  current->comm);
	return -EOPNOTSUPP;
}

/* The rights must be in force before the connection is. */
static int tern_compat_modify_qp(struct tern_qp *qp,
				 const struct ib_qp_attr *attr, int mask)
{
	struct ib_qp_attr old, next;
	int to, err;

	guard(mutex)(&qp->state_lock);
	if (mask & IB_QP_CUR_STATE && attr->cur_qp_state != qp->state)
		return -EINVAL;
	to = tern_compat_target(qp, qp->state, attr, mask);
	if (to < 0)
		return to;
	old = qp->attr;
	next = old;
	tern_qp_merge_attr(qp, &next, attr, mask);
	err = tern_iwarp_set_attr(qp, &next);
	if (err)
		return err;
	err = tern_qp_move(qp, qp->state, to, attr, mask);
	if (err)
		tern_iwarp_set_attr(qp, &old);
	return err;
}

/* After a failed send, ib_core claims that the QP is in IB_QPS_SQE. */
static int tern_gsi_modify_qp(struct tern_qp *qp, const struct ib_qp_attr *attr,
			      int mask)
{
	enum ib_qp_state from;
	int to, err;

	guard(mutex)(&qp->state_lock);
	from = mask & IB_QP_CUR_STATE && qp->state == IB_QPS_RTS ?
		       attr->cur_qp_state :
		       qp->state;
	to = tern_compat_target(qp, from, attr, mask);
	if (to < 0)
		return to;
	err = tern_qp_move(qp, from, to, attr, mask);
	if (!err)
		tern_qp_merge_attr(qp, &qp->attr, attr, mask);
	return err;
}

static const struct tern_protocol_ops tern_gsi_protocol = {
	.qp_types = BIT(TERN_QP_UD),
	.initial_state = IB_QPS_RESET,
	.fixed_attrs = tern_iwarp_fixed_attrs,
	.create_emulated = tern_gsi_create,
	.destroy_emulated = tern_gsi_destroy,
	.ring_emulated = tern_gsi_doorbell,
	.modify_qp = tern_gsi_modify_qp,
	.query_state = tern_iwarp_query_state,
	.transition = tern_roce_transition,
	.set_state = tern_gsi_set_state,
};

static const struct ib_device_ops tern_compat_ops = {
	.add_gid = tern_compat_add_gid,
	.create_ah = tern_gsi_create_ah,
	.del_gid = tern_compat_del_gid,
	.destroy_ah = tern_gsi_destroy_ah,
	.query_ah = tern_query_ah,
	.query_pkey = tern_roce_query_pkey,

	INIT_RDMA_OBJ_SIZE(ib_ah, tern_ah, ibah),
};

const struct tern_protocol_ops tern_compat_protocol = {
	.device_ops = &tern_compat_ops,
	.gsi = &tern_gsi_protocol,
	.node_type = RDMA_NODE_IB_CA,
	.foreign_extensions = TERN_CAP_QP_POLICY | TERN_CAP_TCP_STREAMS |
			      TERN_CAP_XRC | TERN_CAP_DATAGRAMS,
	.nr_counters = TERN_GSI_COUNTERS,
	.qp_types = BIT(TERN_QP_RC),
	.initial_state = IB_QPS_RESET,
	.live_states = BIT(IB_QPS_RTR) | BIT(IB_QPS_RTS),
	.sinks_need_remote_write = true,
	.init = tern_compat_init,
	.cleanup = tern_gsi_cleanup,
	.netdev_moved = tern_gsi_follow_netdev,
	.describe_port = tern_compat_describe_port,
	.path_mtu = ib_mtu_int_to_enum,
	.fixed_attrs = tern_iwarp_fixed_attrs,
	.modify_qp = tern_compat_modify_qp,
	.query_state = tern_iwarp_query_state,
	.transition = tern_compat_transition,
	.set_state = tern_compat_set_state,
};
