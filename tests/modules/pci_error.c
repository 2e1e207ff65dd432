// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Plays the PCI core's part in a recovery that goes badly, which QEMU cannot
 * bring about. Each letter of "steps" calls one of the driver's error handlers:
 * f reports a frozen channel, p a permanent failure, and r resumes.
 */
#include <linux/module.h>
#include <linux/pci.h>

static char *function = "", *steps = "";
module_param(function, charp, 0400);
module_param(steps, charp, 0400);

static int take_step(struct pci_dev *pdev, char step)
{
	const struct pci_error_handlers *handlers;

	if (!pdev->dev.driver)
		return -ENODEV;
	handlers = to_pci_driver(pdev->dev.driver)->err_handler;
	if (!handlers)
		return -EOPNOTSUPP;
	if (step == 'f')
		handlers->error_detected(pdev, pci_channel_io_frozen);
	else if (step == 'p')
		handlers->error_detected(pdev, pci_channel_io_perm_failure);
	else if (step == 'r')
		handlers->resume(pdev);
	else
		return -EINVAL;
	return 0;
}

static int __init take_steps(void)
{
	struct device *device =
		bus_find_device_by_name(&pci_bus_type, NULL, function);
	int err = 0;

	if (!device)
		return -ENODEV;
	device_lock(device);
	for (const char *step = steps; *step && !err; step++)
		err = take_step(to_pci_dev(device), *step);
	device_unlock(device);
	put_device(device);
	return err;
}
module_init(take_steps);

static void __exit leave(void)
{
}
module_exit(leave);

MODULE_DESCRIPTION("PCI errors from which there is no simple recovery");
MODULE_LICENSE("Dual BSD/GPL");
