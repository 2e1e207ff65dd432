/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What kind of adapter this is. It does not change while the adapter runs. */
#ifndef TERND_VERBS_CONFIG_H
#define TERND_VERBS_CONFIG_H

#include <tern/cmd.h>
#include <tern/regs.h>

#define LIMIT_BLOCKS 128
#define LIMIT_GIDS 32
#define LIMIT_AHS 65536

/**
 * struct limits - How much an adapter offers. The numbers are powers of two.
 * @blocks: Its QPs, CQs and MRs come in this many blocks.
 * @gids: The entries of its GID table.
 * @ahs: Its address handles.
 * @cq_depth: The most entries of a CQ.
 * @rq_depth: The most entries of an RQ.
 * @mr_size: The most bytes of an MR.
 * @vectors: Its MSI-X vectors.
 * @atomics: It has atomic operations.
 * @multi_level_mtt: An MR's page list may have more than one level.
 * @extended_doorbells: Each context can have doorbell pages of its own.
 * @initialised: It starts as if another driver had left it running.
 */
struct limits {
	u64 blocks, gids, ahs, cq_depth, rq_depth, mr_size, vectors;
	bool atomics, multi_level_mtt, extended_doorbells;
	bool initialised;
};

/**
 * struct config - The configuration of an adapter.
 * @protocol: Its mode, RoCEv2 or iWARP.
 * @extended: Its level is extended, not base.
 * @wire_only: It never takes the direct path.
 * @mtu: The MTU of its netdev, until the driver reports one.
 * @limits: How much it offers. A real adapter may offer less than ternd can.
 */
struct config {
	enum tern_protocol protocol;
	bool extended;
	bool wire_only;
	u32 mtu;
	struct limits limits;
};

extern const struct limits full_limits;

/* Apply a setting such as "gids=4". Return NULL, or what was expected. */
const char *limits_set(struct limits *limits, const char *setting);

static inline bool config_is_roce(const struct config *config)
{
	return config->protocol == TERN_PROTOCOL_ROCE;
}

#endif
