/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 mode. */
#ifndef TERN_ROCE_H
#define TERN_ROCE_H

#include "qp.h"

extern const struct tern_protocol_ops tern_roce_protocol;
int tern_roce_check_gid(const struct ib_gid_attr *attr);
int tern_roce_query_pkey(struct ib_device *ibdev, u32 port, u16 index,
			 u16 *pkey);
void tern_roce_describe_port(const struct tern_dev *dev,
			     struct ib_port_immutable *port);

/* Returns whether the verbs allow this transition with these attributes. */
static inline bool tern_roce_may_modify(const struct tern_qp *qp,
					enum ib_qp_state from,
					enum ib_qp_state to, int mask)
{
	return from <= IB_QPS_ERR && to <= IB_QPS_ERR &&
	       ib_modify_qp_is_ok(from, to, qp->ibqp.qp_type, mask);
}

#endif
