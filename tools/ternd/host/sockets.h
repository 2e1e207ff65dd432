/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What arrives on each of ternd's sockets, and where it goes. */
#ifndef TERND_HOST_SOCKETS_H
#define TERND_HOST_SOCKETS_H

#include "device/fabric.h"
#include "host/endpoint.h"

/* Through these a virtual machine uses one adapter. */
struct slot {
	struct adapter *adapter;
	struct endpoint pci; /* vfio-user */
	struct endpoint net; /* QEMU's stream netdev */
};

struct sockets {
	struct plugs plugs;
	struct fabric *fabric;
	struct loop *loop;
	const char *dir;
	struct endpoint control;
	struct slot slots[NETWORK_MAX_PORTS];
};

/* Makes them all in @dir, or says why not. Close them in either case. */
bool sockets_open(struct sockets *sockets, struct fabric *fabric,
		  struct loop *loop, const char *dir);
void sockets_close(struct sockets *sockets);

#endif
