/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A port of the switch that is a TAP device of the host. */
#ifndef TERND_UPLINK_H
#define TERND_UPLINK_H

#include "fabric.h"
#include "loop.h"

struct uplink {
	const char *name;
	struct ethernet_switch *ethernet;
	struct port port;
	struct watch watch;
};

/* Ends the process if the device cannot be opened. */
void uplink_open(struct uplink *uplink, struct fabric *fabric,
		 struct loop *loop, const char *name);

#endif
