// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Reaching the buffers of the software QP 1.
 *
 * Its consumer has mapped them for the adapter, and names them by bus addresses.
 * The driver follows such an address as the adapter would: through the IOMMU if
 * there is one, and to the bounce buffer if the mapping has one. The adapter's
 * DMA is coherent, so the CPU sees there what the adapter would see.
 */
#include <linux/dma-direct.h>
#include <linux/io.h>
#include <linux/iommu.h>

#include "gsi.h"

/* Returns NULL if the address leads to no memory. */
static void *tern_bus_to_cpu(struct device *device, dma_addr_t addr)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(device);
	phys_addr_t phys = domain && domain->type & __IOMMU_DOMAIN_PAGING ?
				   iommu_iova_to_phys(domain, addr) :
				   dma_to_phys(device, addr);

	return phys && pfn_valid(PHYS_PFN(phys)) ? phys_to_virt(phys) : NULL;
}

/**
 * tern_gsi_copy() - Read or write a part of an SGE's buffer.
 * @dev: the adapter
 * @sge: the buffer, which must be named with the local DMA key
 * @offset: where the part starts
 * @bytes: the other side of the copy
 * @length: the bytes of the part, which lies within the buffer
 * @direction: %DMA_TO_DEVICE to read the buffer, or %DMA_FROM_DEVICE to write it
 *
 * Return: false if the key is another, or if the buffer is not mapped.
 */
bool tern_gsi_copy(struct tern_dev *dev, const struct tern_sge *sge, u32 offset,
		   void *bytes, u32 length, enum dma_data_direction direction)
{
	dma_addr_t addr = le64_to_cpu(sge->addr) + offset;

	if (length && le32_to_cpu(sge->key) != dev->caps.dma_key)
		return false;
	while (length) {
		/* No IOMMU has smaller pages than this. */
		u32 part = min_t(u32, length, SZ_4K - addr % SZ_4K);
		void *buffer = tern_bus_to_cpu(&dev->pdev->dev, addr);

		if (!buffer)
			return false;
		if (direction == DMA_TO_DEVICE)
			memcpy(bytes, buffer, part);
		else
			memcpy(buffer, bytes, part);
		addr += part;
		bytes += part;
		length -= part;
	}
	return true;
}
