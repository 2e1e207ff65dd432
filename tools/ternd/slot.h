/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The two sockets through which a virtual machine uses one adapter. */
#ifndef TERND_SLOT_H
#define TERND_SLOT_H

#include "endpoint.h"

struct slot {
	struct adapter *adapter;
	struct endpoint pci; /* vfio-user */
	struct endpoint net; /* QEMU's stream netdev */
};

/* Makes DIR/NAME.pci and DIR/NAME.net, or says why not. */
bool slot_open(struct slot *slot, struct adapter *adapter, struct loop *loop,
	       const char *dir);
void slot_close(struct slot *slot);

#endif
