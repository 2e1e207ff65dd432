/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Carrying segments between the switch and the TCP of the host's kernel.
 *
 * In a network namespace of ternd's own, each connection is a socket on a
 * loopback address of its own. All have the same peer, behind which a raw
 * socket takes and gives their segments. That needs no device and no privilege.
 */
#ifndef TERND_HOST_RELAY_H
#define TERND_HOST_RELAY_H

#include "host/loop.h"
#include "net/ip.h"
#include "net/port.h"

/**
 * struct relay - The far end of every socket in the namespace.
 * @raw: The raw socket that takes and gives their segments.
 * @sink: A socket that keeps the kernel from answering those segments itself.
 * @by_ends: A tsearch() tree of the routes by their ends.
 * @by_address: A tsearch() tree of the routes by their inner addresses.
 * @newest_address: The loopback address that was given out last.
 */
struct relay {
	struct watch raw;
	int sink;
	void *by_ends, *by_address;
	u32 newest_address;
};

/**
 * struct route - A TCP connection as the network sees it.
 * @ends: Its port, addresses and TCP ports, with no padding between them.
 * @av: How its segments are addressed.
 * @inner: The address of its socket in the namespace.
 */
struct route {
	struct {
		struct port *port;
		struct in6_addr local, remote;
		__be16 local_port, remote_port;
		u32 zero;
	} ends;
	struct tern_av av;
	struct sockaddr_in inner;
};

extern const struct sockaddr_in relay_peer;

/* Moves this process to the namespace. Return NULL, or what failed with errno. */
const char *relay_open(struct relay *relay, struct loop *loop);
void route_init(struct route *route, struct port *port,
		const struct tern_cmd_stream *connection);
/* Return the listed route that has the same ends as @route, or NULL. */
struct route *relay_find(struct relay *relay, const struct route *route);
/* List @route, and give it an address. */
bool relay_add(struct relay *relay, struct route *route);
void relay_remove(struct relay *relay, struct route *route);
/* Return the route of a frame, or NULL. @packet then has a whole TCP header. */
struct route *relay_route_of(struct relay *relay, struct port *port,
			     const u8 *frame, size_t length,
			     enum direction direction,
			     struct ip_packet *packet);
/* Give the kernel a segment that came from the link. */
void relay_inject(struct relay *relay, const struct route *route,
		  const struct ip_packet *packet);

#endif
