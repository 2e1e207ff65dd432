// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The PCI driver. Whatever happens to the adapter, the answer is the same: its
 * verbs device fails, is removed, and a new one is started.
 */
#include <linux/module.h>

#include "device.h"
#include "function.h"
#include "parameters.h"
#include "queue.h"
#include "reserved_ports.h"
#include "tern.h"

#define TERN_FIRST_RETRY (HZ / 2)
#define TERN_LAST_RETRY (8UL * HZ)

static int tern_function_start(struct tern_function *function)
{
	struct tern_dev *dev = tern_dev_start(function);

	lockdep_assert_held(&function->lock);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	WRITE_ONCE(function->dev, dev);
	function->retry_delay = TERN_FIRST_RETRY;
	return 0;
}

static void tern_function_stop(struct tern_function *function)
{
	struct tern_dev *dev = function->dev;

	lockdep_assert_held(&function->lock);
	if (!dev)
		return;
	strscpy(function->name, dev_name(&dev->ibdev.dev));
	WRITE_ONCE(function->dev, NULL);
	tern_dev_stop(dev);
}

static bool tern_is_held(const struct tern_function *function)
{
	return function->holds || function->pci_health != TERN_PCI_WORKING;
}

/*
 * A failed device stays while the adapter is held, and is replaced afterwards.
 * But it pins its netdev, and a hold can last for ever: older kernels do not
 * tell a driver that the recovery from a PCI error has failed.
 */
static bool tern_must_stop(const struct tern_function *function)
{
	const struct tern_dev *dev = function->dev;

	return READ_ONCE(dev->netdev_gone) ||
	       function->pci_health == TERN_PCI_LOST ||
	       (READ_ONCE(dev->failed) && !tern_is_held(function));
}

static void tern_restart(struct work_struct *work)
{
	struct tern_function *function =
		container_of(work, struct tern_function, restart.dwork.work);
	int err;

	guard(mutex)(&function->lock);
	if (function->dev && tern_must_stop(function))
		tern_function_stop(function);
	if (function->dev || tern_is_held(function))
		return;
	pci_restore_state(function->pdev);
	err = tern_function_start(function);
	if (!err) {
		WRITE_ONCE(function->restarts, function->restarts + 1);
	} else if (err != -ENXIO) {
		tern_mod_work(&function->restart, function->retry_delay);
		function->retry_delay =
			min(2 * function->retry_delay, TERN_LAST_RETRY);
	}
}

static int tern_netdev_appears(struct notifier_block *notifier,
			       unsigned long event, void *info)
{
	struct tern_function *function =
		container_of(notifier, struct tern_function, netdev_notifier);

	if (event == NETDEV_REGISTER && !READ_ONCE(function->dev) &&
	    netdev_notifier_info_to_dev(info)->dev.parent)
		tern_function_restart(function);
	return NOTIFY_DONE;
}

/* Stop the adapter, and keep it stopped until tern_release(). */
static void tern_hold(struct pci_dev *pdev, const char *reason)
{
	struct tern_function *function = pci_get_drvdata(pdev);

	guard(mutex)(&function->lock);
	function->holds++;
	if (function->dev)
		tern_adapter_fail(function->dev, reason);
}

static void tern_release(struct pci_dev *pdev)
{
	struct tern_function *function = pci_get_drvdata(pdev);

	guard(mutex)(&function->lock);
	/* The driver may have been bound since the hold began. */
	if (function->holds)
		function->holds--;
	tern_function_restart(function);
}

static ssize_t restarts_show(struct device *device,
			     struct device_attribute *attr, char *text)
{
	struct tern_function *function = dev_get_drvdata(device);

	return sysfs_emit(text, "%u\n", READ_ONCE(function->restarts));
}
static DEVICE_ATTR_RO(restarts);

static struct attribute *tern_function_attrs[] = { &dev_attr_restarts.attr,
						   NULL };
static const struct attribute_group tern_function_group = {
	.attrs = tern_function_attrs,
};

/* The driver core undoes all of this, after removal or a failed probe. */
static int tern_pci_init(struct tern_function *function)
{
	unsigned int wanted =
		min_t(unsigned int, num_online_cpus() + 1, TERN_MAX_VECTORS);
	struct pci_dev *pdev = function->pdev;
	int err;

	if (pci_resource_len(pdev, TERN_BAR_REGS) < TERN_DB_SPACE_END)
		return -ENODEV;
	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		return err;
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);

	err = pcim_enable_device(pdev) ?:
		      pcim_request_all_regions(pdev, KBUILD_MODNAME);
	if (err)
		return err;
	function->bar = pcim_iomap(pdev, TERN_BAR_REGS, TERN_KERNEL_DB_END);
	if (!function->bar)
		return -ENOMEM;
	err = pci_alloc_irq_vectors(pdev, 2, wanted, PCI_IRQ_MSIX);
	if (err < 0)
		return err;
	function->nr_ceqs = err - 1;
	return pci_save_state(pdev) ?:
		       devm_device_add_group(&pdev->dev, &tern_function_group);
}

