/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The PCI function, which outlives the verbs devices that run on it. */
#ifndef TERN_FUNCTION_H
#define TERN_FUNCTION_H

#include <linux/netdevice.h>
#include <linux/pci.h>
#include <rdma/ib_verbs.h>

#include "gated_work.h"

enum tern_pci_health {
	TERN_PCI_WORKING,
	TERN_PCI_RECOVERING,
	TERN_PCI_LOST, /* the PCI core has given up on the function */
};

struct tern_function {
	struct pci_dev *pdev;
	void __iomem *bar;
	unsigned int nr_ceqs;
	struct notifier_block netdev_notifier;
	struct tern_gated_work restart;

	struct mutex lock; /* guards the rest; outside all other locks */
	struct tern_dev *dev; /* NULL while none could be started */
	unsigned int holds; /* reasons not to touch the adapter */
	enum tern_pci_health pci_health; /* any but the first is such a reason */
	unsigned long retry_delay;
	unsigned int restarts;
	char name[IB_DEVICE_NAME_MAX]; /* that the last device had */
};

/* Have the device replaced if it has failed or lost its netdev. Any context. */
static inline void tern_function_restart(struct tern_function *function)
{
	tern_mod_work(&function->restart, 0);
}

#endif
