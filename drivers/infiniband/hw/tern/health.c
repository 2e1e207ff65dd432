// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Noticing that the adapter is unwell, and giving it up. */
#include "cmd.h"
#include "cq.h"
#include "function.h"
#include "qp.h"

#define TERN_WATCHDOG_PERIOD HZ
#define TERN_HEARTBEAT_PERIODS 5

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
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_DEVICE_FATAL };

	guard(mutex)(&dev->fail_lock);
	if (dev->failed)
		return;
	tern_warn(dev, "%s; stopping the adapter\n", reason);
	tern_adapter_stop(dev);
	WRITE_ONCE(dev->failed, true);
	tern_cmdq_abort(dev);
	tern_flush_all(dev);
	if (ib_device_try_get(&dev->ibdev)) {
		ib_dispatch_event(&event);
		ib_device_put(&dev->ibdev);
	}
	tern_function_restart(dev->function);
}

/* The same from any context, a moment later. */
void tern_adapter_fail_soon(struct tern_dev *dev, const char *reason)
{
	WRITE_ONCE(dev->doom, reason);
	tern_mod_work(&dev->watchdog, 0);
}

static void tern_watchdog(struct work_struct *work)
{
	struct tern_dev *dev =
		container_of(work, struct tern_dev, watchdog.dwork.work);
	const char *doom = READ_ONCE(dev->doom);

	if (READ_ONCE(dev->failed))
		return;
	if (!doom && PCI_POSSIBLE_ERROR(readl(dev->bar + TERN_REG_STATUS)))
		doom = "the adapter reads as all ones";
	if (doom) {
		tern_adapter_fail(dev, doom);
		return;
	}
	tern_eqs_poll(dev);
	tern_report_overruns(dev);
	/* Programs ring their own doorbells, so silence would go unnoticed. */
	if (!(++dev->periods % TERN_HEARTBEAT_PERIODS))
		tern_cmd_heartbeat(dev);
	queue_delayed_work(dev->wq, &dev->watchdog.dwork, TERN_WATCHDOG_PERIOD);
}

int tern_watchdog_start(struct tern_dev *dev)
{
	tern_init_work(&dev->watchdog, tern_watchdog);
	tern_enable_work(&dev->watchdog, dev->wq);
	tern_mod_work(&dev->watchdog, TERN_WATCHDOG_PERIOD);
	return 0;
}

void tern_watchdog_stop(struct tern_dev *dev)
{
	tern_disable_work(&dev->watchdog);
}
