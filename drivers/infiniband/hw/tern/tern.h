/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The device, as every layer of the driver sees it.
 *
 * Lock order, outermost first:
 *
 *   the iWARP mutexes (see iwarp.h) > lock_sock() > tern_qp.state_lock
 *   tern_qp.state_lock > tern_dev.fail_lock                     (mutexes)
 *   tern_dev.resize_lock, tern_pd.lock > tern_dev.fail_lock     (mutexes)
 *   tern_eq.lock > tern_cq.lock > the lock of any xarray        (spinlocks)
 *
 * tern_wq.lock, tern_srq.lock, tern_cmdq.lock and tern_iwarp.lock nest
 * inside these, and nothing nests inside them except as gsi.h says.
 */
#ifndef TERN_H
#define TERN_H

#include <linux/llist.h>
#include <linux/netdevice.h>
#include <linux/pci.h>
#include <rdma/ib_verbs.h>

#include <tern/cmd.h>
#include <tern/regs.h>

#include "caps.h"
#include "cmdq.h"
#include "counters.h"
#include "eq.h"
#include "format.h"
#include "gated_work.h"
#include "ids.h"
#include "protocol.h"

#define TERN_PORT 1

/**
 * struct tern_heartbeat - The command by which the watchdog checks the adapter.
 * @cmd: its body
 * @call: the call
 * @pending: @call has begun, and has not been ended
 * @deadline: when the adapter is given up, unless it shows signs of life
 * @activity: a digest of the work that had been posted at the last look
 */
struct tern_heartbeat {
	struct tern_cmd cmd;
	struct tern_cmd_call call;
	bool pending;
	unsigned long deadline;
	u64 activity;
};

/**
 * struct tern_dev - One verbs device, from the adapter's start to its reset.
 * @ibdev: ib_core's part
 * @function: the PCI function, which outlives this device
 * @pdev: the PCI core's view of that function
 * @bar: the registers and the kernel's doorbells
 * @mode: the protocol that the adapter has announced
 * @protocol: the operations of that protocol
 * @caps: what the adapter can do
 * @cmdq: the command queue
 * @cmd_eq: announces the replies to commands
 * @aeq: carries asynchronous events
 * @ceqs: carry completion events, each on a vector of its own
 * @nr_ceqs: how many of @ceqs are in use
 * @records: the pool of the kernel's doorbell records
 * @wq: runs all of the device's deferred work
 * @qps: QP numbers, and the QPs that they name
 * @cqs: CQ numbers, and the CQs that they name
 * @srqs: SRQ numbers, and the SRQs that they name
 * @mrs: the indices of keys
 * @pds: the numbers of protection domains and XRC domains
 * @ahs: the numbers of address handles
 * @vector_cqs: the CQs of each vector, so that vectors share no lock
 * @resize_lock: is held while any CQ or SRQ is resized
 * @quarantine: the objects that the adapter has refused to destroy
 * @netdev: the paired netdev, which is fixed while @ibdev is registered
 * @netdev_tracker: accounts for the reference to @netdev
 * @netdev_notifier: finds and follows the netdev
 * @netdev_gone: the netdev is being unregistered
 * @report_moves: the protocol is told when the netdev moves; under the RTNL
 * @iwarp: the connection manager, in iWARP mode
 * @gsi: the software QP 1, in compat mode
 * @fail_lock: is held while the adapter is being given up
 * @failed: the adapter has been given up, and its DMA is off
 * @on_failure: tells the verbs objects of that, under @fail_lock
 * @unregistering: @ibdev is about to be unregistered
 * @fail_reason: if set, the watchdog is to give up the adapter for this reason
 * @watchdog: checks the adapter once in each period
 * @periods: how often the watchdog has run
 * @heartbeat: the watchdog's command
 * @next_watched_cqn: where the watchdog's search for overruns goes on
 * @counters: the driver's own statistics
 */
struct tern_dev {
	struct ib_device ibdev;
	struct tern_function *function;
	struct pci_dev *pdev;
	void __iomem *bar;
	enum tern_protocol mode;
	const struct tern_protocol_ops *protocol;
	struct tern_caps caps;

	struct tern_cmdq cmdq;
	struct tern_eq cmd_eq, aeq;
	struct tern_eq ceqs[TERN_MAX_VECTORS - 1];
	unsigned int nr_ceqs;
	struct dma_pool *records;
	struct workqueue_struct *wq;

	struct tern_ids qps, cqs, srqs, mrs, pds, ahs;
	struct xarray vector_cqs[TERN_MAX_VECTORS];
	struct mutex resize_lock; /* Guards the rings of CQs and SRQs. */
	struct llist_head quarantine;

	struct net_device *netdev;
	netdevice_tracker netdev_tracker;
	struct notifier_block netdev_notifier;
	bool netdev_gone;
	bool report_moves;
	struct tern_iwarp *iwarp;
	struct tern_gsi *gsi;

	struct mutex fail_lock; /* Guards changes to @failed. */
	bool failed;
	void (*on_failure)(struct tern_dev *dev);
	bool unregistering;
	const char *fail_reason;
	struct tern_gated_work watchdog;
	unsigned int periods;
	struct tern_heartbeat heartbeat;
	u32 next_watched_cqn;

	atomic64_t counters[TERN_COUNTERS];
};

static inline struct tern_dev *to_tern_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct tern_dev, ibdev);
}

static __always_inline bool tern_has(const struct tern_dev *dev,
				     enum tern_capability capability)
{
	return tern_includes(dev->caps.extensions, capability);
}

static inline enum ib_mtu tern_active_mtu(const struct tern_dev *dev)
{
	return dev->protocol->path_mtu(READ_ONCE(dev->netdev->mtu));
}

/* A device that has failed or is being removed takes no new users and no new connections. */
static inline bool tern_is_ending(const struct tern_dev *dev)
{
	return READ_ONCE(dev->failed) || READ_ONCE(dev->unregistering);
}

static inline void tern_count(struct tern_dev *dev, enum tern_counter counter)
{
	atomic64_inc(&dev->counters[counter]);
}

/* The adapter, a peer or a user can cause these warnings at will. */
#define tern_warn(tern, ...) \
	dev_warn_ratelimited(&(tern)->pdev->dev, __VA_ARGS__)

/* adapter.c */
int tern_adapter_identify(struct tern_dev *dev);
int tern_adapter_start(struct tern_dev *dev);
void tern_adapter_stop(struct tern_dev *dev);
void tern_adapter_mac(struct tern_dev *dev, u8 *mac);

/* failure.c */
void tern_adapter_fail(struct tern_dev *dev, const char *reason);
void tern_adapter_fail_soon(struct tern_dev *dev, const char *reason);

#endif
