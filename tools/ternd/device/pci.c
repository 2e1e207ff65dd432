// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <tern/ext.h>

#include "device/pci.h"

#define CLASS_NETWORK_OTHER 0x0280
#define MSIX_CAP 0x40
#define EXT_CAP 0x50
#define MSIX_PBA_OFFSET 0x800

/* The fields that are not constant zeroes. */
static const struct config_field {
	u8 offset, size;
	u32 initial, writable;
} fields[] = {
	{ PCI_VENDOR_ID, 2, TERN_PCI_VENDOR },
	{ PCI_DEVICE_ID, 2, TERN_PCI_DEVICE },
	{ PCI_COMMAND, 2, 0,
	  PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE },
	{ PCI_STATUS, 2, PCI_STATUS_CAP_LIST },
	{ PCI_CLASS_DEVICE, 2, CLASS_NETWORK_OTHER },
	{ PCI_CACHE_LINE_SIZE, 1, 0, 0xff },
	{ PCI_BASE_ADDRESS_0, 4, PCI_BASE_ADDRESS_MEM_TYPE_64, -PCI_REGS_SIZE },
	{ PCI_BASE_ADDRESS_1, 4, 0, ~0U },
	{ PCI_BASE_ADDRESS_2, 4, 0, -PCI_MSIX_SIZE },
	{ PCI_SUBSYSTEM_VENDOR_ID, 2, TERN_PCI_VENDOR },
	{ PCI_SUBSYSTEM_ID, 2, TERN_PCI_DEVICE },
	{ PCI_CAPABILITY_LIST, 1, MSIX_CAP },
	{ PCI_INTERRUPT_LINE, 1, 0, 0xff },
	{ MSIX_CAP + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSIX },
	{ MSIX_CAP + PCI_MSIX_FLAGS, 2, 0,
	  PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL },
	{ MSIX_CAP + PCI_MSIX_TABLE, 4, TERN_BAR_MSIX },
	{ MSIX_CAP + PCI_MSIX_PBA, 4, MSIX_PBA_OFFSET | TERN_BAR_MSIX },
};

static const struct config_field extension[] = {
	{ MSIX_CAP + PCI_CAP_LIST_NEXT, 1, EXT_CAP },
	{ EXT_CAP + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_VNDR },
	{ EXT_CAP + TERN_EXT_LENGTH, 1, TERN_EXT_SIZE },
	{ EXT_CAP + TERN_EXT_VERSION, 1, TERN_EXT_CURRENT },
	{ EXT_CAP + TERN_EXT_SIGNATURE, 4, TERN_EXT_MAGIC },
};

static u8 writable_bits(u32 offset)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		u32 byte = offset - fields[i].offset;

		if (byte < fields[i].size)
			return fields[i].writable >> byte * 8;
	}
	return 0;
}

void pci_config_write(struct pci *pci, u32 offset, const u8 *data, u32 size)
{
	u8 *config = pci->config;

	for (u32 i = 0; i < size; i++) {
		u8 mask = writable_bits(offset + i);

		config[offset + i] &= ~mask;
		config[offset + i] |= data[i] & mask;
	}
	dma_enable(pci->space, config[PCI_COMMAND] & PCI_COMMAND_MASTER);
}

static void set_fields(struct pci *pci, const struct config_field *list,
		       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		__le32 value = htole32(list[i].initial);

		memcpy(pci->config + list[i].offset, &value, list[i].size);
	}
}

void pci_init(struct pci *pci, struct address_space *space)
{
	pci->space = space;
	for (int vector = 0; vector < TERN_MAX_VECTORS; vector++)
		pci->interrupt_fds[vector] = -1;
}

void pci_reset(struct pci *pci, unsigned int vectors, u32 features)
{
	const struct config_field bits = { EXT_CAP + TERN_EXT_FEATURES, 4,
					   features };

	dma_enable(pci->space, false);
	memset(pci->config, 0, sizeof(pci->config));
	set_fields(pci, fields, ARRAY_SIZE(fields));
	pci->config[MSIX_CAP + PCI_MSIX_FLAGS] = vectors - 1;
	if (!features)
		return;
	set_fields(pci, extension, ARRAY_SIZE(extension));
	set_fields(pci, &bits, 1);
}

/* The client emulates the MSI-X table, and with it the masks. */
void pci_interrupt(struct pci *pci, unsigned int vector)
{
	if (pci->interrupt_fds[vector] < 0) {
		pci->pending |= BIT(vector);
		return;
	}
	pci->pending &= ~BIT(vector);
	eventfd_write(pci->interrupt_fds[vector], 1);
}

void pci_set_interrupt(struct pci *pci, unsigned int vector, int fd)
{
	if (pci->interrupt_fds[vector] >= 0)
		close(pci->interrupt_fds[vector]);
	pci->interrupt_fds[vector] = fd;
	if (pci->pending & BIT(vector))
		pci_interrupt(pci, vector);
}
