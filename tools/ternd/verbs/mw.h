/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Memory windows. They share the table and the checks of MRs. */
#ifndef TERND_VERBS_MW_H
#define TERND_VERBS_MW_H

#include "verbs/mr.h"

enum violation mw_bind(const struct qp *qp, const union tern_sqe *sqe);

#endif
