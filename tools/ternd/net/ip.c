// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <netinet/ip.h>
#include <netinet/ip6.h>

#include "base/fields.h"
#include "net/ip.h"

#define IPV4_IN_GID 12
#define IPV4_NO_OPTIONS 0x45

u64 checksum_add(u64 sum, const void *bytes, size_t length)
{
	const u8 *at = bytes;
	u64 word, carries = 0;

	for (; length >= sizeof(word); length -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		at += sizeof(word);
		sum += (u32)word;
		carries += word >> 32;
	}
	word = 0;
	memcpy(&word, at, length);
	return sum + carries + (u32)word + (word >> 32);
}

u16 checksum_finish(u64 sum)
{
	while (sum >> 16)
		sum = (u16)sum + (sum >> 16);
	return ~sum;
}

static u8 *write_ipv4(void *header, const struct in6_addr *source,
		      const struct tern_av *av, u8 protocol, u16 length)
{
	struct iphdr ip = {
		.version = 4,
		.ihl = sizeof(ip) / 4,
		.tos = av->traffic_class,
		.tot_len = htobe16(sizeof(ip) + length),
		.frag_off = htobe16(IP_DF),
		.ttl = av->hop_limit,
		.protocol = protocol,
	};

	memcpy(&ip.saddr, source->s6_addr + IPV4_IN_GID, sizeof(ip.saddr));
	memcpy(&ip.daddr, av->dgid + IPV4_IN_GID, sizeof(ip.daddr));
	ip.check = checksum_finish(checksum_add(0, &ip, sizeof(ip)));
	return mempcpy(header, &ip, sizeof(ip));
}

static u8 *write_ipv6(void *header, const struct in6_addr *source,
		      const struct tern_av *av, u8 protocol, u16 length)
{
	struct ip6_hdr ip = { .ip6_src = *source };

	ip.ip6_flow = htobe32(6U << 28 | av->traffic_class << 20 |
			      FIELD_GET(TERN_AV_FLOW_LABEL, le32toh(av->flow)));
	ip.ip6_plen = htobe16(length);
	ip.ip6_nxt = protocol;
	ip.ip6_hlim = av->hop_limit;
	memcpy(&ip.ip6_dst, av->dgid, sizeof(ip.ip6_dst));
	return mempcpy(header, &ip, sizeof(ip));
}

u8 *ip_header_write(u8 *header, const struct in6_addr *source,
		    const struct tern_av *av, u8 protocol, u16 payload_length)
{
	return (av_is_ipv6(av) ? write_ipv6 : write_ipv4)(
		header, source, av, protocol, payload_length);
}

u8 *ethernet_header_write(u8 *frame, const u8 *mac, const struct tern_av *av)
{
	return put_be(mempcpy(mempcpy(frame, av->dmac, ETH_ALEN), mac,
			      ETH_ALEN),
		      av_is_ipv6(av) ? ETH_P_IPV6 : ETH_P_IP, 2);
}

void ip_set_length(u8 *header, size_t header_size, u16 payload_length)
{
	u16 checksum;

	if (header[0] >> 4 == 6) {
		put_be(header + 4,
		       header_size - IPV6_HEADER_SIZE + payload_length, 2);
		return;
	}
	put_be(header + 2, header_size + payload_length, 2);
	put_be(header + 10, 0, 2);
	checksum = checksum_finish(checksum_add(0, header, header_size));
	memcpy(header + 10, &checksum, sizeof(checksum));
}

u64 ip_pseudo_sum(const u8 *header, u8 protocol, u16 length)
{
	const u8 rest[] = { 0, protocol, length >> 8, length };
	u64 sum = checksum_add(0, rest, sizeof(rest));

	if (header[0] >> 4 == 6)
		return checksum_add(sum, header + 8,
				    2 * sizeof(struct in6_addr));
	return checksum_add(sum, header + 12, 2 * sizeof(struct in_addr));
}

bool frame_is_ipv6(const u8 *frame)
{
	return get_be(frame + 2 * ETH_ALEN, 2) == ETH_P_IPV6;
}

static void map_ipv4(struct in6_addr *gid, const u8 *address)
{
	*gid = (struct in6_addr){ .s6_addr = { [10] = 0xff, 0xff } };
	memcpy(gid->s6_addr + IPV4_IN_GID, address, 4);
}

static bool parse_ipv4(const u8 *ip, struct ip_packet *packet)
{
	packet->protocol = ip[9];
	packet->payload_length = get_be(ip + 2, 2) - IPV4_HEADER_SIZE;
	map_ipv4(&packet->source, ip + 12);
	map_ipv4(&packet->destination, ip + 16);
	return get_be(ip - 2, 2) == ETH_P_IP && ip[0] == IPV4_NO_OPTIONS &&
	       !(get_be(ip + 6, 2) & (IP_MF | IP_OFFMASK)) &&
	       !checksum_finish(checksum_add(0, ip, IPV4_HEADER_SIZE));
}

static bool parse_ipv6(const u8 *ip, struct ip_packet *packet)
{
	packet->protocol = ip[6];
	packet->payload_length = get_be(ip + 4, 2);
	memcpy(&packet->source, ip + 8, sizeof(packet->source));
	memcpy(&packet->destination, ip + 24, sizeof(packet->destination));
	return ip[0] >> 4 == 6;
}

bool ip_parse(const u8 *frame, size_t length, struct ip_packet *packet)
{
	size_t headers;

	packet->ipv6 = frame_is_ipv6(frame);
	headers = ETH_HLEN + ip_header_size(packet->ipv6);
	if (length < headers)
		return false;
	packet->header = frame + ETH_HLEN;
	packet->payload = frame + headers;
	return (packet->ipv6 ? parse_ipv6 : parse_ipv4)(packet->header,
							packet) &&
	       packet->payload_length <= length - headers;
}
