/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* An adapter's place on the network, which it shares with its paired netdev. */
#ifndef TERND_NET_PORT_H
#define TERND_NET_PORT_H

#include "net/link.h"

#define NETWORK_MAX_PORTS 1024

/**
 * struct network - The switch, and the ports that are linked to it.
 * @sched: The scheduler that runs the links.
 * @ethernet: The switch.
 * @link_watchers: Tasks that sleep with no timer, and must see a link change.
 * @ports: The ports by their numbers. An unplugged port's entry is NULL.
 * @port_limit: Every port's number has been below this.
 */
struct network {
	struct sched *sched;
	struct ethernet_switch ethernet;
	struct wait_list link_watchers;
	struct port *ports[NETWORK_MAX_PORTS];
	unsigned int port_limit;
};

/**
 * struct netdev - The Ethernet device that the adapter is paired with.
 * @deliver: Gives it a frame, and returns false if it has no room. It is NULL
 *           if there is no netdev.
 * @context: The first argument of @deliver.
 * @backlog: The frames that its guest has not taken yet.
 */
struct netdev {
	bool (*deliver)(void *context, const u8 *frame, size_t length);
	void *context;
	struct backlog backlog;
};

enum direction {
	FROM_LINK,
	FROM_NETDEV,
};

/* A rule returns whether it has claimed the frame, which then goes no further. */
typedef bool (*steering_rule)(struct port *port, const u8 *frame, size_t length,
			      enum direction direction);

/**
 * struct port - One port.
 * @network: The network that it belongs to.
 * @number: Its index in the network.
 * @mac: The address of both the adapter and the netdev.
 * @link: Its cable to the switch.
 * @steering: The rules that see each frame in turn, up to a NULL. A frame that
 *            none of them claims passes between the link and the netdev.
 * @ingress: The frames that a rule has queued for the adapter.
 * @netdev: The paired netdev.
 * @counters: Where it counts its frames.
 */
struct port {
	struct network *network;
	unsigned int number;
	u8 mac[ETH_ALEN];
	struct link link;
	const steering_rule *steering;
	struct frame_queue ingress;
	struct netdev netdev;
	u64 *counters;
};

void network_init(struct network *network, struct sched *sched);
/* Return the port that has this address, or NULL. */
struct port *port_find(const struct network *network, const u8 *mac);

void port_init(struct port *port, struct network *network, unsigned int number,
	       const steering_rule *steering, u64 *counters);
void port_plug(struct port *port, const u8 *mac);
void port_unplug(struct port *port);
/* Call this after changing the state or the impairment of the port's link. */
void port_link_changed(struct port *port);

/* Take a frame as if it had come from the link. */
void port_receive(struct port *port, const u8 *frame, size_t length);
void port_send_from_netdev(struct port *port, const u8 *frame, size_t length);

#endif
