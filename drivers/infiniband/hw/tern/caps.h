/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What an adapter can do. */
#ifndef TERN_CAPS_H
#define TERN_CAPS_H

#include <linux/bits.h>
#include <linux/types.h>

struct pci_dev;

/**
 * enum tern_capability - What the extended adapter adds to the base adapter.
 * @TERN_CAP_QP_POLICY: A RoCEv2 QP obeys its rights, timeouts and read limits.
 * @TERN_CAP_IWARP_POLICY: An iWARP QP obeys its rights and read limits.
 * @TERN_CAP_TCP_STREAMS: The adapter can take over a TCP connection.
 * @TERN_CAP_WIDE_QUEUES: QPs and CQs can have the wide format.
 * @TERN_CAP_RANDOM_KEYS: A new key may have any index and any key byte.
 * @TERN_CAP_IPV6: An iWARP connection may have IPv6 addresses.
 * @TERN_CAP_CMD_STATUS: A command's status is an enum tern_cmd_status.
 * @TERN_CAP_CMD_SPIN: Replies come soon enough for the caller to spin, and the
 *	command CQ may be left unarmed meanwhile.
 * @TERN_CAP_DESTROY_LIVE_QP: A QP can be destroyed without being stopped first.
 * @TERN_CAP_CQ_MODIFY: CQs can be moderated, and wide CQs can be resized.
 * @TERN_CAP_SRQ: There are shared receive queues.
 * @TERN_CAP_XRC: There are XRC domains.
 * @TERN_CAP_DATAGRAMS: Programs can make AHs and join multicast groups.
 * @TERN_CAP_WINDOWS: There are memory windows.
 * @TERN_CAP_REREG_MR: An MR can be registered again under the same key.
 *
 * The adapter announces these in groups, with one feature bit for each group.
 * Only tern_decode_features() knows which capabilities a feature bit implies.
 */
enum tern_capability {
	TERN_CAP_QP_POLICY = BIT(0),
	TERN_CAP_IWARP_POLICY = BIT(1),
	TERN_CAP_TCP_STREAMS = BIT(2),
	TERN_CAP_WIDE_QUEUES = BIT(3),
	TERN_CAP_RANDOM_KEYS = BIT(4),
	TERN_CAP_IPV6 = BIT(5),
	TERN_CAP_CMD_STATUS = BIT(6),
	TERN_CAP_CMD_SPIN = BIT(7),
	TERN_CAP_DESTROY_LIVE_QP = BIT(8),
	TERN_CAP_CQ_MODIFY = BIT(9),
	TERN_CAP_SRQ = BIT(10),
	TERN_CAP_XRC = BIT(11),
	TERN_CAP_DATAGRAMS = BIT(12),
	TERN_CAP_WINDOWS = BIT(13),
	TERN_CAP_REREG_MR = BIT(14),
};

/**
 * struct tern_caps - The adapter's limits and optional features.
 * @max_mr_size: the longest MR, in bytes
 * @max_qps: one more than the highest QPN
 * @max_cqs: one more than the highest CQN
 * @max_mrs: one more than the highest index of a key
 * @max_ahs: one more than the highest number of an AH
 * @max_gids: the size of the GID table
 * @max_cq_depth: the most entries that a CQ can have
 * @max_rq_depth: the most entries that an RQ can have
 * @dma_key: the local key that stands for all bus addresses
 * @firmware: the firmware's version, with one byte for each of three parts
 * @features: the TERN_FEATURE_* bits, which are 0 on the base adapter
 * @extensions: the enum tern_capability bits; test them with tern_has()
 * @congestion: the congestion control that the adapter prefers
 * @atomics: whether it has atomic operations
 * @multi_level_mtt: whether an MR's page list can be a tree of tables
 * @extended_db: whether each user context gets doorbell pages of its own
 *
 * The limits are what the adapter reported, cut down to what the fields of its
 * commands can express. Nothing here changes once the device is registered.
 */
struct tern_caps {
	u64 max_mr_size;
	u32 max_qps;
	u32 max_cqs;
	u32 max_mrs;
	u32 max_ahs;
	u32 max_gids;
	u32 max_cq_depth;
	u32 max_rq_depth;
	u32 dma_key;
	u32 firmware;
	u32 features;
	u32 extensions;
	u8 congestion;
	bool atomics;
	bool multi_level_mtt;
	bool extended_db;
};

/*
 * Without the option for the extended adapter this is constant, so the compiler
 * drops the calls that it guards and their targets need not be built.
 */
static __always_inline bool tern_includes(u32 extensions,
					  enum tern_capability capability)
{
	return IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED) &&
	       extensions & capability;
}

/* ext_caps.c */
u32 tern_read_features(struct pci_dev *pdev);
u32 tern_decode_features(u32 features);

#endif
