/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A learning Ethernet switch. */
#ifndef TERND_NET_SWITCH_H
#define TERND_NET_SWITCH_H

#include <net/ethernet.h>

#include "base/util.h"

#define SWITCH_MAX_FRAME (65535 + ETH_HLEN + 4)
#define SWITCH_LEARNED 1024

struct port {
	TAILQ_ENTRY(port) link;
	/* Always reached here, whatever other ports send; or zero. */
	u8 mac[ETH_ALEN];
	/* NULL while nothing is plugged in. It may drop the frame. */
	void (*deliver)(struct port *port, const u8 *frame, size_t length);
};

struct ethernet_switch {
	TAILQ_HEAD(, port) ports;
	struct {
		u8 mac[ETH_ALEN];
		struct port *port;
	} learned[SWITCH_LEARNED];
	/* If set, it sees every frame. */
	void (*monitor)(void *context, const u8 *frame, size_t length);
	void *monitor_context;
};

void switch_init(struct ethernet_switch *sw);
void switch_add(struct ethernet_switch *sw, struct port *port);
void switch_remove(struct ethernet_switch *sw, struct port *port);
void switch_forward(struct ethernet_switch *sw, struct port *from,
		    const u8 *frame, size_t length);

#endif
