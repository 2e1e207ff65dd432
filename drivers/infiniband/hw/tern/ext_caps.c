// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Recognising the extended adapter, and naming what its feature bits mean. */
#include <linux/pci.h>

#include <tern/ext.h>

#include "caps.h"

/**
 * tern_read_features() - Read the feature bits from the PCI capability.
 * @pdev: the adapter's PCI function
 *
 * Return: the TERN_FEATURE_* bits, or 0 if no vendor-specific capability has
 * the signature and the version that this driver knows.
 */
u32 tern_read_features(struct pci_dev *pdev)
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

/**
 * tern_decode_features() - Turn feature bits into capabilities.
 * @features: the TERN_FEATURE_* bits of an adapter or of a user context
 *
 * Return: the enum tern_capability bits. Unknown features add none.
 */
u32 tern_decode_features(u32 features)
{
	u32 extensions = 0;

	if (features & TERN_FEATURE_POLICY)
		extensions |= TERN_CAP_QP_POLICY;
	if (features & TERN_FEATURE_IWARP_POLICY)
		extensions |= TERN_CAP_IWARP_POLICY;
	if (features & TERN_FEATURE_STREAMS)
		extensions |= TERN_CAP_TCP_STREAMS;
	if (features & TERN_FEATURE_WIDE)
		extensions |= TERN_CAP_WIDE_QUEUES | TERN_CAP_RANDOM_KEYS |
			      TERN_CAP_IPV6 | TERN_CAP_CMD_STATUS |
			      TERN_CAP_CMD_SPIN | TERN_CAP_DESTROY_LIVE_QP |
			      TERN_CAP_CQ_MODIFY | TERN_CAP_SRQ | TERN_CAP_XRC |
			      TERN_CAP_DATAGRAMS | TERN_CAP_WINDOWS |
			      TERN_CAP_REREG_MR;
	return extensions;
}
