// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "device/upgrade.h"
#include "verbs/qp_task.h"
#include "verbs/srq.h"

static void resume_eq(struct eq *eq, u64 record)
{
	u64 value;

	if (eq->engine && record_read(eq->engine->space, record, &value) &&
	    value & TERN_DB_ARM)
		eq_doorbell(eq, value);
}

static void resume_cq(struct cq *cq, u64 record)
{
	u64 value;

	if (cq->wide || !record_read(cq->engine->space, record, &value))
		return;
	if (value & TERN_DB_ARM)
		cq_doorbell(cq, value);
	else
		cq_restore_sequence(cq, value);
}

static void resume_queue(struct qp *qp, enum tern_queue_type queue)
{
	const struct work_queue *wq = queue == TERN_QUEUE_SEND ? &qp->sq :
								 &qp->rq;
	u64 value;

	if (wq->ring.depth &&
	    record_read(qp->engine->space, wq->record, &value))
		qp_doorbell(qp, queue, FIELD_GET(TERN_DB_PI, value));
}

static void resume_objects(struct engine *engine)
{
	u64 value;

	for (u32 cqn = 0; cqn < engine_cqs(engine); cqn++) {
		struct cq *cq = cq_find(engine, cqn);

		if (cq)
			resume_cq(cq, cq->record);
	}
	for (u32 number = 0; number <= engine->objects->highest_srq; number++) {
		struct srq *srq = srq_find(engine, number);

		if (srq && record_read(engine->space, srq->wq.record, &value))
			srq_doorbell(srq, FIELD_GET(TERN_DB_PI, value));
	}
	for (struct qp *qp = qp_next(engine, 0); qp;
	     qp = qp_next(engine, qp->qpn + 1)) {
		resume_queue(qp, TERN_QUEUE_RECV);
		resume_queue(qp, TERN_QUEUE_SEND);
	}
}

/* Commands come last, because they must not overtake earlier requests. */
static void finish(struct timer *timer)
{
	struct adapter *adapter = container_of(timer, struct adapter, upgrade);
	struct engine *engine = engine_of(adapter);
	u64 value;

	resume_eq(&engine->aeq, adapter_setup(adapter, TERN_REG_AEQ_RECORD, 8));
	resume_eq(&engine->eqs[0],
		  adapter_setup(adapter, TERN_REG_CMD_EQ_RECORD, 8));
	for (int eqn = 1; eqn < TERN_MAX_VECTORS; eqn++)
		resume_eq(&engine->eqs[eqn], engine->eqs[eqn].record);
	resume_objects(engine);
	resume_cq(&adapter->commands.cq,
		  adapter_setup(adapter, TERN_REG_CMD_CQ_RECORD, 8));
	if (record_read(engine->space,
			adapter_setup(adapter, TERN_REG_CMD_RING_RECORD, 8),
			&value))
		command_doorbell(adapter, value);
}

void upgrade_start(struct adapter *adapter, u64 duration)
{
	adapter->upgrade.expire = finish;
	timer_start(engine_of(adapter)->group->sched, &adapter->upgrade,
		    duration);
}
