// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The adapter has no Ethernet interface. It pairs with the netdev that has
 * its MAC address, and ib_core takes addresses and link events from that.
 */
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>

#include "cmd.h"
#include "device.h"
#include "function.h"

static void tern_report_mtu(struct tern_dev *dev)
{
	if (tern_cmd_set_mtu(dev, dev->netdev->mtu))
		tern_warn(dev, "the adapter refused an MTU of %u\n",
			  dev->netdev->mtu);
}

/* Registering the notifier replays NETDEV_REGISTER for existing netdevs. */
static int tern_netdev_event(struct notifier_block *notifier,
			     unsigned long event, void *info)
{
	struct tern_dev *dev =
		container_of(notifier, struct tern_dev, netdev_notifier);
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	u8 mac[ETH_ALEN];

	if (!dev->netdev && event == NETDEV_REGISTER) {
		tern_adapter_mac(dev, mac);
		if (!netdev->dev.parent || netdev->type != ARPHRD_ETHER ||
		    !ether_addr_equal_unaligned(netdev->perm_addr, mac))
			return NOTIFY_DONE;
		netdev_hold(netdev, &dev->netdev_tracker, GFP_KERNEL);
		WRITE_ONCE(dev->netdev, netdev);
		tern_report_mtu(dev);
	} else if (netdev == dev->netdev && event == NETDEV_REGISTER) {
		/* A netdev registers again in each namespace that it moves to. */
		if (dev->report_moves)
			dev->protocol->netdev_moved(dev);
	} else if (netdev == dev->netdev && event == NETDEV_CHANGEMTU) {
		tern_report_mtu(dev);
	} else if (netdev == dev->netdev && event == NETDEV_UNREGISTER) {
		/* A move to another namespace is announced in the same way. */
		if (netdev->reg_state == NETREG_REGISTERED)
			return NOTIFY_DONE;
		/* The netdev cannot go while the ib_device holds it. */
		WRITE_ONCE(dev->netdev_gone, true);
		tern_function_restart(dev->function);
	}
	return NOTIFY_DONE;
}

/**
 * tern_netdev_pair() - Find and hold the netdev with the adapter's MAC
 *	address.
 * @dev: the adapter
 *
 * Return: 0, -ENXIO if there is no such netdev, or another negative errno.
 */
int tern_netdev_pair(struct tern_dev *dev)
{
	int err;

	dev->netdev_notifier.notifier_call = tern_netdev_event;
	err = register_netdevice_notifier(&dev->netdev_notifier);
	if (err) {
		netdev_put(dev->netdev, &dev->netdev_tracker);
		return err;
	}
	if (!READ_ONCE(dev->netdev)) {
		tern_netdev_unpair(dev);
		return -ENXIO;
	}
	return 0;
}

/**
 * tern_netdev_unpair() - Stop following the netdev, and let it go.
 * @dev: the adapter
 */
void tern_netdev_unpair(struct tern_dev *dev)
{
	unregister_netdevice_notifier(&dev->netdev_notifier);
	netdev_put(dev->netdev, &dev->netdev_tracker);
}

/**
 * tern_netdev_report_moves() - Start or stop calling the protocol when the
 *	netdev moves.
 * @dev: the adapter
 * @report: whether to call it
 *
 * Notifiers run under the RTNL, so no call is still running after a stop.
 */
void tern_netdev_report_moves(struct tern_dev *dev, bool report)
{
	if (!dev->protocol->netdev_moved)
		return;
	rtnl_lock();
	dev->report_moves = report;
	dev->protocol->netdev_moved(dev);
	rtnl_unlock();
}
