// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The port's counters, for "rdma statistic" and sysfs. */
#include "cmd.h"
#include "verbs.h"

#define DRIVER(counter) (TERN_STAT_COUNT + (counter))

#define TERN_COMMON_NAMES                                                  \
	[TERN_STAT_TX_REQUESTS] = { "tx_requests" },                       \
	[TERN_STAT_TX_PACKETS] = { "tx_packets" },                         \
	[TERN_STAT_TX_BYTES] = { "tx_bytes" },                             \
	[TERN_STAT_TX_DROP_DISABLED] = { "tx_drops_disabled" },            \
	[TERN_STAT_TX_DROP_BIT_RATE] = { "tx_drops_bit_rate" },            \
	[TERN_STAT_TX_DROP_PACKET_RATE] = { "tx_drops_packet_rate" },      \
	[TERN_STAT_RX_PACKETS] = { "rx_packets" },                         \
	[TERN_STAT_RX_BYTES] = { "rx_bytes" },                             \
	[TERN_STAT_RX_DROP_DISABLED] = { "rx_drops_disabled" },            \
	[TERN_STAT_RX_DROP_BIT_RATE] = { "rx_drops_bit_rate" },            \
	[TERN_STAT_RX_DROP_PACKET_RATE] = { "rx_drops_packet_rate" },      \
	[DRIVER(TERN_COMMAND_ERRORS)] = { "command_errors" },              \
	[DRIVER(TERN_ASYNC_ERRORS)] = { "async_errors" },                  \
	[DRIVER(TERN_COMPLETION_ERRORS)] = { "kernel_completion_errors" }, \
	[DRIVER(TERN_MISSED_INTERRUPTS)] = { "missed_interrupts" },        \
	[DRIVER(TERN_BAD_COMMAND_REPLIES)] = { "bad_command_replies" },    \
	[DRIVER(TERN_BAD_COMPLETIONS)] = { "bad_completions" },            \
	[DRIVER(TERN_STRAY_EVENTS)] = { "stray_events" }

static const struct rdma_stat_desc tern_stat_names[] = {
	TERN_COMMON_NAMES,
	[DRIVER(TERN_CM_CONNECTED)] = { "cm_connected" },
	[DRIVER(TERN_CM_ACCEPTED)] = { "cm_accepted" },
	[DRIVER(TERN_CM_REJECTS_SENT)] = { "cm_rejects_sent" },
	[DRIVER(TERN_CM_REJECTS_RECEIVED)] = { "cm_rejects_received" },
	[DRIVER(TERN_CM_TIMEOUTS)] = { "cm_timeouts" },
	[DRIVER(TERN_CM_BAD_FRAMES)] = { "cm_bad_frames" },
	[DRIVER(TERN_CM_ABORTED)] = { "cm_aborted" },
	[DRIVER(TERN_CM_CLOSED)] = { "cm_closed" },
};

static const struct rdma_stat_desc tern_gsi_stat_names[] = {
	TERN_COMMON_NAMES,
	[DRIVER(TERN_GSI_SENT)] = { "qp1_sent" },
	[DRIVER(TERN_GSI_UNSENT)] = { "qp1_unsent" },
	[DRIVER(TERN_GSI_RECEIVED)] = { "qp1_received" },
	[DRIVER(TERN_GSI_MALFORMED)] = { "qp1_malformed" },
	[DRIVER(TERN_GSI_BAD_ICRC)] = { "qp1_bad_icrc" },
	[DRIVER(TERN_GSI_MISDIRECTED)] = { "qp1_misdirected" },
	[DRIVER(TERN_GSI_NO_RECEIVE)] = { "qp1_no_receive" },
};

static_assert(ARRAY_SIZE(tern_stat_names) == DRIVER(TERN_COUNTERS));
static_assert(ARRAY_SIZE(tern_gsi_stat_names) == DRIVER(TERN_GSI_COUNTERS));
static_assert(TERN_GSI_COUNTERS <= TERN_COUNTERS);

static struct rdma_hw_stats *tern_alloc_port_stats(struct ib_device *ibdev,
						   u32 port)
{
	const struct tern_protocol_ops *protocol = to_tern_dev(ibdev)->protocol;

	return rdma_alloc_hw_stats_struct(protocol->gsi ? tern_gsi_stat_names :
							  tern_stat_names,
					  DRIVER(protocol->nr_counters),
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int tern_get_hw_stats(struct ib_device *ibdev,
			     struct rdma_hw_stats *stats, u32 port, int index)
{
	struct tern_dev *dev = to_tern_dev(ibdev);
	int err = tern_cmd_get_stats(dev, stats->value);

	/* The driver's counters may tell why an adapter failed. */
	if (err && err != -ENODEV)
		return err;
	for (int i = 0; DRIVER(i) < stats->num_counters; i++)
		stats->value[DRIVER(i)] = atomic64_read(&dev->counters[i]);
	return stats->num_counters;
}

const struct ib_device_ops tern_stats_ops = {
	.alloc_hw_port_stats = tern_alloc_port_stats,
	.get_hw_stats = tern_get_hw_stats,
};
