/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Each file of verbs contributes its operations to the ib_device. */
#ifndef TERN_VERBS_H
#define TERN_VERBS_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops tern_context_ops, tern_pd_ops, tern_mr_ops,
	tern_cq_ops, tern_qp_ops, tern_stats_ops, tern_restrack_ops;

/* Each of these needs a capability of the extended adapter. */
extern const struct ib_device_ops tern_cq_modify_ops, tern_rereg_mr_ops,
	tern_mw_ops, tern_srq_ops, tern_xrcd_ops, tern_datagram_ops;

#endif
