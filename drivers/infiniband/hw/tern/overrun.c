// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Detecting the overrun of base CQs.
 *
 * The base adapter does not know how far a CQ has been polled, and silently
 * overwrites entries that nobody has seen. The consumer therefore marks each
 * entry that it takes, and watches a guard entry shortly behind its own
 * position. If the guard has lost its mark, the adapter has come all the way
 * round. <tern/overrun.h> has the arithmetic, which the provider shares.
 *
 * A poller of a kernel CQ checks the guard after it has copied each entry, and
 * returns no more of the adapter's entries once the CQ has overrun. A CQ that
 * nobody polls must get its error event too, so the watchdog checks the guards
 * of a bounded number of CQs in each period. For a program's CQ it reads the
 * position that tern's provider publishes behind the doorbell record.
 */
#include <rdma/ib_umem.h>
#include <rdma/tern-abi.h>

#include <tern/overrun.h>

#include "cq.h"

/* This many CQs are checked in each period of the watchdog. */
#define TERN_OVERRUN_BUDGET 4096

/**
 * tern_cq_has_overrun() - Check whether a kernel CQ has lost entries.
 * @cq: the CQ, whose lock is held
 *
 * Return: whether it has. Once true, this stays true.
 */
bool tern_cq_has_overrun(struct tern_cq *cq)
{
	const struct tern_ring *ring = &cq->queue.ring;
	const struct tern_cqe *guard, *next;

	lockdep_assert_held(&cq->lock);
	if (cq->format->publishes_ci || cq->overrun)
		return cq->overrun;
	guard = tern_ring_entry(ring, cq->ci - TERN_CQ_SPARE);
	next = tern_ring_entry(ring, cq->ci);
	/* An entry that was read before is sound if the guard still has its mark. */
	dma_rmb();
	if (likely(!READ_ONCE(guard->qpn)))
		return false;
	/* The owner bit must be at least as new as the guard. */
	dma_rmb();
	cq->overrun = tern_is_overrun(cq->ibcq.cqe < ring->depth,
				      be32_to_cpu(READ_ONCE(next->header)),
				      cq->ci, ring->depth);
	return cq->overrun;
}

static struct tern_cq_progress tern_user_progress(const struct tern_cq *cq)
{
	struct tern_cq_progress progress = {};

	ib_umem_copy_from(&progress, cq->queue.record_umem, sizeof(__le64),
			  sizeof(progress));
	/* The provider marks entries before it publishes its progress. */
	smp_rmb();
	return progress;
}

static struct tern_cqe tern_user_cqe(const struct tern_cq *cq, u32 counter)
{
	struct tern_cqe cqe = {};

	ib_umem_copy_from(&cqe, cq->queue.umem,
			  (counter & (cq->queue.depth - 1)) * sizeof(cqe),
			  sizeof(cqe));
	/* The caller relies on the order of its reads. */
	dma_rmb();
	return cqe;
}

/* If a program writes nonsense there, only its own CQ gets an error event. */
static bool tern_user_cq_has_overrun(const struct tern_cq *cq)
{
	struct tern_cq_progress progress = tern_user_progress(cq);
	u32 ci = progress.ci;

	if (progress.flags & TERN_PROGRESS_OVERRUN)
		return true;
	if (!(progress.flags & TERN_PROGRESS_VALID) ||
	    !tern_user_cqe(cq, ci - TERN_CQ_SPARE).qpn)
		return false;
	/* A program that has moved on has freed the guard, and checks for itself. */
	return tern_is_overrun(progress.flags & TERN_PROGRESS_SPARE,
			       be32_to_cpu(tern_user_cqe(cq, ci).header), ci,
			       cq->queue.depth) &&
	       tern_user_progress(cq).ci == ci;
}

static bool tern_kernel_cq_has_overrun(struct tern_cq *cq)
{
	guard(spinlock_irqsave)(&cq->lock);
	return tern_cq_has_overrun(cq);
}

/* The AEQ's lock keeps the CQ alive, as it does for the adapter's own events. */
static void tern_report_overrun(struct tern_dev *dev, u32 cqn)
{
	struct tern_cq *cq;

	guard(spinlock_irqsave)(&dev->aeq.lock);
	cq = xa_load(&dev->cqs.table, cqn);
	if (!cq || !cq->watched ||
	    !(cq->user ? tern_user_cq_has_overrun(cq) :
			 tern_kernel_cq_has_overrun(cq)))
		return;
	cq->watched = false;
	tern_warn(dev, "CQ %u has overrun\n", cqn);
	tern_count(dev, TERN_ASYNC_ERRORS);
	tern_cq_error(dev, cqn);
}

/**
 * tern_report_overruns() - Raise the error event of base CQs that have
 *	overrun.
 * @dev: the adapter
 *
 * Context: the watchdog.
 */
void tern_report_overruns(struct tern_dev *dev)
{
	unsigned int budget = TERN_OVERRUN_BUDGET;
	unsigned long cqn;
	void *entry;

	/* With wide queues only the stock provider, which marks nothing, has base CQs. */
	if (tern_has(dev, TERN_CAP_WIDE_QUEUES))
		return;
	xa_for_each_start(&dev->cqs.table, cqn, entry, dev->next_watched_cqn) {
		if (!budget--) {
			dev->next_watched_cqn = cqn;
			return;
		}
		tern_report_overrun(dev, cqn);
		cond_resched();
	}
	dev->next_watched_cqn = 0;
}
