// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Encoding and parsing the packets of the software QP 1. */
#include <linux/crc32.h>
#include <linux/errno.h>
#include <linux/in.h>
#include <linux/string.h>

#include "gsi_packet.h"

#define TERN_UD_SEND 0x64
#define TERN_UD_SEND_IMMEDIATE 0x65
#define TERN_BTH_SOLICITED BIT(7)
#define TERN_BTH_PAD GENMASK(5, 4)
#define TERN_BTH_VERSION GENMASK(3, 0)
#define TERN_BTH_ACK_REQUEST BIT(31)
/* QPNs and PSNs have 24 bits. */
#define TERN_BTH_NUMBER GENMASK(23, 0)
#define TERN_ICRC_SIZE sizeof(__le32)
#define TERN_IP_DONT_FRAGMENT 0x4000
/* Any port would do for a receiver. The vendor's driver uses this one for QP 1. */
#define TERN_GSI_SOURCE_PORT 0xd872

/*
 * The ICRC starts with eight bytes of ones, and takes ones in place of whatever
 * a router may change. @size includes the ICRC's own bytes.
 */
static __le32 tern_icrc(const u8 *packet, size_t size)
{
	const u64 ones = ~0ULL;
	struct tern_gsi_headers masked;
	u32 crc = crc32_le(~0U, (const u8 *)&ones, sizeof(ones));

	memcpy(&masked, packet, sizeof(masked));
	memset(&masked.ip.tos, 0xff, sizeof(masked.ip.tos));
	memset(&masked.ip.ttl, 0xff, sizeof(masked.ip.ttl));
	memset(&masked.ip.check, 0xff, sizeof(masked.ip.check));
	memset(&masked.udp.check, 0xff, sizeof(masked.udp.check));
	masked.dest_qpn |= cpu_to_be32(~(u32)TERN_BTH_NUMBER);
	crc = crc32_le(crc, (const u8 *)&masked, sizeof(masked));
	crc = crc32_le(crc, packet + sizeof(masked),
		       size - sizeof(masked) - TERN_ICRC_SIZE);
	return cpu_to_le32(~crc);
}

static size_t tern_payload_offset(bool has_immediate)
{
	return sizeof(struct tern_gsi_headers) +
	       (has_immediate ? sizeof(__be32) : 0);
}

static u32 tern_padding(const struct tern_datagram *datagram)
{
	return -datagram->length % sizeof(u32);
}

/**
 * tern_gsi_packet_size() - Measure a packet.
 * @datagram: what it says
 *
 * Return: its size, from the IP header to the ICRC.
 */
size_t tern_gsi_packet_size(const struct tern_datagram *datagram)
{
	return tern_payload_offset(datagram->has_immediate) + datagram->length +
	       tern_padding(datagram) + TERN_ICRC_SIZE;
}

static struct tern_gsi_headers
tern_headers_of(const struct tern_datagram *datagram)
{
	size_t size = tern_gsi_packet_size(datagram);

	return (struct tern_gsi_headers){
		.ip = {
			.version = IPVERSION,
			.ihl = sizeof(struct iphdr) / sizeof(u32),
			.tos = datagram->tos,
			.tot_len = cpu_to_be16(size),
			.frag_off = cpu_to_be16(TERN_IP_DONT_FRAGMENT),
			.ttl = datagram->ttl,
			.protocol = IPPROTO_UDP,
			.saddr = datagram->source,
			.daddr = datagram->destination,
		},
		.udp = {
			.source = cpu_to_be16(TERN_GSI_SOURCE_PORT),
			.dest = cpu_to_be16(TERN_ROCE_UDP_PORT),
			.len = cpu_to_be16(size - sizeof(struct iphdr)),
		},
		.opcode = datagram->has_immediate ? TERN_UD_SEND_IMMEDIATE : TERN_UD_SEND,
		.flags = (datagram->solicited ? TERN_BTH_SOLICITED : 0) |
			 FIELD_PREP(TERN_BTH_PAD, tern_padding(datagram)),
		.pkey = cpu_to_be16(datagram->pkey),
		.dest_qpn = cpu_to_be32(datagram->dest_qpn & TERN_BTH_NUMBER),
		.psn = cpu_to_be32(TERN_BTH_ACK_REQUEST | (datagram->psn & TERN_BTH_NUMBER)),
		.qkey = cpu_to_be32(datagram->qkey),
		.source_qpn = cpu_to_be32(datagram->source_qpn),
	};
}

