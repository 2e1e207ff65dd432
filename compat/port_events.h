/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Port events, which ib_core used to leave to each driver. */
#ifndef TERN_COMPAT_PORT_EVENTS_H
#define TERN_COMPAT_PORT_EVENTS_H

#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

#ifdef TERN_LACKS_PORT_EVENTS
/**
 * struct tern_port_watch - Turns a netdev's link changes into port events.
 * @notifier: hears of all netdevs
 * @ibdev: the device that gets the events
 * @state: the state that was last reported; guarded by the RTNL
 */
struct tern_port_watch {
	struct notifier_block notifier;
	struct ib_device *ibdev;
	enum ib_port_state state;
};

static inline int tern_port_changed(struct notifier_block *notifier,
				    unsigned long kind, void *info)
{
	struct tern_port_watch *watch =
		container_of(notifier, struct tern_port_watch, notifier);
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct ib_event event = { .device = watch->ibdev,
				  .element.port_num = 1 };
	enum ib_port_state state = ib_get_curr_port_state(netdev);
	struct ib_device *paired =
		ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);

	if (!paired)
		return NOTIFY_DONE;
	if (paired == watch->ibdev && state != watch->state) {
		watch->state = state;
		event.event = state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE :
							IB_EVENT_PORT_ERR;
		ib_dispatch_event(&event);
	}
	ib_device_put(paired);
	return NOTIFY_DONE;
}

static inline int tern_register_watched(struct ib_device *ibdev,
					const char *name, struct device *dma)
{
	struct tern_port_watch *watch = kzalloc_obj(*watch);
	int err = watch ? ib_register_device(ibdev, name, dma) : -ENOMEM;

	if (!err) {
		watch->notifier.notifier_call = tern_port_changed;
		watch->ibdev = ibdev;
		dev_set_drvdata(&ibdev->dev, watch);
		err = register_netdevice_notifier(&watch->notifier);
		if (err)
			ib_unregister_device(ibdev);
	}
	if (err)
		kfree(watch);
	return err;
}

static inline void tern_unregister_watched(struct ib_device *ibdev)
{
	struct tern_port_watch *watch = dev_get_drvdata(&ibdev->dev);

	unregister_netdevice_notifier(&watch->notifier);
	kfree(watch);
	ib_unregister_device(ibdev);
}

#define ib_register_device tern_register_watched
#define ib_unregister_device tern_unregister_watched
#endif

#endif
