/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The packets of the software QP 1: RoCEv2 datagrams over IPv4. This code uses
 * nothing of the driver, so that a fuzzer can link it.
 */
#ifndef TERN_GSI_PACKET_H
#define TERN_GSI_PACKET_H

#include <linux/ip.h>
#include <linux/udp.h>

#include <tern/types.h>

#define TERN_ROCE_UDP_PORT 4791
#define TERN_GSI_MAX_PAYLOAD 4096

/**
 * struct tern_gsi_headers - The headers that every such packet starts with.
 * @ip: the IPv4 header, which has no options
 * @udp: the UDP header
 * @opcode: the first byte of the base transport header (BTH)
 * @flags: the BTH's solicited bit, pad count and version
 * @pkey: its partition key
 * @dest_qpn: its congestion bits, and the destination QP
 * @psn: its acknowledge request bit, and the PSN
 * @qkey: the Q_Key of the datagram header (DETH)
 * @source_qpn: the DETH's source QP
 */
struct tern_gsi_headers {
	struct iphdr ip;
	struct udphdr udp;
	u8 opcode;
	u8 flags;
	__be16 pkey;
	__be32 dest_qpn;
	__be32 psn;
	__be32 qkey;
	__be32 source_qpn;
};

static_assert(sizeof(struct tern_gsi_headers) == 48);

/**
 * struct tern_datagram - What such a packet says.
 * @source: the sender's address
 * @destination: the receiver's address
 * @tos: the IP type of service
 * @ttl: the IP time to live
 * @solicited: it asks for a solicited event
 * @has_immediate: it has @immediate
 * @immediate: its immediate data
 * @pkey: its partition key
 * @dest_qpn: the receiver's QP
 * @source_qpn: the sender's QP
 * @qkey: its Q_Key
 * @psn: its PSN
 * @length: the bytes of @payload
 * @payload: its payload
 */
struct tern_datagram {
	__be32 source, destination;
	u8 tos, ttl;
	bool solicited;
	bool has_immediate;
	__be32 immediate;
	u16 pkey;
	u32 dest_qpn, source_qpn;
	u32 qkey;
	u32 psn;
	u32 length;
	const u8 *payload;
};

size_t tern_gsi_packet_size(const struct tern_datagram *datagram);
void tern_gsi_encode(u8 *packet, const struct tern_datagram *datagram);
int tern_gsi_parse(const u8 *packet, size_t size,
		   struct tern_datagram *datagram);

#endif
