// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Passing a CQ's events on to its consumer.
 *
 * The base adapter flushes a QP that is about to be destroyed, and that uses up
 * the arm of its CQs. Whoever polls those CQs therefore holds their events back
 * for that time. If one came, it purges the QP's entries, and then either has
 * the event delivered, because other entries wait, or arms the CQ again.
 */
#include "cq.h"

static void tern_cq_call_handler(struct tern_cq *cq)
{
	lockdep_assert_held(&cq->eq->lock);
	if (cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
}

bool tern_cq_notify(struct tern_eq *eq, u32 cqn)
{
	struct tern_cq *cq = xa_load(&eq->dev->vector_cqs[eq->vector], cqn);

	lockdep_assert_held(&eq->lock);
	if (!cq)
		return false;
	/* A direct poller must not be called, whatever the adapter says. */
	if (!cq->user && !xchg(&cq->armed, false))
		return true;
	WRITE_ONCE(cq->events, cq->events + 1);
	if (unlikely(cq->holds))
		cq->held = true;
	else
		tern_cq_call_handler(cq);
	return true;
}

void tern_cq_raise_event(struct tern_cq *cq)
{
	local_bh_disable();
	scoped_guard(spinlock_irqsave, &cq->eq->lock)
		tern_cq_notify(cq->eq, cq->cqn);
	local_bh_enable();
}

void tern_cq_hold_events(struct tern_cq *cq)
{
	guard(spinlock_irqsave)(&cq->eq->lock);
	cq->holds++;
}

/* End a hold. Returns whether an event was held back, which is now the caller's. */
bool tern_cq_release_events(struct tern_cq *cq)
{
	bool held;

	tern_eq_catch_up(cq->eq);
	guard(spinlock_irqsave)(&cq->eq->lock);
	held = cq->held;
	cq->held = false;
	if (cq->holds)
		cq->holds--;
	return held;
}

/* Deliver an event that was held back. The handler may raise a softirq. */
void tern_cq_deliver_event(struct tern_cq *cq)
{
	local_bh_disable();
	scoped_guard(spinlock_irqsave, &cq->eq->lock)
		tern_cq_call_handler(cq);
	local_bh_enable();
}

bool tern_cq_error(struct tern_dev *dev, u32 cqn)
{
	struct tern_cq *cq = xa_load(&dev->cqs.table, cqn);
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_CQ_ERR };

	if (!cq)
		return false;
	event.element.cq = &cq->ibcq;
	if (cq->ibcq.event_handler)
		cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
	/* Its QPs would never drain, and ib_core keeps CQs in a pool for good. */
	if (!cq->user)
		tern_adapter_fail_soon(dev, "a CQ of the kernel has failed");
	return true;
}
