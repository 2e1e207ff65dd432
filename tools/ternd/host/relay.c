// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <linux/filter.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <search.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "host/relay.h"

#define INNER_PORT 0x0101 /* It is the same in either byte order. */
#define FIRST_ADDRESS 0x7f010000
#define ADDRESSES 0xf00000
#define SEGMENTS_PER_TURN 64

/* 127.0.0.2 */
const struct sockaddr_in relay_peer = { AF_INET, INNER_PORT, { 0x0200007f } };

static int compare_ends(const void *left, const void *right)
{
	const struct route *a = left, *b = right;

	return memcmp(&a->ends, &b->ends, sizeof(a->ends));
}

static int compare_addresses(const void *left, const void *right)
{
	const struct route *a = left, *b = right;

	return memcmp(&a->inner.sin_addr, &b->inner.sin_addr,
		      sizeof(in_addr_t));
}

static struct route *route_in(void *node)
{
	return node ? *(struct route **)node : NULL;
}

void route_init(struct route *route, struct port *port,
		const struct tern_cmd_stream *connection)
{
	*route = (struct route){ .ends.port = port,
				 .ends.local_port = connection->local_port,
				 .ends.remote_port = connection->remote_port,
				 .av = connection->av,
				 .inner = relay_peer };
	memcpy(&route->ends.local, connection->local_addr,
	       sizeof(struct in6_addr));
	memcpy(&route->ends.remote, route->av.dgid, sizeof(struct in6_addr));
}

struct route *relay_find(struct relay *relay, const struct route *route)
{
	return route_in(tfind(route, &relay->by_ends, compare_ends));
}

bool relay_add(struct relay *relay, struct route *route)
{
	struct route *owner;

	do {
		route->inner.sin_addr.s_addr = htobe32(
			FIRST_ADDRESS + ++relay->newest_address % ADDRESSES);
		owner = route_in(
			tsearch(route, &relay->by_address, compare_addresses));
	} while (owner && owner != route);
	if (owner && tsearch(route, &relay->by_ends, compare_ends))
		return true;
	tdelete(route, &relay->by_address, compare_addresses);
	return false;
}

void relay_remove(struct relay *relay, struct route *route)
{
	tdelete(route, &relay->by_ends, compare_ends);
	tdelete(route, &relay->by_address, compare_addresses);
}

struct route *relay_route_of(struct relay *relay, struct port *port,
			     const u8 *frame, size_t length,
			     enum direction direction, struct ip_packet *packet)
{
	struct route key = { .ends.port = port };
	bool from_link = direction == FROM_LINK;
	__be16 ports[2];

	if (!relay->by_ends || length < ETH_HLEN ||
	    !ip_parse(frame, length, packet) ||
	    packet->protocol != IPPROTO_TCP ||
	    packet->payload_length < sizeof(struct tcphdr))
		return NULL;
	memcpy(ports, packet->payload, sizeof(ports));
	key.ends.local = from_link ? packet->destination : packet->source;
	key.ends.remote = from_link ? packet->source : packet->destination;
	key.ends.local_port = ports[from_link];
	key.ends.remote_port = ports[!from_link];
	return relay_find(relay, &key);
}

/* Return the part of a checksum that the two sides of the relay share. */
static u64 common_sum(const u8 *segment, size_t length)
{
	const size_t ports = offsetof(struct tcphdr, seq);

	return checksum_add(htobe16(IPPROTO_TCP) + htobe16(length),
			    segment + ports, length - ports);
}

/* A mapped IPv4 address sums to the same as the plain one. */
static u64 outer_sum(const struct route *route)
{
	return checksum_add(route->ends.local_port + route->ends.remote_port,
			    &route->ends.local, 2 * sizeof(struct in6_addr));
}

static u64 inner_sum(const struct route *route)
{
	return (u64)route->inner.sin_addr.s_addr + route->inner.sin_port +
	       relay_peer.sin_addr.s_addr + relay_peer.sin_port;
}

