/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* How a QP reports to software: by completions and asynchronous events. */
#ifndef TERND_VERBS_QP_REPORT_H
#define TERND_VERBS_QP_REPORT_H

#include "verbs/qp.h"
#include "verbs/status.h"

/**
 * struct completion - The part of a CQE that every opcode has.
 * @cq: The CQ that gets it.
 * @queue: The kind of queue that held the work request.
 * @counter: The work request's place in that queue, or its tag in an SRQ.
 * @opcode: An enum tern_opcode.
 * @error: Why the work request has failed, if it has.
 * @solicited: The sender has asked for an event.
 */
struct completion {
	struct cq *cq;
	enum tern_queue_type queue;
	u16 counter;
	u8 opcode;
	struct error error;
	bool solicited;
};

/* @entry has the opcode's own fields. */
void qp_complete(struct qp *qp, const struct completion *completion,
		 struct tern_cqe *entry);
void qp_post_event(struct qp *qp, enum qp_event kind, enum tern_event type);
/* Raise one of the events that only wide QPs have. */
void qp_post_wide_event(struct qp *qp, enum qp_event kind);

#endif
