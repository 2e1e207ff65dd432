/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The PCI function, which outlives the verbs devices that run on it. */
#ifndef TERN_FUNCTION_H
#define TERN_FUNCTION_H

#include <linux/netdevice.h>
#include <linux/pci.h>
#include <rdma/ib_verbs.h>

#include "gated_work.h"

/**
 * enum tern_pci_health - What the PCI core has last said of the function.
 * @TERN_PCI_WORKING: It can be used.
 * @TERN_PCI_RECOVERING: It has had an error, and is being recovered.
 * @TERN_PCI_LOST: The PCI core has given it up.
 */
enum tern_pci_health {
	TERN_PCI_WORKING,
	TERN_PCI_RECOVERING,
	TERN_PCI_LOST,
};

/**
 * struct tern_function - The PCI function.
 * @pdev: the PCI core's part
 * @bar: the registers and the kernel's doorbells
 * @nr_ceqs: how many vectors there are for completion events
 * @netdev_notifier: notices a netdev that appears while there is no device
 * @restart: replaces a failed device, or tries again to start one
 * @lock: is taken before all other locks of the driver
 * @dev: the verbs device, or NULL while none could be started
 * @holds: how many suspends and resets forbid touching the adapter
 * @pci_health: forbids that too, unless it is TERN_PCI_WORKING
 * @retry_delay: how long to wait after the next start that fails
 * @restarts: how many devices have been started since the probe
 * @name: the name of the last device, which the next one takes again
 */
struct tern_function {
	struct pci_dev *pdev;
	void __iomem *bar;
	unsigned int nr_ceqs;
	struct notifier_block netdev_notifier;
	struct tern_gated_work restart;

	struct mutex lock; /* Guards the members below. */
	struct tern_dev *dev;
	unsigned int holds;
	enum tern_pci_health pci_health;
	unsigned long retry_delay;
	unsigned int restarts;
	char name[IB_DEVICE_NAME_MAX];
};

/* Have the device replaced if it has failed or lost its netdev. Any context. */
static inline void tern_function_restart(struct tern_function *function)
{
	tern_mod_work(&function->restart, 0);
}

#endif
