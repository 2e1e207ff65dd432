/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The PCI function: configuration space, BARs and MSI-X. */
#ifndef TERND_DEVICE_PCI_H
#define TERND_DEVICE_PCI_H

#include <linux/pci_regs.h>

#include <tern/regs.h>

#include "base/util.h"

#define PCI_REGS_SIZE (64U << 20)
#define PCI_MSIX_SIZE 4096

struct adapter;

struct pci {
	u8 config[PCI_CFG_SPACE_SIZE];
	int interrupt_fds[TERN_MAX_VECTORS]; /* eventfds, or -1 */
	u32 pending; /* vectors that fired while they had no eventfd */
};

void pci_init(struct adapter *adapter);
void pci_reset(struct adapter *adapter);
/* Reset, and let go of the guest's memory and interrupts. */
void pci_unplug(struct adapter *adapter);
/* The range must lie inside the configuration space. */
void pci_config_write(struct adapter *adapter, u32 offset, const u8 *data,
		      u32 size);
/* Takes over @fd, which may be -1. */
void pci_set_interrupt(struct pci *pci, unsigned int vector, int fd);
void pci_interrupt(struct pci *pci, unsigned int vector);

#endif
