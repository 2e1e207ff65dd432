// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Giving up an adapter. Every cause of failure leads here. */
#include "function.h"
#include "tern.h"

/**
 * tern_adapter_fail() - Give up on an adapter that cannot be trusted.
 * @dev: the adapter
 * @reason: for the log
 *
 * On return its DMA is off, so memory that it was given can be freed. All
 * commands fail from then on, kernel QPs are flushed in software, and
 * consumers get the fatal event. The device is then replaced.
 *
 * Context: may sleep.
 */
void tern_adapter_fail(struct tern_dev *dev, const char *reason)
{
	guard(mutex)(&dev->fail_lock);
	if (dev->failed)
		return;
	tern_warn(dev, "%s; stopping the adapter\n", reason);
	tern_adapter_stop(dev);
	WRITE_ONCE(dev->failed, true);
	tern_cmdq_abort(dev);
	dev->on_failure(dev);
	tern_function_restart(dev->function);
}

/**
 * tern_adapter_fail_soon() - Have the watchdog call tern_adapter_fail() at
 *	once.
 * @dev: the adapter
 * @reason: a string constant for the log
 *
 * Context: any.
 */
void tern_adapter_fail_soon(struct tern_dev *dev, const char *reason)
{
	WRITE_ONCE(dev->fail_reason, reason);
	tern_mod_work(&dev->watchdog, 0);
}