/* The kernel checks the sum, so it is moved over rather than made anew. */
void relay_inject(struct relay *relay, const struct route *route,
		  const struct ip_packet *packet)
{
	struct tcphdr header;
	struct iovec pieces[] = {
		{ &header, sizeof(header) },
		{ (u8 *)packet->payload + sizeof(header),
		  packet->payload_length - sizeof(header) },
	};
	const struct msghdr message = { .msg_name = (void *)&route->inner,
					.msg_namelen = sizeof(route->inner),
					.msg_iov = pieces,
					.msg_iovlen = ARRAY_SIZE(pieces) };
	u64 *counters = route->ends.port->counters;

	memcpy(&header, packet->payload, sizeof(header));
	header.source = relay_peer.sin_port;
	header.dest = route->inner.sin_port;
	header.check = checksum_finish((u16)~header.check + inner_sum(route) +
				       checksum_finish(outer_sum(route)));
	counters[COUNT_WIRE_RX_PACKETS]++;
	if (sendmsg(relay->raw.fd, &message, 0) < 0)
		count_drop(counters, REASON_QUEUE_FULL);
}

/* There is room for all headers before @segment. */
static void send_frame(const struct route *route, u8 *segment, size_t length)
{
	size_t headers = ETH_HLEN + ip_header_size(av_is_ipv6(&route->av));
	struct port *port = route->ends.port;
	struct tcphdr *header = (struct tcphdr *)segment;

	ip_header_write(ethernet_header_write(segment - headers, port->mac,
					      &route->av),
			&route->ends.local, &route->av, IPPROTO_TCP, length);
	header->source = route->ends.local_port;
	header->dest = route->ends.remote_port;
	header->check = 0;
	header->check =
		checksum_finish(common_sum(segment, length) + outer_sum(route));
	port->counters[COUNT_WIRE_TX_PACKETS]++;
	link_send(&port->link, segment - headers, headers + length);
}

static void readable(struct watch *watch, u32 events)
{
	struct relay *relay = container_of(watch, struct relay, raw);
	struct {
		u8 room[IPV6_HEADER_SIZE];
		struct iphdr ip;
		u8 segment[IP_MAXPACKET];
	} input;

	for (int i = 0; i < SEGMENTS_PER_TURN; i++) {
		ssize_t length = recv(watch->fd, &input.ip, IP_MAXPACKET, 0);
		struct route key, *route;

		if (length <
		    (ssize_t)(sizeof(input.ip) + sizeof(struct tcphdr)))
			return;
		key.inner.sin_addr.s_addr = input.ip.saddr;
		route = route_in(
			tfind(&key, &relay->by_address, compare_addresses));
		if (route)
			send_frame(route,
				   (u8 *)&input +
					   offsetof(typeof(input), segment),
				   length - sizeof(input.ip));
	}
}

static int bind_to_peer(int fd)
{
	return fd < 0 || bind(fd, (const struct sockaddr *)&relay_peer,
			      sizeof(relay_peer));
}

const char *relay_open(struct relay *relay, struct loop *loop)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	const struct sock_fprog drop_all = { 1, &drop };
	const int room = 1 << 24; /* The kernel lowers it to its limit. */

	if (unshare(CLONE_NEWUSER | CLONE_NEWNET))
		return "cannot make a user namespace";
	/* With no listener there, the kernel would answer with resets. */
	relay->sink = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (ioctl(relay->sink, SIOCSIFFLAGS, &loopback) ||
	    bind_to_peer(relay->sink) ||
	    setsockopt(relay->sink, SOL_SOCKET, SO_ATTACH_FILTER, &drop_all,
		       sizeof(drop_all)) ||
	    listen(relay->sink, 1))
		return "cannot set up a network namespace";
	relay->raw =
		(struct watch){ socket(AF_INET,
				       SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC,
				       IPPROTO_TCP),
				readable };
	if (bind_to_peer(relay->raw.fd) ||
	    setsockopt(relay->raw.fd, SOL_SOCKET, SO_RCVBUF, &room,
		       sizeof(room)))
		return "cannot open a raw socket";
	loop_add(loop, &relay->raw, EPOLLIN);
	return NULL;
}
