// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The PCI function and its registers: starting and stopping the adapter. */
#include <linux/iopoll.h>
#include <linux/unaligned.h>

#include "tern.h"

#define TERN_INIT_TIMEOUT_US (10 * USEC_PER_SEC)
#define TERN_RESET_TIMEOUT_US USEC_PER_SEC
#define TERN_STATUS_POLL_US 2000

static int tern_control(struct tern_dev *dev, u32 request, u32 done,
			u64 timeout_us)
{
	u32 status;
	int err;

	writel(request, dev->bar + TERN_REG_CONTROL);
	err = readl_poll_timeout(dev->bar + TERN_REG_STATUS, status,
				 status & done, TERN_STATUS_POLL_US,
				 timeout_us);
	return PCI_POSSIBLE_ERROR(status) ? -ENODEV : err;
}

static void tern_reset(struct tern_dev *dev)
{
	if (tern_control(dev, TERN_CONTROL_RESET, TERN_STATUS_RESET_DONE,
			 TERN_RESET_TIMEOUT_US))
		tern_warn(dev, "the adapter did not confirm its reset\n");
}

/* Any other vendor's capability, or version, leaves the base adapter. */
static u32 tern_read_features(struct pci_dev *pdev)
{
	u8 cap = pci_find_capability(pdev, PCI_CAP_ID_VNDR);

	for (int i = 0; cap && i < PCI_CFG_SPACE_SIZE / TERN_EXT_SIZE; i++) {
		u32 signature, features;
		u8 length, version;

		pci_read_config_byte(pdev, cap + TERN_EXT_LENGTH, &length);
		pci_read_config_byte(pdev, cap + TERN_EXT_VERSION, &version);
		pci_read_config_dword(pdev, cap + TERN_EXT_SIGNATURE,
				      &signature);
		if (length >= TERN_EXT_SIZE && signature == TERN_EXT_MAGIC &&
		    version == TERN_EXT_CURRENT &&
		    !pci_read_config_dword(pdev, cap + TERN_EXT_FEATURES,
					   &features))
			return features;
		cap = pci_find_next_capability(pdev, cap, PCI_CAP_ID_VNDR);
	}
	return 0;
}

static int tern_identify(struct tern_dev *dev)
{
	u32 version = readl(dev->bar + TERN_REG_VERSION);
	u32 protocol = readl(dev->bar + TERN_REG_PROTOCOL);

	if (!version || PCI_POSSIBLE_ERROR(version))
		return -ENODEV;
	if (protocol != TERN_PROTOCOL_IWARP && protocol != TERN_PROTOCOL_ROCE)
		return -EPROTONOSUPPORT;
	dev->protocol = protocol;
	dev->features = tern_read_features(dev->pdev);
	return 0;
}

/* The driver core undoes all of this, after removal or a failed probe. */
int tern_pci_init(struct tern_dev *dev)
{
	unsigned int wanted = min(num_online_cpus() + 1, TERN_MAX_VECTORS);
	struct pci_dev *pdev = dev->pdev;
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
	dev->bar = pcim_iomap(pdev, TERN_BAR_REGS, TERN_DB_SPACE_END);
	if (!dev->bar)
		return -ENOMEM;
	err = tern_identify(dev);
	if (err)
		return err;

	/* Rings of an earlier kernel must not see any DMA. */
	if (readl(dev->bar + TERN_REG_STATUS) & TERN_STATUS_INIT_DONE)
		tern_reset(dev);

	err = pci_alloc_irq_vectors(pdev, 2, wanted, PCI_IRQ_MSIX);
	if (err < 0)
		return err;
	dev->nr_ceqs = err - 1;
	return 0;
}

static void tern_write_ring(struct tern_dev *dev, const struct tern_ring *ring,
			    enum tern_reg address, enum tern_reg record)
{
	writel(upper_32_bits(ring->dma), dev->bar + address + sizeof(u32));
	writel(lower_32_bits(ring->dma), dev->bar + address);
	writeq(ring->record_dma, dev->bar + record);
}

int tern_adapter_start(struct tern_dev *dev)
{
	int err;

	pci_set_master(dev->pdev);
	tern_write_ring(dev, &dev->aeq.ring, TERN_REG_AEQ, TERN_REG_AEQ_RECORD);
	writel(dev->aeq.ring.depth, dev->bar + TERN_REG_AEQ_DEPTH);
	tern_write_ring(dev, &dev->cmdq.ring, TERN_REG_CMD_RING,
			TERN_REG_CMD_RING_RECORD);
	writel(dev->cmdq.ring.depth, dev->bar + TERN_REG_CMD_DEPTH);
	tern_write_ring(dev, &dev->cmdq.cq, TERN_REG_CMD_CQ,
			TERN_REG_CMD_CQ_RECORD);
	tern_write_ring(dev, &dev->cmd_eq.ring, TERN_REG_CMD_EQ,
			TERN_REG_CMD_EQ_RECORD);
	writel(dev->cmd_eq.ring.depth, dev->bar + TERN_REG_CMD_EQ_DEPTH);

	err = tern_control(dev, TERN_CONTROL_INIT, TERN_STATUS_INIT_DONE,
			   TERN_INIT_TIMEOUT_US);
	if (err)
		tern_adapter_stop(dev);
	return err;
}

/* Afterwards the adapter uses no memory, whether or not it obeyed. */
void tern_adapter_stop(struct tern_dev *dev)
{
	tern_reset(dev);
	pci_clear_master(dev->pdev);
}

/**
 * tern_adapter_fail() - Give up on an adapter that cannot be trusted.
 * @dev: the adapter
 * @reason: for the log
 *
 * On return its DMA is off, so memory that it was given can be freed. All
 * commands fail from then on, and consumers get the fatal event.
 *
 * Context: may sleep.
 */
void tern_adapter_fail(struct tern_dev *dev, const char *reason)
{
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_DEVICE_FATAL };

	guard(mutex)(&dev->fail_lock);
	if (dev->failed)
		return;
	dev->failed = true;
	dev_err(&dev->pdev->dev, "%s; stopping the adapter\n", reason);
	tern_adapter_stop(dev);
	tern_cmdq_abort(dev);
	if (ib_device_try_get(&dev->ibdev)) {
		ib_dispatch_event(&event);
		ib_device_put(&dev->ibdev);
	}
}

void tern_adapter_mac(struct tern_dev *dev, u8 *mac)
{
	put_unaligned_be16(readl(dev->bar + TERN_REG_MAC_HIGH), mac);
	put_unaligned_be32(readl(dev->bar + TERN_REG_MAC_LOW), mac + 2);
}
