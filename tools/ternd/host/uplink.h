/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A port of the switch that is a TAP device of the host. */
#ifndef TERND_HOST_UPLINK_H
#define TERND_HOST_UPLINK_H

#include "device/fabric.h"
#include "host/bundle.h"
#include "host/loop.h"

/**
 * struct uplink - The uplink.
 * @name: The name of its TAP device.
 * @ethernet: The switch.
 * @port: Its port of the switch.
 * @watch: The TAP device.
 * @sched: The scheduler that runs @flush.
 * @offloads: The kernel takes bundles, as it does since Linux 6.2.
 * @growing: @outgoing has grown since the last turn of @flush.
 * @flush: Writes @outgoing once it has stopped growing.
 * @outgoing: The frames for the host.
 * @incoming: The frames from the host.
 */
struct uplink {
	const char *name;
	struct ethernet_switch *ethernet;
	struct switch_port port;
	struct watch watch;
	struct sched *sched;
	bool offloads;
	bool growing;
	struct task flush;
	struct bundle outgoing, incoming;
};

/* Ends the process if the device cannot be opened. */
void uplink_open(struct uplink *uplink, struct fabric *fabric,
		 struct loop *loop, const char *name);
/* It may never have been opened. */
void uplink_close(struct uplink *uplink);

#endif
