/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The changes of a QP's state, which commands and errors cause. */
#ifndef TERND_VERBS_QP_STATE_H
#define TERND_VERBS_QP_STATE_H

#include "verbs/qp.h"

/* Give the QP the attributes that apply until its driver sets others. */
void qp_reset_policy(struct qp *qp);
/* Return whether software may ask for this state now. */
bool qp_may_enter(const struct qp *qp, u32 state);
/* Move to the state that software has asked for. */
void qp_set_state(struct qp *qp, enum tern_roce_state state);
/* Move to the error state. The caller reports the error. */
void qp_enter_error(struct qp *qp);
/* Raise an asynchronous event, and move to the error state. */
void qp_fail(struct qp *qp, enum tern_event event);
/* A request has failed. That stops the SQ, and on a reliable QP the RQ too. */
void qp_fail_sq(struct qp *qp);
/* Abandon whatever is under way, in both directions. */
void qp_disconnect(struct qp *qp, enum stop_cause cause);
/* Complete the work requests of the queues that an error has stopped. */
void qp_flush_stopped_queues(struct qp *qp);

#endif
