// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The protocol operations of iWARP. */
#include "iwarp.h"
#include "iwarp_qp.h"
#include "transitions.h"

#define TERN_BY_HAND \
	"%s tried to connect an iWARP QP by hand; use rdma_cm (in perftest, -R)\n"

static void tern_iwarp_describe_port(const struct tern_dev *dev,
				     struct ib_port_immutable *port)
{
	port->core_cap_flags = RDMA_CORE_PORT_IWARP;
	port->gid_tbl_len = 1;
}

static void tern_iwarp_init_qp(struct tern_qp *qp)
{
	INIT_WORK(&qp->hang_up, tern_iwarp_hang_up);
}

static void tern_iwarp_cleanup_qp(struct tern_qp *qp)
{
	cancel_work_sync(&qp->hang_up);
}

static int tern_iwarp_set_state(struct tern_qp *qp, u8 code,
				const struct ib_qp_attr *attr, int mask)
{
	return tern_cmd_modify_iwarp(qp->dev, qp->qpn, code);
}

static int tern_iwarp_move(struct tern_qp *qp, const struct ib_qp_attr *attr,
			   int mask)
{
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : qp->state;

	if (mask & (IB_QP_AV | IB_QP_DEST_QPN) ||
	    tern_qp_transition(qp, qp->state, to).flags & TERN_BY_CM) {
		tern_warn(qp->dev, TERN_BY_HAND, current->comm);
		return -EOPNOTSUPP;
	}
	return tern_qp_move(qp, qp->state, to, NULL, 0);
}

static int tern_iwarp_modify_qp(struct tern_qp *qp,
				const struct ib_qp_attr *attr, int mask)
{
	int err;

	/* IB_QPS_SQD closes the connection, so there is no drain to report. */
	if (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify)
		return -EOPNOTSUPP;
	/* A QP must lose its connection before it starts again. */
	if (qp->format->resettable && mask & IB_QP_STATE &&
	    attr->qp_state == IB_QPS_RESET) {
		tern_qp_stop(qp, IB_QPS_SQD);
		tern_iwarp_qp_stopped(qp);
	}
	scoped_guard(mutex, &qp->state_lock) {
		err = tern_iwarp_move(qp, attr, mask);
		if (err)
			return err;
		err = tern_iwarp_apply_attr(qp, attr, mask);
	}
	if (mask & IB_QP_STATE && attr->qp_state >= IB_QPS_SQD)
		tern_iwarp_qp_stopped(qp);
	return err;
}

static bool tern_iwarp_qp_event(struct tern_qp *qp, enum tern_event type)
{
	if (type != TERN_EVENT_CLOSED ||
	    !tern_has(qp->dev, TERN_CAP_TCP_STREAMS))
		return false;
	tern_qp_mark_stopped(qp);
	queue_work(qp->dev->iwarp->wq, &qp->hang_up);
	return true;
}

const struct tern_protocol_ops tern_iwarp_protocol = {
	.device_ops = &tern_iwarp_ops,
	.node_type = RDMA_NODE_RNIC,
	.foreign_extensions = TERN_CAP_QP_POLICY | TERN_CAP_XRC |
			      TERN_CAP_DATAGRAMS,
	.nr_counters = TERN_COUNTERS,
	.qp_types = BIT(TERN_QP_RC),
	/* An idle QP is in INIT by convention, and one in RESET is as idle. */
	.initial_state = IB_QPS_INIT,
	.receives_in_reset = true,
	.live_states = BIT(IB_QPS_RTS),

	.init = tern_iwarp_init,
	.cleanup = tern_iwarp_cleanup,
	.netdev_moved = tern_ports_netdev_moved,
	.describe_port = tern_iwarp_describe_port,
	.path_mtu = ib_mtu_int_to_enum,
	.fixed_attrs = tern_iwarp_fixed_attrs,

	.init_qp = tern_iwarp_init_qp,
	.disconnect_qp = tern_iwarp_qp_stopped,
	.cleanup_qp = tern_iwarp_cleanup_qp,
	.modify_qp = tern_iwarp_modify_qp,
	.query_state = tern_iwarp_query_state,
	.transition = tern_iwarp_transition,
	.set_state = tern_iwarp_set_state,
	.qp_event = tern_iwarp_qp_event,
};
