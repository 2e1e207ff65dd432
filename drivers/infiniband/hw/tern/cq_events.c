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

static void tern_cq_take_arm(struct tern_cq *cq)
{
	/* A direct poller must not be called, whatever the adapter says. */
	if (!cq->user && !xchg(&cq->armed, false))
		return;
	if (unlikely(cq->holds))
		cq->held = true;
	else
		tern_cq_call_handler(cq);
}

/**
 * tern_cq_notify() - Pass a completion event on to a CQ's consumer.
 * @eq: the event queue, whose lock is held
 * @cqn: the CQ's number, which is not trusted
 *
 * Return: whether the event queue has such a CQ.
 */
bool tern_cq_notify(struct tern_eq *eq, u32 cqn)
{
	struct tern_cq *cq = xa_load(&eq->dev->vector_cqs[eq->vector], cqn);

	lockdep_assert_held(&eq->lock);
	if (!cq)
		return false;
	/*
	 * The adapter discards arms until their sequence has moved on. So each of
	 * its events counts, and none that software raises.
	 */
	WRITE_ONCE(cq->events, cq->events + 1);
	tern_cq_take_arm(cq);
	return true;
}

/**
 * tern_cq_raise_event() - Make up a completion event, for a flush in
 *	software.
 * @cq: the CQ
 *
 * Context: process.
 */
void tern_cq_raise_event(struct tern_cq *cq)
{
	local_bh_disable();
	scoped_guard(spinlock_irqsave, &cq->eq->lock)
		tern_cq_take_arm(cq);
	local_bh_enable();
}

/**
 * tern_cq_hold_events() - Hold a CQ's events back. Holds nest.
 * @cq: the CQ
 *
 * Context: any.
 */
void tern_cq_hold_events(struct tern_cq *cq)
{
	guard(spinlock_irqsave)(&cq->eq->lock);
	cq->holds++;
}

/**
 * tern_cq_release_events() - End one hold of a CQ's events.
 * @cq: the CQ
 *
 * Context: process.
 * Return: whether an event was held back. The caller must then either deliver
 * it or arm the CQ again.
 */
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

/**
 * tern_cq_deliver_event() - Deliver an event that was held back.
 * @cq: the CQ
 *
 * Context: process. The consumer's handler may raise a softirq, which then
 * runs.
 */
void tern_cq_deliver_event(struct tern_cq *cq)
{
	local_bh_disable();
	scoped_guard(spinlock_irqsave, &cq->eq->lock)
		tern_cq_call_handler(cq);
	local_bh_enable();
}

/**
 * tern_cq_error() - Tell a CQ's consumer that the CQ has failed.
 * @dev: the adapter
 * @cqn: the CQ's number, which is not trusted
 *
 * Context: the AEQ's lock is held.
 * Return: whether there is such a CQ.
 */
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
