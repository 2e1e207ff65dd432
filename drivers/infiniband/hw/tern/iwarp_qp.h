/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the iWARP connection manager does to a QP. */
#ifndef TERN_IWARP_QP_H
#define TERN_IWARP_QP_H

#include "cmd.h"
#include "qp.h"

int tern_iwarp_apply_attr(struct tern_qp *qp, const struct ib_qp_attr *attr,
			  int mask);
bool tern_qp_is_idle(struct tern_qp *qp);
int tern_qp_connect(struct tern_qp *qp, const struct tern_iwarp_params *params);
int tern_iwarp_set_attr(struct tern_qp *qp, const struct ib_qp_attr *next);
int tern_iwarp_fixed_attrs(const struct tern_dev *dev);
int tern_iwarp_query_state(struct tern_qp *qp, struct ib_qp_attr *attr);

#endif
