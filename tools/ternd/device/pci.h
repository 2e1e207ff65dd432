/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The PCI function: configuration space, BARs and MSI-X. */
#ifndef TERND_DEVICE_PCI_H
#define TERND_DEVICE_PCI_H

#include <linux/pci_regs.h>

#include <tern/regs.h>

#include "memory/address_space.h"

#define PCI_REGS_SIZE (64U << 20)
#define PCI_MSIX_SIZE 4096

/**
 * struct pci - A PCI function.
 * @config: Its configuration space.
 * @space: The memory that it reaches while it is a bus master.
 * @interrupt_fds: An eventfd for each vector, or -1.
 * @pending: The vectors that have fired while they had no eventfd.
 */
struct pci {
	u8 config[PCI_CFG_SPACE_SIZE];
	struct address_space *space;
	int interrupt_fds[TERN_MAX_VECTORS];
	u32 pending;
};

void pci_init(struct pci *pci, struct address_space *space);
/* Only a function with @features has the capability that announces them. */
void pci_reset(struct pci *pci, unsigned int vectors, u32 features);
/* The range must lie inside the configuration space. */
void pci_config_write(struct pci *pci, u32 offset, const u8 *data, u32 size);
/* This takes over @fd, which may be -1. */
void pci_set_interrupt(struct pci *pci, unsigned int vector, int fd);
void pci_interrupt(struct pci *pci, unsigned int vector);

#endif
