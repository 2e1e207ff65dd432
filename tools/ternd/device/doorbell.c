// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "device/adapter.h"
#include "device/doorbell.h"
#include "verbs/qp_task.h"
#include "verbs/srq.h"

/*
 * The kernel's SQ page is page 95. The mainline driver counts in the host's
 * pages, and the vendor's driver in pages of 4 KiB.
 */
#define KERNEL_SQ_PAGE 95

/**
 * struct doorbell - One write to the doorbell space.
 * @adapter: The adapter.
 * @offset: Where in BAR 0 it was written.
 * @value: What was written.
 * @context: The context that owns that page.
 */
struct doorbell {
	struct adapter *adapter;
	u64 offset, value;
	u32 context;
};

/* Return false if the adapter drops the doorbell, because it is being upgraded. */
static bool is_heard(const struct doorbell *bell, enum doorbell_kind kind)
{
	struct adapter *adapter = bell->adapter;

	evidence_check_doorbell(adapter, kind, bell->offset, bell->value);
	adapter->node.counters[COUNT_FAULTS_INJECTED] += adapter->upgrade.armed;
	return !adapter->upgrade.armed;
}

static struct qp *named_qp(const struct doorbell *bell)
{
	struct qp *qp = qp_find(engine_of(bell->adapter),
				FIELD_GET(TERN_DB_QPN, bell->value));

	return qp && qp->context == bell->context ? qp : NULL;
}

static void ring_sq(const struct doorbell *bell, bool on_kernel_page)
{
	struct qp *qp = named_qp(bell);

	if (!qp)
		return;
	/* We assume that only this page tells a kernel's QP from a program's. */
	if (!qp->wide)
		qp->privileged = on_kernel_page;
	if (is_heard(bell, DOORBELL_SQ))
		qp_doorbell(qp, TERN_QUEUE_SEND,
			    FIELD_GET(TERN_DB_PI, bell->value));
}

static void ring_rq(const struct doorbell *bell)
{
	struct qp *qp = named_qp(bell);

	if (qp && is_heard(bell, DOORBELL_RQ))
		qp_doorbell(qp, TERN_QUEUE_RECV,
			    FIELD_GET(TERN_DB_PI, bell->value));
}

static void ring_srq(const struct doorbell *bell)
{
	struct srq *srq = srq_find(engine_of(bell->adapter),
				   FIELD_GET(TERN_DB_QPN, bell->value));

	if (srq && srq->context == bell->context && is_heard(bell, DOORBELL_RQ))
		srq_doorbell(srq, FIELD_GET(TERN_DB_PI, bell->value));
}

static void ring_receives(const struct doorbell *bell)
{
	if (bell->value & TERN_DB_SHARED)
		ring_srq(bell);
	else
		ring_rq(bell);
}

static void ring_cq(const struct doorbell *bell)
{
	struct cq *cq = cq_find(engine_of(bell->adapter),
				FIELD_GET(TERN_DB_CQN, bell->value));

	/* The record of a wide CQ does not repeat an arm, so no arm may be lost. */
	if (cq && cq->context == bell->context &&
	    (cq->wide || is_heard(bell, DOORBELL_CQ)))
		cq_doorbell(cq, bell->value);
}

static void ring_context_page(struct doorbell *bell, u64 page)
{
	const struct contexts *contexts = &bell->adapter->contexts;
	enum context_page role = context_page_role(contexts, page);

	bell->context = context_of(contexts, page, role);
	/* The mainline driver uses the RQ and CQ pages crosswise. */
	if (role == PAGE_NAMED_SQ)
		ring_sq(bell, false);
	else if (role == PAGE_NAMED_CQ)
		ring_receives(bell);
	else
		ring_cq(bell);
}

static void ring_register(const struct doorbell *bell)
{
	u64 eqn = (bell->offset - TERN_REG_EQ_DB) / sizeof(u64);
	struct adapter *adapter = bell->adapter;

	if (bell->offset == TERN_REG_AEQ_DB && is_heard(bell, DOORBELL_EQ))
		eq_doorbell(&engine_of(adapter)->aeq, bell->value);
	else if (bell->offset == TERN_REG_CMD_RING_DB &&
		 is_heard(bell, DOORBELL_COMMANDS))
		command_doorbell(adapter, bell->value);
	else if (bell->offset == TERN_REG_CMD_CQ_DB &&
		 is_heard(bell, DOORBELL_COMMAND_CQ))
		cq_doorbell(&adapter->commands.cq, bell->value);
	else if (eqn < TERN_MAX_VECTORS && is_heard(bell, DOORBELL_EQ))
		eq_doorbell(&engine_of(adapter)->eqs[eqn], bell->value);
}

/*
 * The vendor's provider copies whole SQEs to the fixed SQ space. An SQE's header
 * can be read as its doorbell, and the rest of it is in the ring too.
 */
static void ring_fixed_sq(const struct doorbell *bell, bool on_kernel_page)
{
	if (!(bell->offset % TERN_DB_SQ_POSITION))
		ring_sq(bell, on_kernel_page);
}

void doorbell_ring(struct adapter *adapter, u64 offset, u64 value)
{
	struct doorbell bell = { adapter, offset, value, CONTEXT_KERNEL };
	u64 page = offset >> adapter->contexts.page_shift;
	bool on_kernel_page = page == KERNEL_SQ_PAGE ||
			      offset >> TERN_PAGE_SHIFT == KERNEL_SQ_PAGE;

	if (offset >= CONTEXT_SPACE)
		ring_context_page(&bell, page);
	else if (offset < TERN_DB_SQ_SPACE)
		ring_register(&bell);
	else if (offset < TERN_DB_RQ_SPACE || on_kernel_page)
		ring_fixed_sq(&bell, on_kernel_page);
	else if (offset < TERN_DB_CQ_SPACE)
		ring_receives(&bell);
	else if (offset < TERN_DB_SPACE_END)
		ring_cq(&bell);
}
