/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A port of the switch that is a TAP device of the host. */
#ifndef TERND_HOST_UPLINK_H
#define TERND_HOST_UPLINK_H

#include "device/fabric.h"
#include "host/bundle.h"
#include "host/loop.h"

struct uplink {
	const char *name;
	struct ethernet_switch *ethernet;
	struct switch_port port;
	struct watch watch;
	struct sched *sched;
	bool offloads; /* the kernel takes bundles, as it does since Linux 6.2 */
	bool growing; /* the outgoing one, since the task's last turn */
	struct task flush;
	struct bundle outgoing, incoming;
};

/* Ends the process if the device cannot be opened. */
void uplink_open(struct uplink *uplink, struct fabric *fabric,
		 struct loop *loop, const char *name);
/* It may never have been opened. */
void uplink_close(struct uplink *uplink);

#endif
