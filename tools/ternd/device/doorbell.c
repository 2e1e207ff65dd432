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

/* An adapter that is being upgraded drops its doorbells. */
static bool is_dropped(struct adapter *adapter)
{
	adapter->node.counters[COUNT_FAULTS_INJECTED] += adapter->upgrade.armed;
	return adapter->upgrade.armed;
}

static void ring_qp(struct adapter *adapter, u32 context,
		    enum tern_queue_type queue, u64 value)
{
	struct qp *qp =
		qp_find(engine_of(adapter), FIELD_GET(TERN_DB_QPN, value));

	if (qp && qp->context == context && !is_dropped(adapter))
		qp_doorbell(qp, queue, FIELD_GET(TERN_DB_PI, value));
}

static void ring_receives(struct adapter *adapter, u32 context, u64 value)
{
	struct srq *srq;

	if (!(value & TERN_DB_SHARED)) {
		ring_qp(adapter, context, TERN_QUEUE_RECV, value);
		return;
	}
	srq = srq_find(engine_of(adapter), FIELD_GET(TERN_DB_QPN, value));
	if (srq && srq->context == context && !is_dropped(adapter))
		srq_doorbell(srq, FIELD_GET(TERN_DB_PI, value));
}

static void ring_cq(struct adapter *adapter, u32 context, u64 value)
{
	struct cq *cq =
		cq_find(engine_of(adapter), FIELD_GET(TERN_DB_CQN, value));

	/* The record of a wide CQ does not repeat an arm, so no arm may be lost. */
	if (cq && cq->context == context && (cq->wide || !is_dropped(adapter)))
		cq_doorbell(cq, value);
}

static void ring_context_page(struct adapter *adapter, u64 page, u64 value)
{
	enum context_page role = context_page_role(&adapter->contexts, page);
	u32 context = context_of(&adapter->contexts, page, role);

	/* The mainline driver uses the RQ and CQ pages crosswise. */
	if (role == PAGE_NAMED_SQ)
		ring_qp(adapter, context, TERN_QUEUE_SEND, value);
	else if (role == PAGE_NAMED_CQ)
		ring_receives(adapter, context, value);
	else
		ring_cq(adapter, context, value);
}

static void ring_register(struct adapter *adapter, u64 offset, u64 value)
{
	u64 eqn = (offset - TERN_REG_EQ_DB) / sizeof(u64);

	if (is_dropped(adapter))
		return;
	if (offset == TERN_REG_AEQ_DB)
		eq_doorbell(&engine_of(adapter)->aeq, value);
	else if (offset == TERN_REG_CMD_RING_DB)
		command_doorbell(adapter, value);
	else if (offset == TERN_REG_CMD_CQ_DB)
		cq_doorbell(&adapter->commands.cq, value);
	else if (eqn < TERN_MAX_VECTORS)
		eq_doorbell(&engine_of(adapter)->eqs[eqn], value);
}

/*
 * The vendor's provider copies whole SQEs to this space. An SQE's header can be
 * read as its doorbell, and the rest of it is in the ring too.
 */
static void ring_fixed_sq(struct adapter *adapter, u64 offset, u64 value,
			  bool on_kernel_page)
{
	struct qp *qp =
		qp_find(engine_of(adapter), FIELD_GET(TERN_DB_QPN, value));

	if (offset % TERN_DB_SQ_POSITION || !qp ||
	    qp->context != CONTEXT_KERNEL)
		return;
	/* We assume that only this page tells a kernel's QP from a program's. */
	if (!qp->wide)
		qp->privileged = on_kernel_page;
	if (!is_dropped(adapter))
		qp_doorbell(qp, TERN_QUEUE_SEND, FIELD_GET(TERN_DB_PI, value));
}

void doorbell_ring(struct adapter *adapter, u64 offset, u64 value)
{
	u64 page = offset >> adapter->contexts.page_shift;
	bool on_kernel_page = page == KERNEL_SQ_PAGE ||
			      offset >> TERN_PAGE_SHIFT == KERNEL_SQ_PAGE;

	if (offset >= CONTEXT_SPACE)
		ring_context_page(adapter, page, value);
	else if (offset < TERN_DB_SQ_SPACE)
		ring_register(adapter, offset, value);
	else if (offset < TERN_DB_RQ_SPACE || on_kernel_page)
		ring_fixed_sq(adapter, offset, value, on_kernel_page);
	else if (offset < TERN_DB_CQ_SPACE)
		ring_receives(adapter, CONTEXT_KERNEL, value);
	else if (offset < TERN_DB_SPACE_END)
		ring_cq(adapter, CONTEXT_KERNEL, value);
}
