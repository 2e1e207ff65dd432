/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* When a QP works: after a doorbell, in its turns, and when its timer expires. */
#ifndef TERND_VERBS_QP_TASK_H
#define TERND_VERBS_QP_TASK_H

#include "verbs/qp.h"

void qp_task_init(struct qp *qp);
void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi);
/* The SQ's producer index has advanced. */
void qp_sends_posted(struct qp *qp);

#endif
