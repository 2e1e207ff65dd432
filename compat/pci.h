/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* PCI and power management. */
#ifndef TERN_COMPAT_PCI_H
#define TERN_COMPAT_PCI_H

#include <linux/pci.h>
#include <linux/pm.h>

#ifndef DEFINE_SIMPLE_DEV_PM_OPS
#define DEFINE_SIMPLE_DEV_PM_OPS SIMPLE_DEV_PM_OPS
#endif

#ifndef pm_sleep_ptr
#define pm_sleep_ptr(ops) (ops)
#endif

/* On these kernels, pcim_enable_device() makes the plain request a managed one. */
#ifdef TERN_LACKS_PCIM_ALL_REGIONS
static inline int pcim_request_all_regions(struct pci_dev *pdev,
					   const char *name)
{
	return pci_request_regions(pdev, name);
}
#endif

/*
 * Older kernels restore a saved state only once. No probe can detect that, but
 * marking the state as saved is harmless on the others.
 */
static inline void tern_restore_state(struct pci_dev *pdev)
{
	pdev->state_saved = true;
	pci_restore_state(pdev);
}

#define pci_restore_state tern_restore_state

#endif
