/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The sockets through which virtual machines use the adapters. */
#ifndef TERND_HOST_SLOTS_H
#define TERND_HOST_SLOTS_H

#include "device/fabric.h"
#include "host/endpoint.h"

/**
 * struct slot - The sockets of one adapter.
 * @adapter: The adapter.
 * @pci: The socket for vfio-user.
 * @net: The socket for QEMU's stream netdev.
 */
struct slot {
	struct adapter *adapter;
	struct endpoint pci;
	struct endpoint net;
};

/**
 * struct slots - The sockets of all adapters. The owner sets @loop and @dir.
 * @loop: The loop that watches the sockets.
 * @dir: The folder that they are made in.
 * @by_port: The slots by the numbers of their adapters' ports.
 */
struct slots {
	struct loop *loop;
	const char *dir;
	struct slot by_port[NETWORK_MAX_PORTS];
};

/* Open every adapter's slot, or say why not. Close them in either case. */
bool slots_open(struct slots *slots, struct fabric *fabric);
void slots_close(struct slots *slots, const struct fabric *fabric);

/* These two return 0, or print the cause and return a negative errno. */
int slot_open(struct slots *slots, struct adapter *adapter);
int slots_listen(struct slots *slots, struct endpoint *endpoint,
		 const struct endpoint_ops *ops, const char *name,
		 const char *suffix);
/* Return false if a virtual machine is connected. */
bool slot_close_if_idle(struct slots *slots, struct adapter *adapter);

#endif