static void tern_remove(struct pci_dev *pdev)
{
	struct tern_function *function = pci_get_drvdata(pdev);

	tern_disable_work(&function->restart);
	unregister_netdevice_notifier(&function->netdev_notifier);
	guard(mutex)(&function->lock);
	if (function->dev && !pci_device_is_present(pdev))
		tern_adapter_fail(function->dev, "the adapter was taken out");
	tern_function_stop(function);
}

static int tern_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct tern_function *function =
		devm_kzalloc(&pdev->dev, sizeof(*function), GFP_KERNEL);
	int err;

	if (!function)
		return -ENOMEM;
	function->pdev = pdev;
	function->retry_delay = TERN_FIRST_RETRY;
	function->netdev_notifier.notifier_call = tern_netdev_appears;
	tern_init_work(&function->restart, tern_restart);
	pci_set_drvdata(pdev, function);
	err = devm_mutex_init(&pdev->dev, &function->lock) ?:
		      tern_pci_init(function);
	if (err)
		return dev_err_probe(&pdev->dev, err,
				     "cannot set up the PCI function\n");

	/* Restarts are still disabled, so a failure starts no second attempt. */
	scoped_guard(mutex, &function->lock)
		err = tern_function_start(function);
	if (err && err != -ENXIO)
		return err;
	err = register_netdevice_notifier(&function->netdev_notifier);
	if (err) {
		guard(mutex)(&function->lock);
		tern_function_stop(function);
		return err;
	}
	/* This queue is frozen during a suspend, when no device may be added. */
	tern_enable_work(&function->restart, system_freezable_wq);
	/* The adapter may have failed meanwhile, or its netdev have come. */
	tern_function_restart(function);
	return 0;
}

static void tern_shutdown(struct pci_dev *pdev)
{
	tern_hold(pdev, "the system is shutting down");
}

static int tern_suspend(struct device *device)
{
	tern_hold(to_pci_dev(device), "the system is suspending");
	return 0;
}

static int tern_resume(struct device *device)
{
	tern_release(to_pci_dev(device));
	return 0;
}

static DEFINE_SIMPLE_DEV_PM_OPS(tern_pm_ops, tern_suspend, tern_resume);

/* Errors are not counted as holds, because one resume can end several. */
static void tern_set_pci_health(struct pci_dev *pdev,
				enum tern_pci_health health)
{
	struct tern_function *function = pci_get_drvdata(pdev);

	guard(mutex)(&function->lock);
	function->pci_health = health;
	if (function->dev && health != TERN_PCI_WORKING)
		tern_adapter_fail(function->dev, "there was a PCI error");
	tern_function_restart(function);
}

static pci_ers_result_t tern_error_detected(struct pci_dev *pdev,
					    pci_channel_state_t state)
{
	bool lost = state == pci_channel_io_perm_failure;

	tern_set_pci_health(pdev, lost ? TERN_PCI_LOST : TERN_PCI_RECOVERING);
	return lost ? PCI_ERS_RESULT_DISCONNECT : PCI_ERS_RESULT_NEED_RESET;
}

static void tern_error_resume(struct pci_dev *pdev)
{
	tern_set_pci_health(pdev, TERN_PCI_WORKING);
}

static pci_ers_result_t tern_slot_reset(struct pci_dev *pdev)
{
	return PCI_ERS_RESULT_RECOVERED;
}

static void tern_reset_prepare(struct pci_dev *pdev)
{
	tern_hold(pdev, "the function is being reset");
}

static const struct pci_error_handlers tern_error_handlers = {
	.error_detected = tern_error_detected,
	.slot_reset = tern_slot_reset,
	.resume = tern_error_resume,
	.reset_prepare = tern_reset_prepare,
	.reset_done = tern_release,
};

static const struct pci_device_id tern_pci_ids[] = {
	{ PCI_DEVICE(TERN_PCI_VENDOR, TERN_PCI_DEVICE) }, {}
};
MODULE_DEVICE_TABLE(pci, tern_pci_ids);

static struct pci_driver tern_driver = {
	.name = KBUILD_MODNAME,
	.id_table = tern_pci_ids,
	.probe = tern_probe,
	.remove = tern_remove,
	.shutdown = tern_shutdown,
	.err_handler = &tern_error_handlers,
	.driver.pm = pm_sleep_ptr(&tern_pm_ops),
};

static int __init tern_init(void)
{
	int err = tern_check_parameters() ?: tern_reserve_ports();

	if (err)
		return err;
	err = pci_register_driver(&tern_driver);
	if (err)
		tern_release_ports();
	return err;
}
module_init(tern_init);

static void __exit tern_exit(void)
{
	pci_unregister_driver(&tern_driver);
	tern_release_ports();
}
module_exit(tern_exit);

MODULE_DESCRIPTION("Elastic RDMA adapter driver");
MODULE_LICENSE("Dual BSD/GPL");
