// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Starting and stopping one verbs device, stage by stage. */
#include <linux/delay.h>
#include <linux/dmapool.h>

#include "cmd.h"
#include "compat_mode.h"
#include "device.h"
#include "function.h"
#include "iwarp.h"
#include "parameters.h"
#include "roce.h"

#define TERN_GRACE_MS 200

/* A capability that means nothing in the adapter's protocol is dropped. */
static int tern_identify(struct tern_dev *dev)
{
	static const struct tern_protocol_ops *const protocols[] = {
		[TERN_PROTOCOL_IWARP] = &tern_iwarp_protocol,
		[TERN_PROTOCOL_ROCE] = &tern_roce_protocol,
	};
	int err = tern_adapter_identify(dev);

	if (err)
		return err;
	dev->protocol = protocols[dev->mode];
	if (tern_parameters.compat_mode && dev->mode == TERN_PROTOCOL_IWARP)
		dev->protocol = &tern_compat_protocol;
	dev->caps.extensions &= ~dev->protocol->foreign_extensions;
	return 0;
}

/* Interrupt handlers look into the tables, so these come first. */
static int tern_tables_init(struct tern_dev *dev)
{
	dev->records = dma_pool_create("tern_records", &dev->pdev->dev,
				       2 * TERN_QUIET_WORD, SMP_CACHE_BYTES, 0);
	if (!dev->records)
		return -ENOMEM;
	tern_ids_init(&dev->qps);
	tern_ids_init(&dev->cqs);
	tern_ids_init(&dev->srqs);
	tern_ids_init(&dev->mrs);
	tern_ids_init(&dev->pds);
	tern_ids_init(&dev->ahs);
	return 0;
}

static void tern_tables_cleanup(struct tern_dev *dev)
{
	tern_quarantine_cleanup(dev);
	tern_ids_destroy(&dev->ahs);
	tern_ids_destroy(&dev->pds);
	tern_ids_destroy(&dev->mrs);
	tern_ids_destroy(&dev->srqs);
	tern_ids_destroy(&dev->cqs);
	tern_ids_destroy(&dev->qps);
	dma_pool_destroy(dev->records);
}

static int tern_commands_init(struct tern_dev *dev)
{
	return tern_cmdq_init(dev, tern_adapter_fail);
}

static int tern_limits_init(struct tern_dev *dev)
{
	struct tern_caps *caps = &dev->caps;
	int err = tern_cmd_query_device(dev, caps);

	if (err)
		return err;
	tern_ids_set_range(&dev->qps, TERN_GSI_QPN + 1, caps->max_qps);
	tern_ids_set_range(&dev->cqs, 1, caps->max_cqs);
	tern_ids_set_range(&dev->srqs, 1, TERN_MAX_SRQS);
	tern_ids_set_range(&dev->mrs, 1, caps->max_mrs);
	tern_ids_set_range(&dev->pds, 1, TERN_MAX_PDS);
	tern_ids_set_range(&dev->ahs, 1, caps->max_ahs);
	if (!caps->extended_db)
		return 0;
	if (pci_resource_len(dev->pdev, TERN_BAR_REGS) < TERN_KERNEL_DB_END)
		return -ENODEV;
	return tern_cmd_configure(dev);
}

/* The vendor's driver sends these settings only to iWARP adapters. */
static int tern_settings_init(struct tern_dev *dev)
{
	if (dev->mode != TERN_PROTOCOL_IWARP)
		return 0;
	if (tern_parameters.default_cc >= 0)
		dev->caps.congestion = tern_parameters.default_cc;
	if (!tern_parameters.legacy_mode)
		return 0;
	return tern_cmd_set_attribute(dev, TERN_ATTRIBUTE_LEGACY_MODE, true);
}