/**
 * tern_gsi_encode() - Write a packet, apart from its IP checksum.
 * @packet: has room for tern_gsi_packet_size()
 * @datagram: what the packet says
 *
 * The ICRC covers the IP header, so the IP stack must not build another.
 */
void tern_gsi_encode(u8 *packet, const struct tern_datagram *datagram)
{
	const struct tern_gsi_headers headers = tern_headers_of(datagram);
	u8 *payload = packet + tern_payload_offset(datagram->has_immediate);
	size_t size = tern_gsi_packet_size(datagram);
	__le32 icrc;

	memcpy(packet, &headers, sizeof(headers));
	if (datagram->has_immediate)
		memcpy(packet + sizeof(headers), &datagram->immediate,
		       sizeof(datagram->immediate));
	memcpy(payload, datagram->payload, datagram->length);
	memset(payload + datagram->length, 0, tern_padding(datagram));
	icrc = tern_icrc(packet, size);
	memcpy(packet + size - sizeof(icrc), &icrc, sizeof(icrc));
}

static bool tern_headers_fit(const struct tern_gsi_headers *headers,
			     size_t size)
{
	return headers->ip.version == IPVERSION &&
	       headers->ip.ihl == sizeof(struct iphdr) / sizeof(u32) &&
	       be16_to_cpu(headers->ip.tot_len) == size &&
	       be16_to_cpu(headers->udp.len) == size - sizeof(struct iphdr) &&
	       !(size % sizeof(u32)) && !(headers->flags & TERN_BTH_VERSION);
}

/**
 * tern_gsi_parse() - Check and decode a packet from the network.
 * @packet: a UDP datagram, from its IP header on, which is not trusted
 * @size: its bytes
 * @datagram: receives what the packet says, and points into it
 *
 * Return: 0; -EOPNOTSUPP if it is no UD send; -EPROTO if it is malformed; or
 * -EBADMSG if its ICRC is wrong.
 */
int tern_gsi_parse(const u8 *packet, size_t size,
		   struct tern_datagram *datagram)
{
	struct tern_gsi_headers headers;
	size_t offset, overhead;
	bool has_immediate;
	__le32 icrc;

	if (size < sizeof(headers))
		return -EPROTO;
	memcpy(&headers, packet, sizeof(headers));
	if (!tern_headers_fit(&headers, size))
		return -EPROTO;
	has_immediate = headers.opcode == TERN_UD_SEND_IMMEDIATE;
	if (!has_immediate && headers.opcode != TERN_UD_SEND)
		return -EOPNOTSUPP;
	offset = tern_payload_offset(has_immediate);
	overhead = offset + FIELD_GET(TERN_BTH_PAD, headers.flags) +
		   TERN_ICRC_SIZE;
	if (size < overhead || size - overhead > TERN_GSI_MAX_PAYLOAD)
		return -EPROTO;
	memcpy(&icrc, packet + size - sizeof(icrc), sizeof(icrc));
	if (icrc != tern_icrc(packet, size))
		return -EBADMSG;

	*datagram = (struct tern_datagram){
		.source = headers.ip.saddr,
		.destination = headers.ip.daddr,
		.tos = headers.ip.tos,
		.ttl = headers.ip.ttl,
		.solicited = headers.flags & TERN_BTH_SOLICITED,
		.has_immediate = has_immediate,
		.pkey = be16_to_cpu(headers.pkey),
		.dest_qpn = be32_to_cpu(headers.dest_qpn) & TERN_BTH_NUMBER,
		.source_qpn = be32_to_cpu(headers.source_qpn) & TERN_BTH_NUMBER,
		.qkey = be32_to_cpu(headers.qkey),
		.psn = be32_to_cpu(headers.psn) & TERN_BTH_NUMBER,
		.length = size - overhead,
		.payload = packet + offset,
	};
	if (has_immediate)
		memcpy(&datagram->immediate, packet + sizeof(headers),
		       sizeof(datagram->immediate));
	return 0;
}
