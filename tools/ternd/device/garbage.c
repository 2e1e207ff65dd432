// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdint.h>

#include "device/garbage.h"

#define GARBAGE_QPS 16
#define NO_SUCH_NUMBER 0xfffff
/* No queue is deep enough to have this many requests outstanding. */
#define FAR_AWAY 0x8000

/* A CQ that might run over is spared: that is another fault. */
static void write_garbage(const struct qp *qp, const struct work_queue *wq,
			  enum tern_queue_type queue)
{
	u32 counter = qp->srq && queue == TERN_QUEUE_RECV ?
			      FAR_AWAY :
			      (u16)(wq->ci + FAR_AWAY);
	const u32 fields[][3] = {
		{ FIELD_PREP(TERN_CQE_QUEUE, queue), wq->ci, NO_SUCH_NUMBER },
		{ FIELD_PREP(TERN_CQE_QUEUE, queue), counter, qp->qpn },
		{ ~TERN_CQE_OWNER & UINT32_MAX, UINT32_MAX, UINT32_MAX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		struct tern_cqe entry = {
			.header = htobe32(fields[i][0]),
			.counter = htobe32(fields[i][1]),
			.qpn = htobe32(fields[i][2]),
			.length = UINT32_MAX,
		};

		if (wq->cq && cq_is_roomy(wq->cq))
			cq_push(wq->cq, &entry, true);
	}
}

void garbage_completions(struct adapter *adapter)
{
	struct qp *qp = qp_next(engine_of(adapter), 0);

	for (int i = 0; qp && i < GARBAGE_QPS; i++) {
		write_garbage(qp, &qp->sq, TERN_QUEUE_SEND);
		write_garbage(qp, &qp->rq, TERN_QUEUE_RECV);
		qp = qp_next(engine_of(adapter), qp->qpn + 1);
	}
	cq_push(&adapter->commands.cq,
		&(struct tern_cqe){ .counter = htobe32(1) }, false);
}

void garbage_events(struct adapter *adapter)
{
	struct event *events = adapter->faults.garbage;
	const struct qp *qp = qp_next(engine_of(adapter), 0);

	eq_post(&engine_of(adapter)->aeq, &events[0], TERN_AEQE_TYPE,
		qp ? qp->qpn : 0);
	eq_post(&engine_of(adapter)->aeq, &events[1],
		FIELD_PREP(TERN_AEQE_TYPE, TERN_EVENT_CQ_ERROR), UINT32_MAX);
	eq_post(&engine_of(adapter)->eqs[1], &events[2], NO_SUCH_NUMBER,
		UINT32_MAX);
}