/* Storage protocols wait for flushes while memory is being reclaimed. */
static int tern_work_init(struct tern_dev *dev)
{
	dev->wq = alloc_workqueue("tern", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return dev->wq ? 0 : -ENOMEM;
}

static void tern_work_cleanup(struct tern_dev *dev)
{
	destroy_workqueue(dev->wq);
}

static int tern_protocol_init(struct tern_dev *dev)
{
	int err = dev->protocol->init ? dev->protocol->init(dev) : 0;

	if (!err)
		tern_netdev_report_moves(dev, true);
	return err;
}

static void tern_protocol_cleanup(struct tern_dev *dev)
{
	tern_netdev_report_moves(dev, false);
	if (dev->protocol->cleanup)
		dev->protocol->cleanup(dev);
}

/**
 * struct tern_stage - One step of starting a device.
 * @name: what it sets up, for the log
 * @init: takes the step
 * @cleanup: undoes it, unless there is nothing to undo
 *
 * One list of stages serves a start, a failed start and the removal.
 */
struct tern_stage {
	const char *name;
	int (*init)(struct tern_dev *dev);
	void (*cleanup)(struct tern_dev *dev);
};

static const struct tern_stage tern_stages[] = {
	{ "registers", tern_identify },
	{ "object tables", tern_tables_init, tern_tables_cleanup },
	{ "command queue", tern_commands_init, tern_cmdq_cleanup },
	{ "control events", tern_control_events_init,
	  tern_control_eqs_cleanup },
	{ "adapter", tern_adapter_start, tern_adapter_stop },
	{ "completion events", tern_completion_events_init,
	  tern_completion_events_cleanup },
	{ "limits", tern_limits_init },
	{ "legacy mode", tern_settings_init },
	{ "workqueue", tern_work_init, tern_work_cleanup },
	{ "watchdog", tern_watchdog_start, tern_watchdog_stop },
	{ "paired netdev", tern_netdev_pair, tern_netdev_unpair },
	{ "connection manager", tern_protocol_init, tern_protocol_cleanup },
	{ "verbs device", tern_device_register, tern_device_unregister },
};

static void tern_undo_stages(struct tern_dev *dev, unsigned int stages)
{
	while (stages--)
		if (tern_stages[stages].cleanup)
			tern_stages[stages].cleanup(dev);
	mutex_destroy(&dev->resize_lock);
	mutex_destroy(&dev->fail_lock);
	ib_dealloc_device(&dev->ibdev);
}

/**
 * tern_dev_start() - Start the adapter and register a verbs device for it.
 * @function: the PCI function, whose lock is held
 *
 * Return: the device or an error pointer. The error is -ENXIO while the paired
 * netdev is missing.
 */
struct tern_dev *tern_dev_start(struct tern_function *function)
{
	struct tern_dev *dev = ib_alloc_device(tern_dev, ibdev);

	if (!dev)
		return ERR_PTR(-ENOMEM);
	dev->function = function;
	dev->pdev = function->pdev;
	dev->bar = function->bar;
	dev->nr_ceqs = function->nr_ceqs;
	dev->on_failure = tern_report_failure;
	mutex_init(&dev->fail_lock);
	mutex_init(&dev->resize_lock);

	for (unsigned int i = 0; i < ARRAY_SIZE(tern_stages); i++) {
		int err = tern_stages[i].init(dev);

		if (!err)
			continue;
		if (err == -ENXIO)
			dev_info(&dev->pdev->dev,
				 "waiting for the netdev with the adapter's MAC address\n");
		else
			dev_err(&dev->pdev->dev, "cannot set up the %s: %pe\n",
				tern_stages[i].name, ERR_PTR(err));
		tern_undo_stages(dev, i);
		return ERR_PTR(err);
	}
	return dev;
}

/**
 * tern_dev_stop() - Remove a verbs device, stop its adapter and free it.
 * @dev: the adapter
 */
void tern_dev_stop(struct tern_dev *dev)
{
	/*
	 * Let kernel users meet their flushed requests, and finish the connections
	 * that they have begun. Once NVMe knows of a removal it ignores errors, and
	 * misses a connection that comes later.
	 */
	WRITE_ONCE(dev->unregistering, true);
	flush_workqueue(dev->wq);
	msleep(TERN_GRACE_MS);
	tern_undo_stages(dev, ARRAY_SIZE(tern_stages));
}
