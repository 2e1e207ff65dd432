/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A learning Ethernet switch. */
#ifndef TERND_NET_SWITCH_H
#define TERND_NET_SWITCH_H

#include <net/ethernet.h>

#include "base/util.h"

#define SWITCH_MAX_FRAME (65535 + ETH_HLEN + 4)
#define SWITCH_LEARNED 1024

/**
 * struct switch_port - A place where something is plugged into the switch.
 * @link: Its place in the switch's list.
 * @mac: An address that is always reached here, whatever other ports send, or
 *       zero.
 * @deliver: Takes a frame, which it may drop. It is NULL while nothing is
 *           plugged in.
 * @backlog: Where frames for @mac may have to wait, or NULL.
 */
struct switch_port {
	TAILQ_ENTRY(switch_port) link;
	u8 mac[ETH_ALEN];
	void (*deliver)(struct switch_port *port, const u8 *frame,
			size_t length);
	struct backlog *backlog;
};

/**
 * struct ethernet_switch - The switch.
 * @ports: All of its ports.
 * @learned: A hash table of the ports on which source addresses were seen.
 * @monitor: If it is set, it sees every frame.
 * @monitor_context: The first argument of @monitor.
 */
struct ethernet_switch {
	TAILQ_HEAD(, switch_port) ports;
	struct {
		u8 mac[ETH_ALEN];
		struct switch_port *port;
	} learned[SWITCH_LEARNED];
	void (*monitor)(void *context, const u8 *frame, size_t length);
	void *monitor_context;
};

void switch_init(struct ethernet_switch *sw);
void switch_add(struct ethernet_switch *sw, struct switch_port *port);
void switch_remove(struct ethernet_switch *sw, struct switch_port *port);
void switch_forward(struct ethernet_switch *sw, struct switch_port *from,
		    const u8 *frame, size_t length);
/* Return the backlog of the port that has this address as its own, or NULL. */
struct backlog *switch_backlog(struct ethernet_switch *sw, const u8 *mac);

#endif
