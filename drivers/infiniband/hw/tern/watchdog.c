// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The periodic check for a silent adapter, lost interrupts and CQ overruns. */
#include "cmd.h"
#include "cq.h"
#include "device.h"

#define TERN_WATCHDOG_PERIOD HZ
#define TERN_HEARTBEAT_PERIODS 5

static void tern_watchdog(struct work_struct *work)
{
	struct tern_dev *dev =
		container_of(work, struct tern_dev, watchdog.dwork.work);
	const char *reason = READ_ONCE(dev->fail_reason);

	if (READ_ONCE(dev->failed))
		return;
	if (!reason && PCI_POSSIBLE_ERROR(readl(dev->bar + TERN_REG_STATUS)))
		reason = "the adapter reads as all ones";
	if (reason) {
		tern_adapter_fail(dev, reason);
		return;
	}
	tern_eqs_poll(dev);
	tern_report_overruns(dev);
	/* Programs ring their own doorbells, so silence would go unnoticed. */
	if (!(++dev->periods % TERN_HEARTBEAT_PERIODS))
		tern_cmd_heartbeat(dev);
	queue_delayed_work(dev->wq, &dev->watchdog.dwork, TERN_WATCHDOG_PERIOD);
}

/**
 * tern_watchdog_start() - Start the periodic check of the adapter.
 * @dev: the adapter
 *
 * Return: 0.
 */
int tern_watchdog_start(struct tern_dev *dev)
{
	tern_init_work(&dev->watchdog, tern_watchdog);
	tern_enable_work(&dev->watchdog, dev->wq);
	tern_mod_work(&dev->watchdog, TERN_WATCHDOG_PERIOD);
	return 0;
}

/**
 * tern_watchdog_stop() - Stop that check, and wait until it has ended.
 * @dev: the adapter
 */
void tern_watchdog_stop(struct tern_dev *dev)
{
	tern_disable_work(&dev->watchdog);
}
