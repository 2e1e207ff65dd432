/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Delayed work whose owner decides when others may queue it. */
#ifndef TERN_GATED_WORK_H
#define TERN_GATED_WORK_H

#include <linux/spinlock.h>
#include <linux/workqueue.h>

/**
 * struct tern_gated_work - Delayed work that is queued only while it is enabled.
 * @dwork: the work
 * @lock: guards @wq; taken in any context, and nothing of the driver nests in it
 * @wq: where the work runs, or NULL while it is disabled
 *
 * Interrupt handlers and notifiers can ask for such work before its owner is
 * ready, and after its owner has stopped it.
 */
struct tern_gated_work {
	struct delayed_work dwork;
	spinlock_t lock; /* guards @wq */
	struct workqueue_struct *wq;
};

/* The work starts out disabled. Each file that calls this gets its own lock class. */
static inline void tern_init_work(struct tern_gated_work *work,
				  work_func_t function)
{
	INIT_DELAYED_WORK(&work->dwork, function);
	spin_lock_init(&work->lock);
	work->wq = NULL;
}

static inline void tern_enable_work(struct tern_gated_work *work,
				    struct workqueue_struct *wq)
{
	guard(spinlock_irqsave)(&work->lock);
	work->wq = wq;
}

/* On return the work is not running, and requests for it are ignored. */
static inline void tern_disable_work(struct tern_gated_work *work)
{
	tern_enable_work(work, NULL);
	cancel_delayed_work_sync(&work->dwork);
}

/* Run the work after @delay, whether or not it is already pending. */
static inline void tern_mod_work(struct tern_gated_work *work,
				 unsigned long delay)
{
	guard(spinlock_irqsave)(&work->lock);
	if (work->wq)
		mod_delayed_work(work->wq, &work->dwork, delay);
}

#endif
