// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/qp_report.h"

void qp_complete(struct qp *qp, const struct completion *completion,
		 struct tern_cqe *entry)
{
	entry->header = htobe32(
		FIELD_PREP(TERN_CQE_OPCODE, completion->opcode) |
		FIELD_PREP(TERN_CQE_QUEUE, completion->queue) |
		status_encode(completion->error, completion->queue, qp->wide));
	entry->counter = htobe32(completion->counter);
	entry->qpn = htobe32(qp->qpn);
	cq_push(completion->cq, entry,
		completion->solicited || completion->error.reason);
	/* The caller is in the middle of a request, so the QP fails later. */
	if (completion->cq->failed && qp->wide && qp_can_receive(qp)) {
		qp->lost_completion = true;
		qp_schedule(qp);
	}
}

void qp_post_event(struct qp *qp, enum qp_event kind, enum tern_event type)
{
	eq_post(&qp->engine->aeq, &qp->events[kind],
		FIELD_PREP(TERN_AEQE_TYPE, type), qp->qpn);
}

void qp_post_wide_event(struct qp *qp, enum qp_event kind)
{
	static const enum tern_event types[] = {
		[QP_EVENT_ESTABLISHED] = TERN_EVENT_ESTABLISHED,
		[QP_EVENT_DRAINED] = TERN_EVENT_DRAINED,
		[QP_EVENT_LAST_WQE] = TERN_EVENT_LAST_WQE,
	};

	if (qp->wide)
		qp_post_event(qp, kind, types[kind]);
}
