/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The device, as every layer of the driver sees it.
 *
 * Lock order, outermost first:
 *
 *   tern_iwarp.lock > lock_sock() > tern_qp.state_lock          (mutexes)
 *   tern_qp.state_lock > tern_dev.fail_lock                     (mutexes)
 *   tern_dev.resize_lock, tern_pd.lock > tern_dev.fail_lock     (mutexes)
 *   tern_eq.lock > tern_cq.lock > the lock of any xarray        (spinlocks)
 *
 * tern_wq.lock, tern_srq.lock, tern_cmdq.lock and tern_iwarp.ready_lock nest
 * inside these, and nothing nests inside them.
 */
#ifndef TERN_H
#define TERN_H

#include <linux/llist.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <rdma/ib_verbs.h>

#include <tern/cmd.h>
#include <tern/regs.h>

#include "cmdq.h"
#include "eq.h"
#include "gated_work.h"
#include "ids.h"
#include "stats.h"

#define TERN_PORT 1

/* What the adapter reported, cut down to what its interface can express. */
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
	u8 congestion;
	bool atomics;
	bool multi_level_mtt;
	bool extended_db;
};

struct tern_dev {
	struct ib_device ibdev;
	struct tern_function *function;
	struct pci_dev *pdev;
	void __iomem *bar;
	enum tern_protocol protocol;
	u32 features; /* TERN_FEATURE_*; none on the base adapter */
	struct tern_caps caps;

	struct tern_cmdq cmdq;
	struct tern_eq cmd_eq, aeq;
	struct tern_eq ceqs[TERN_MAX_VECTORS - 1];
	unsigned int nr_ceqs;
	struct dma_pool *records;
	struct workqueue_struct *wq;

	struct tern_ids qps, cqs, srqs, mrs, pds, ahs;
	struct mutex resize_lock; /* of any CQ or SRQ */
	struct llist_head quarantine; /* what the adapter refused to destroy */

	struct net_device *netdev; /* fixed while ibdev is registered */
	struct notifier_block netdev_notifier;
	bool orphaned; /* the netdev is being unregistered */
	struct tern_iwarp *iwarp;

	struct mutex fail_lock; /* held until a failed adapter's DMA is off */
	bool failed; /* and its DMA is off */
	bool leaving; /* it is about to be unregistered */
	const char *doom; /* why the watchdog is to fail it */
	struct tern_gated_work watchdog;
	unsigned int periods;
	u32 next_watched_cqn; /* where its search for overruns goes on */

	atomic64_t counters[TERN_COUNTERS];
};

static inline struct tern_dev *to_tern_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct tern_dev, ibdev);
}

static inline bool tern_is_roce(const struct tern_dev *dev)
{
	return dev->protocol == TERN_PROTOCOL_ROCE;
}

static inline bool tern_is_wide(const struct tern_dev *dev)
{
	return dev->features & TERN_FEATURE_WIDE;
}

/* A device that is ending takes no new users and no new connections. */
static inline bool tern_is_ending(const struct tern_dev *dev)
{
	return READ_ONCE(dev->failed) || READ_ONCE(dev->leaving);
}

static inline void tern_count(struct tern_dev *dev, enum tern_counter counter)
{
	atomic64_inc(&dev->counters[counter]);
}

/* For what the adapter, a peer or a user can make happen at will. */
#define tern_warn(tern, ...) \
	dev_warn_ratelimited(&(tern)->pdev->dev, __VA_ARGS__)

/* adapter.c */
int tern_adapter_identify(struct tern_dev *dev);
int tern_adapter_start(struct tern_dev *dev);
void tern_adapter_stop(struct tern_dev *dev);
void tern_adapter_mac(struct tern_dev *dev, u8 *mac);

/* health.c */
void tern_adapter_fail(struct tern_dev *dev, const char *reason);
void tern_adapter_fail_soon(struct tern_dev *dev, const char *reason);
int tern_watchdog_start(struct tern_dev *dev);
void tern_watchdog_stop(struct tern_dev *dev);

/* device.c */
enum ib_mtu tern_active_mtu(const struct tern_dev *dev);
int tern_device_register(struct tern_dev *dev);
void tern_device_unregister(struct tern_dev *dev);

/* netdev.c */
int tern_netdev_pair(struct tern_dev *dev);
void tern_netdev_unpair(struct tern_dev *dev);

/* Each file of verbs contributes its operations. */
extern const struct ib_device_ops tern_context_ops, tern_pd_ops, tern_mr_ops,
	tern_cq_ops, tern_qp_ops, tern_stats_ops, tern_restrack_ops,
	tern_roce_ops, tern_iwarp_ops;
/* These need wide queues, and the last two RoCEv2. */
extern const struct ib_device_ops tern_wide_cq_ops, tern_wide_mr_ops,
	tern_mw_ops, tern_srq_ops, tern_xrcd_ops, tern_datagram_ops;

#endif
