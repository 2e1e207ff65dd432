// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "net/port.h"

#define INGRESS_LIMIT (256U << 10)

void network_init(struct network *network, struct sched *sched)
{
	*network = (struct network){ .sched = sched };
	switch_init(&network->ethernet);
	wait_list_init(&network->link_watchers, sched);
}

struct port *port_find(const struct network *network, const u8 *mac)
{
	for (unsigned int i = 0; i < network->port_limit; i++) {
		struct port *port = network->ports[i];

		if (port && !memcmp(port->mac, mac, ETH_ALEN))
			return port;
	}
	return NULL;
}

static bool is_claimed(struct port *port, const u8 *frame, size_t length,
		       enum direction direction)
{
	for (const steering_rule *rule = port->steering; *rule; rule++)
		if ((*rule)(port, frame, length, direction))
			return true;
	return false;
}

void port_receive(struct port *port, const u8 *frame, size_t length)
{
	struct netdev *netdev = &port->netdev;

	if (port->link.down)
		count_drop(port->counters, REASON_LINK_DOWN);
	else if (!is_claimed(port, frame, length, FROM_LINK) &&
		 netdev->deliver &&
		 !netdev->deliver(netdev->context, frame, length))
		count_drop(port->counters, REASON_QUEUE_FULL);
}

void port_send_from_netdev(struct port *port, const u8 *frame, size_t length)
{
	if (!is_claimed(port, frame, length, FROM_NETDEV))
		link_send(&port->link, frame, length);
}

static void deliver(struct switch_port *end, const u8 *frame, size_t length)
{
	port_receive(container_of(end, struct port, link.end), frame, length);
}

void port_init(struct port *port, struct network *network, unsigned int number,
	       const steering_rule *steering, u64 *counters)
{
	*port = (struct port){
		.network = network,
		.number = number,
		.steering = steering,
		.counters = counters,
	};
	link_init(&port->link, network->sched, &network->ethernet, counters,
		  number + 1);
	frame_queue_init(&port->ingress, network->sched, INGRESS_LIMIT);
	backlog_init(&port->netdev.backlog, network->sched, INGRESS_LIMIT);
	port->link.end.deliver = deliver;
	port->link.end.backlog = &port->ingress.backlog;
}

void port_plug(struct port *port, const u8 *mac)
{
	struct network *network = port->network;

	memcpy(port->mac, mac, ETH_ALEN);
	memcpy(port->link.end.mac, mac, ETH_ALEN);
	port->link.down = false;
	switch_add(&network->ethernet, &port->link.end);
	network->ports[port->number] = port;
	network->port_limit = MAX(network->port_limit, port->number + 1);
}

void port_unplug(struct port *port)
{
	port->link.down = true;
	port_link_changed(port);
	switch_remove(&port->network->ethernet, &port->link.end);
	port->network->ports[port->number] = NULL;
}

void port_link_changed(struct port *port)
{
	if (port->link.down)
		link_clear(&port->link);
	wait_list_release(&port->network->link_watchers);
}
