// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The registers: starting and stopping the adapter. */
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

/**
 * tern_adapter_identify() - Read the adapter's protocol and features.
 * @dev: the adapter
 *
 * An adapter that an earlier driver left running is reset.
 *
 * Return: 0, -ENODEV if no adapter answers, or -EPROTONOSUPPORT.
 */
int tern_adapter_identify(struct tern_dev *dev)
{
	u32 version = readl(dev->bar + TERN_REG_VERSION);
	u32 protocol = readl(dev->bar + TERN_REG_PROTOCOL);

	if (!version || PCI_POSSIBLE_ERROR(version))
		return -ENODEV;
	if (protocol != TERN_PROTOCOL_IWARP && protocol != TERN_PROTOCOL_ROCE)
		return -EPROTONOSUPPORT;
	dev->mode = protocol;
	if (IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED)) {
		dev->caps.features = tern_read_features(dev->pdev);
		dev->caps.extensions = tern_decode_features(dev->caps.features);
	}
	/* Rings of an earlier driver must not see any DMA. */
	if (readl(dev->bar + TERN_REG_STATUS) & TERN_STATUS_INIT_DONE)
		tern_reset(dev);
	return 0;
}

static void tern_write_ring(struct tern_dev *dev, const struct tern_ring *ring,
			    enum tern_reg address, enum tern_reg record)
{
	writel(upper_32_bits(ring->dma), dev->bar + address + sizeof(u32));
	writel(lower_32_bits(ring->dma), dev->bar + address);
	writeq(ring->record_dma, dev->bar + record);
}

/**
 * tern_adapter_start() - Give the adapter its control rings and start it.
 * @dev: the adapter, whose command queue and control EQs exist
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_adapter_stop() - Reset the adapter and turn off its DMA.
 * @dev: the adapter
 *
 * Afterwards the adapter uses no memory, whether or not it obeyed the reset.
 */
void tern_adapter_stop(struct tern_dev *dev)
{
	if (READ_ONCE(dev->failed))
		return;
	tern_reset(dev);
	pci_clear_master(dev->pdev);
}

/**
 * tern_adapter_mac() - Read the MAC address of the netdev to pair with.
 * @dev: the adapter
 * @mac: receives ETH_ALEN bytes
 */
void tern_adapter_mac(struct tern_dev *dev, u8 *mac)
{
	put_unaligned_be16(readl(dev->bar + TERN_REG_MAC_HIGH), mac);
	put_unaligned_be32(readl(dev->bar + TERN_REG_MAC_LOW), mac + 2);
}
