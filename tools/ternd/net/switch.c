// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "net/switch.h"

void switch_init(struct ethernet_switch *sw)
{
	memset(sw, 0, sizeof(*sw));
	TAILQ_INIT(&sw->ports);
}

void switch_add(struct ethernet_switch *sw, struct switch_port *port)
{
	TAILQ_INSERT_TAIL(&sw->ports, port, link);
}

void switch_remove(struct ethernet_switch *sw, struct switch_port *port)
{
	TAILQ_REMOVE(&sw->ports, port, link);
	for (int i = 0; i < SWITCH_LEARNED; i++)
		if (sw->learned[i].port == port)
			sw->learned[i].port = NULL;
}

static struct switch_port *port_with(struct ethernet_switch *sw, const u8 *mac)
{
	struct switch_port *port;

	TAILQ_FOREACH(port, &sw->ports, link)
		if (!memcmp(port->mac, mac, ETH_ALEN))
			return port;
	return NULL;
}

struct backlog *switch_backlog(struct ethernet_switch *sw, const u8 *mac)
{
	const struct switch_port *port = port_with(sw, mac);

	return port ? port->backlog : NULL;
}

/* A collision only costs flooding. */
static unsigned int bucket_of(const u8 *mac)
{
	unsigned int hash = 0;

	for (int i = 0; i < ETH_ALEN; i++)
		hash = hash * 31 + mac[i];
	return hash % SWITCH_LEARNED;
}

static void learn(struct ethernet_switch *sw, const u8 *mac,
		  struct switch_port *port)
{
	unsigned int bucket = bucket_of(mac);

	memcpy(sw->learned[bucket].mac, mac, ETH_ALEN);
	sw->learned[bucket].port = port;
}

/* Return NULL if the frame must go to every port. */
static struct switch_port *route(struct ethernet_switch *sw, const u8 *mac)
{
	unsigned int bucket = bucket_of(mac);
	struct switch_port *port;

	if (mac[0] & 1)
		return NULL;
	port = port_with(sw, mac);
	if (!port && !memcmp(sw->learned[bucket].mac, mac, ETH_ALEN))
		port = sw->learned[bucket].port;
	return port;
}

void switch_forward(struct ethernet_switch *sw, struct switch_port *from,
		    const u8 *frame, size_t length)
{
	struct switch_port *to, *port;
	bool hairpin;

	if (length < ETH_HLEN)
		return;
	if (sw->monitor)
		sw->monitor(sw->monitor_context, frame, length);
	learn(sw, frame + ETH_ALEN, from);
	/* An adapter reaches itself through its link. */
	hairpin = !memcmp(frame, from->mac, ETH_ALEN) &&
		  !memcmp(frame, frame + ETH_ALEN, ETH_ALEN);
	to = route(sw, frame);
	TAILQ_FOREACH(port, &sw->ports, link)
		if ((port != from || hairpin) && (!to || port == to) &&
		    port->deliver)
			port->deliver(port, frame, length);
}
