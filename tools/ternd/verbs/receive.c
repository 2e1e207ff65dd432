// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/qp_report.h"
#include "verbs/srq.h"

static bool read_rqe(struct address_space *space, const struct work_queue *wq,
		     struct tern_rqe *rqe)
{
	return ring_read(space, &wq->ring, wq->ci, rqe) &&
	       FIELD_GET(TERN_DB_PI, le64toh(rqe->header)) == (u16)(wq->ci + 1);
}

/* A base record may be stale, or ahead of its entry, so both must agree. */
static void follow_base_record(struct qp *qp)
{
	struct address_space *space = qp->engine->space;
	struct work_queue ahead = qp->rq;
	struct tern_rqe rqe;
	u64 record;

	if (!record_read(space, ahead.record, &record) ||
	    record == qp->stale_rq_record)
		return;
	wq_advance(&ahead, FIELD_GET(TERN_DB_PI, record));
	if (wq_outstanding(&ahead) && read_rqe(space, &ahead, &rqe))
		qp->rq.pi++;
}

static bool decode_rqe(struct qp *qp, const struct work_queue *wq)
{
	struct receive *receive = &qp->receive;
	struct tern_rqe rqe;
	u32 count;

	receive->tag = wq->ci;
	if (!read_rqe(qp->engine->space, wq, &rqe))
		return false;
	if (receive->srq)
		receive->tag = le32toh(rqe.tag);
	count = qp->wide ? le32toh(rqe.count) : 1;
	if (count >
	    tern_sges_in(wq->ring.entry_size - offsetof(struct tern_rqe, sges)))
		return false;
	for (u32 i = 0; i < count; i++)
		buffer_add_sge(&receive->memory, &rqe.sges[i]);
	return true;
}

bool receive_take(struct qp *qp, struct srq *srq)
{
	struct work_queue *wq = srq ? &srq->wq : &qp->rq;
	struct receive *receive = &qp->receive;

	if (receive->taken)
		return true;
	if (!wq_outstanding(wq) && qp->wide)
		wq_follow_record(wq, qp->engine->space);
	else if (!wq_outstanding(wq))
		follow_base_record(qp);
	if (!wq_outstanding(wq))
		wq_listen(wq, qp->engine->space);
	if (!wq_outstanding(wq))
		return false;

	receive->taken = true;
	receive->srq = srq;
	buffer_start(&receive->memory, qp, srq ? srq->pd : qp->pd,
		     TERN_ACCESS_LOCAL_WRITE);
	receive->malformed = !decode_rqe(qp, wq);
	if (srq) {
		LIST_INSERT_HEAD(&srq->taken, receive, link);
		srq_consume(srq);
	}
	return true;
}

void receive_complete(struct qp *qp, u8 opcode, struct error error,
		      struct tern_cqe *entry, bool solicited)
{
	struct srq *srq = qp->receive.srq;
	struct completion completion = {
		.cq = qp->rq.cq,
		.queue = TERN_QUEUE_RECV,
		.counter = srq ? qp->receive.tag : qp->rq.ci++,
		.opcode = opcode,
		.error = error,
		.solicited = solicited,
	};

	if (srq && srq->xrc_domain) {
		completion.cq = srq->wq.cq;
		completion.queue = TERN_QUEUE_XRC;
		entry->srqn = htobe32(srq->number);
	}
	receive_forget(&qp->receive);
	qp_complete(qp, &completion, entry);
}

void receive_fail(struct qp *qp, struct error error)
{
	receive_complete(qp, TERN_OP_RECV, error, &(struct tern_cqe){}, false);
}

void receive_give_up(struct qp *qp)
{
	if (qp->receive.srq)
		receive_fail(qp, error_of(REASON_FLUSHED));
	receive_forget(&qp->receive);
}

void receive_flush(struct qp *qp)
{
	wq_listen(&qp->rq, qp->engine->space);
	while (wq_outstanding(&qp->rq))
		receive_fail(qp, error_of(REASON_FLUSHED));
}
