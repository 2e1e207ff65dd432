/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The Ethernet and IP headers of both wire protocols. */
#ifndef TERND_NET_IP_H
#define TERND_NET_IP_H

#include <net/ethernet.h>
#include <netinet/in.h>

#include <tern/cmd.h>

#include "base/util.h"

#define IPV4_HEADER_SIZE 20
#define IPV6_HEADER_SIZE 40

/**
 * struct ip_packet - An IP packet that has been parsed.
 * @ipv6: Its version is 6.
 * @protocol: The protocol of its payload.
 * @source: Its source. An IPv4 address is mapped to IPv6.
 * @destination: Its destination, in the same form.
 * @header: Its IP header in the frame.
 * @payload: Its payload in the frame.
 * @payload_length: The bytes of @payload.
 */
struct ip_packet {
	bool ipv6;
	u8 protocol;
	struct in6_addr source, destination;
	const u8 *header, *payload;
	size_t payload_length;
};

static inline bool av_is_ipv6(const struct tern_av *av)
{
	return le32toh(av->flow) & TERN_AV_IPV6;
}

static inline size_t ip_header_size(bool ipv6)
{
	return ipv6 ? IPV6_HEADER_SIZE : IPV4_HEADER_SIZE;
}

/* Add to a sum in the network's byte order. Only the last piece may be odd. */
u64 checksum_add(u64 sum, const void *bytes, size_t length);
/* Return what belongs in an empty checksum field, or 0 if the field was right. */
u16 checksum_finish(u64 sum);

/* These return the end of what they have written. */
u8 *ip_header_write(u8 *header, const struct in6_addr *source,
		    const struct tern_av *av, u8 protocol, u16 payload_length);
u8 *ethernet_header_write(u8 *frame, const u8 *mac, const struct tern_av *av);

/* @header_size includes any options or extension headers. */
void ip_set_length(u8 *header, size_t header_size, u16 payload_length);
/* Return the sum of the pseudo-header with which UDP and TCP start a checksum. */
u64 ip_pseudo_sum(const u8 *header, u8 protocol, u16 length);

bool frame_is_ipv6(const u8 *frame);
/* Return false for anything but a whole, sound packet without IPv4 options. */
bool ip_parse(const u8 *frame, size_t length, struct ip_packet *packet);

#endif
