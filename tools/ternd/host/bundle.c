// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <isa-l/crc.h>
#include <string.h>

#include "base/fields.h"
#include "host/bundle.h"
#include "proto/packet.h"

/* This is VIRTIO_NET_HDR_GSO_UDP_L4, which headers before Linux 6.2 lack. */
#define SEGMENTED_UDP 5
#define SHORTEST_BUNDLED 1024
#define LONGEST_BUNDLE 65535
#define VLAN_TAG_SIZE 4
#define IPV4_ID 4
#define UDP_CHECKSUM 6

static size_t payload_offset(const u8 *frame)
{
	return ETH_HLEN + ip_header_size(frame_is_ipv6(frame)) + UDP_SIZE;
}

static size_t first_length(const struct bundle *bundle)
{
	return payload_offset(bundle->bytes) + bundle->header.gso_size;
}

bool bundle_is_open(const struct bundle *bundle)
{
	return bundle->header.gso_size && bundle->frames < BUNDLE_MAX_FRAMES &&
	       bundle->length + bundle->header.gso_size <= LONGEST_BUNDLE;
}

static void start(struct bundle *bundle, const u8 *frame, size_t length)
{
	struct ip_packet ip;

	memcpy(bundle->bytes, frame, length);
	bundle->length = length;
	bundle->header = (struct virtio_net_hdr){};
	if (length >= SHORTEST_BUNDLED && length <= PACKET_MAX_FRAME &&
	    frame_is_roce(frame, length) && ip_parse(frame, length, &ip) &&
	    ip.payload + ip.payload_length == frame + length &&
	    (ip.ipv6 || !get_be(ip.header + IPV4_ID, 2)))
		bundle->header.gso_size = ip.payload_length - UDP_SIZE;
}

/*
 * Whoever cuts a bundle up numbers its IPv4 packets, and the ICRC covers that
 * number. A CRC is linear, so the change depends on nothing else in the frame.
 */
static void renumber_icrc(struct bundle *bundle)
{
	size_t covered = first_length(bundle) - ETH_HLEN - IPV4_ID - ICRC_SIZE;
	u8 *icrc = bundle->bytes + bundle->length - ICRC_SIZE;
	__le32 *change = &bundle->icrc_changes[bundle->frames], value;

	if (bundle->icrc_length != covered)
		memset(bundle->icrc_changes, 0, sizeof(bundle->icrc_changes));
	bundle->icrc_length = covered;
	if (!*change) {
		u8 difference[PACKET_MAX_FRAME] = { 0, bundle->frames };

		*change = htole32(~crc32_gzip_refl(~0U, difference, covered));
	}
	memcpy(&value, icrc, sizeof(value));
	value ^= *change;
	memcpy(icrc, &value, sizeof(value));
}

bool bundle_add(struct bundle *bundle, const u8 *frame, size_t length)
{
	size_t size = bundle->header.gso_size;

	if (!bundle->frames) {
		start(bundle, frame, length);
	} else if (bundle_is_open(bundle) && length == first_length(bundle) &&
		   !memcmp(frame, bundle->bytes, length - size)) {
		memcpy(bundle->bytes + bundle->length, frame + length - size,
		       size);
		bundle->length += size;
		if (!frame_is_ipv6(frame))
			renumber_icrc(bundle);
	} else {
		return false;
	}
	bundle->frames++;
	return true;
}

/* Set the lengths, and start the UDP checksum with the pseudo-header's sum. */
static void set_length(u8 *ip, u8 *udp, u16 udp_length)
{
	u16 checksum =
		~checksum_finish(ip_pseudo_sum(ip, IPPROTO_UDP, udp_length));

	ip_set_length(ip, udp - ip, udp_length);
	put_be(udp + 4, udp_length, 2);
	memcpy(udp + UDP_CHECKSUM, &checksum, sizeof(checksum));
}

void bundle_seal(struct bundle *bundle)
{
	size_t udp;

	if (bundle->frames == 1) {
		bundle->header.gso_size = 0;
		return;
	}
	udp = payload_offset(bundle->bytes) - UDP_SIZE;
	set_length(bundle->bytes + ETH_HLEN, bundle->bytes + udp,
		   bundle->length - udp);
	bundle->header.flags = VIRTIO_NET_HDR_F_NEEDS_CSUM;
	bundle->header.gso_type = SEGMENTED_UDP;
	bundle->header.hdr_len = udp + UDP_SIZE;
	bundle->header.csum_start = udp;
	bundle->header.csum_offset = UDP_CHECKSUM;
}

/* Finish the checksum that the sender has left to its device. */
static void forward(const struct virtio_net_hdr *header, u8 *frame,
		    size_t length, struct ethernet_switch *sw,
		    struct switch_port *from)
{
	size_t start = header->csum_start;
	u16 checksum = 0;

	if (header->flags & VIRTIO_NET_HDR_F_NEEDS_CSUM) {
		if (start + header->csum_offset + sizeof(checksum) > length)
			return;
		if (!frame_is_roce(frame, length))
			checksum =
				checksum_finish(checksum_add(0, frame + start, length - start)) ?:
					0xffff;
		memcpy(frame + start + header->csum_offset, &checksum,
		       sizeof(checksum));
	}
	switch_forward(sw, from, frame, length);
}

/* Each frame's headers overwrite the end of the one before. */
unsigned int bundle_forward(struct bundle *bundle, struct ethernet_switch *sw,
			    struct switch_port *from)
{
	const struct virtio_net_hdr *header = &bundle->header;
	bool tagged = get_be(bundle->bytes + 2 * ETH_ALEN, 2) == ETH_P_8021Q;
	size_t ip = ETH_HLEN + tagged * VLAN_TAG_SIZE, udp = header->csum_start;
	size_t headers = udp + UDP_SIZE;
	bool ipv6 = bundle->bytes[ip] >> 4 == 6;
	unsigned int count = 0;

	if (!header->gso_type) {
		forward(header, bundle->bytes, bundle->length, sw, from);
		return 1;
	}
	if (header->gso_type != SEGMENTED_UDP || !header->gso_size ||
	    udp < ip + ip_header_size(ipv6) || headers >= bundle->length)
		return 1;
	for (size_t at = 0; at + headers < bundle->length;
	     at += header->gso_size, count++) {
		size_t size =
			MIN(header->gso_size, bundle->length - headers - at);
		u8 *frame = bundle->bytes + at;

		if (at) {
			memmove(frame, frame - header->gso_size, headers);
			if (!ipv6)
				put_be(frame + ip + IPV4_ID,
				       get_be(frame + ip + IPV4_ID, 2) + 1, 2);
		}
		set_length(frame + ip, frame + udp, UDP_SIZE + size);
		forward(header, frame, headers + size, sw, from);
	}
	return count;
}
