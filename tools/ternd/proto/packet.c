// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <isa-l/crc.h>
#include <string.h>

#include "base/fields.h"
#include "proto/packet.h"

#define ROCE_PORT 4791
#define BTH_SIZE 12
#define LRH_SIZE 8

#define IPV4_FRAGMENT_OFFSET GENMASK(12, 0)

#define BTH_SOLICITED BIT(7)
#define BTH_MIGRATED BIT(6)
#define BTH_PADDING GENMASK(5, 4)
#define BTH_VERSION GENMASK(3, 0)
#define BTH_ACK_REQUEST BIT(7)
#define PKEY_DEFAULT 0xffff
#define PKEY_FULL_MEMBER 0x8000

#define OPCODE_SERVICE GENMASK(7, 5)
#define OPCODE_OPERATION GENMASK(4, 0)
#define SERVICE_TRAITS (IS_UC | HAS_DETH | IS_XRC | HAS_MASKS)

#define DATA(traits) (HAS_PAYLOAD | (traits))
#define RESPONSE(traits) { MESSAGE_NONE, IS_RESPONSE | (traits) }

/**
 * struct opcode - What the low five bits of an opcode say.
 * @kind: The message that a request packet belongs to.
 * @traits: Its headers, and its place in that message.
 */
static const struct opcode {
	enum message_kind kind;
	unsigned int traits;
} opcodes[OPCODE_OPERATION + 1] = {
	[0x00] = { MESSAGE_SEND, DATA(IS_FIRST) },
	[0x01] = { MESSAGE_SEND, DATA(0) },
	[0x02] = { MESSAGE_SEND, DATA(IS_LAST) },
	[0x03] = { MESSAGE_SEND, DATA(IS_LAST | HAS_IMMEDIATE) },
	[0x04] = { MESSAGE_SEND, DATA(IS_ONLY) },
	[0x05] = { MESSAGE_SEND, DATA(IS_ONLY | HAS_IMMEDIATE) },
	[0x06] = { MESSAGE_WRITE, DATA(IS_FIRST | HAS_RETH) },
	[0x07] = { MESSAGE_WRITE, DATA(0) },
	[0x08] = { MESSAGE_WRITE, DATA(IS_LAST) },
	[0x09] = { MESSAGE_WRITE, DATA(IS_LAST | HAS_IMMEDIATE) },
	[0x0a] = { MESSAGE_WRITE, DATA(IS_ONLY | HAS_RETH) },
	[0x0b] = { MESSAGE_WRITE, DATA(IS_ONLY | HAS_RETH | HAS_IMMEDIATE) },
	[0x0c] = { MESSAGE_READ, IS_ONLY | HAS_RETH },
	[0x0d] = RESPONSE(DATA(IS_FIRST | HAS_AETH)),
	[0x0e] = RESPONSE(DATA(0)),
	[0x0f] = RESPONSE(DATA(IS_LAST | HAS_AETH)),
	[0x10] = RESPONSE(DATA(IS_ONLY | HAS_AETH)),
	[0x11] = RESPONSE(HAS_AETH),
	[0x12] = RESPONSE(HAS_AETH | HAS_ATOMIC_ACK),
	[0x13] = { MESSAGE_CMP_SWAP, IS_ONLY | HAS_ATOMIC_ETH },
	[0x14] = { MESSAGE_FETCH_ADD, IS_ONLY | HAS_ATOMIC_ETH },
	[0x16] = { MESSAGE_SEND, DATA(IS_LAST | HAS_IETH) },
	[0x17] = { MESSAGE_SEND, DATA(IS_ONLY | HAS_IETH) },
	[0x1c] = { MESSAGE_FLUSH, IS_ONLY | HAS_FETH | HAS_RETH },
	[0x1d] = { MESSAGE_ATOMIC_WRITE, IS_ONLY | HAS_RETH | HAS_WORD },
};

/**
 * struct service - What the top three bits of an opcode say.
 * @traits: What the service adds to its packets.
 * @operations: A bit for each operation that it has.
 *
 * Number 6 is the manufacturer's own.
 */
static const struct service {
	unsigned int traits;
	u32 operations;
} services[8] = {
	[0] = { 0, ~0U },
	[1] = { IS_UC, GENMASK(0x0b, 0x00) },
	[3] = { HAS_DETH, GENMASK(0x05, 0x04) },
	[5] = { IS_XRC, ~0U },
	[6] = { HAS_MASKS, GENMASK(0x14, 0x13) },
};

/* The extension headers' fields, in the order of the wire. */
#define FIELD(...) FIELD_OF(struct packet, __VA_ARGS__)

static const struct field fields[] = {
	FIELD(HAS_DETH, message.key, 4),
	FIELD(HAS_DETH, source_qpn, 4),
	FIELD(HAS_XRCETH, message.srqn, 4),
	FIELD(HAS_FETH, message.flush, 4),
	FIELD(HAS_RETH | HAS_ATOMIC_ETH, message.addr, 8),
	FIELD(HAS_RETH | HAS_ATOMIC_ETH, message.key, 4),
	FIELD(HAS_RETH, message.length, 4),
	FIELD(HAS_ATOMIC_ETH | HAS_WORD, message.swap_add, 8),
	FIELD(HAS_ATOMIC_ETH, message.compare, 8),
	FIELD(HAS_MASKS, message.swap_add_mask, 8),
	FIELD(HAS_MASKS, message.compare_mask, 8),
	FIELD(HAS_AETH, syndrome, 1),
	FIELD(HAS_AETH, msn, 3),
	FIELD(HAS_ATOMIC_ACK, original, 8),
	FIELD(HAS_IMMEDIATE | HAS_IETH, message.immediate, 4),
	{},
};

static size_t headers_size(unsigned int traits)
{
	return UDP_SIZE + BTH_SIZE + fields_size(fields, traits);
}

static u8 opcode_of(const struct packet *packet)
{
	unsigned int traits = packet->traits & ~(SERVICE_TRAITS | HAS_XRCETH);
	u8 service = 0, operation = 0;

	while (services[service].traits != (packet->traits & SERVICE_TRAITS)) {
		service++;
		assert(service < ARRAY_SIZE(services));
	}
	while (opcodes[operation].kind != packet->message.kind ||
	       opcodes[operation].traits != traits) {
		operation++;
		assert(operation < ARRAY_SIZE(opcodes));
	}
	return FIELD_PREP(OPCODE_SERVICE, service) | operation;
}

/* Return 0 for an opcode that does not exist. */
static unsigned int traits_of(u8 opcode)
{
	const struct service *service =
		&services[FIELD_GET(OPCODE_SERVICE, opcode)];
	unsigned int traits = opcodes[opcode & OPCODE_OPERATION].traits;

	if (!traits || !(service->operations & BIT(opcode & OPCODE_OPERATION)))
		return 0;
	if (service->traits & IS_XRC && !(traits & IS_RESPONSE))
		traits |= HAS_XRCETH;
	return traits | service->traits;
}

unsigned int packet_data_traits(const struct message *message, u32 index,
				u32 count)
{
	unsigned int traits = HAS_PAYLOAD;

	if (!index)
		traits |= IS_FIRST |
			  (message->kind == MESSAGE_WRITE ? HAS_RETH : 0);
	if (index == count - 1)
		traits |= IS_LAST |
			  (message->has_immediate ? HAS_IMMEDIATE : 0) |
			  (message->has_invalidate ? HAS_IETH : 0);
	return traits;
}

unsigned int packet_fetch_traits(const struct message *message)
{
	const struct opcode *opcode = opcodes;

	while (opcode->kind != message->kind)
		opcode++;
	return opcode->traits | (message->masked ? HAS_MASKS : 0);
}

unsigned int packet_service_traits(enum tern_qp_type type)
{
	static const unsigned int traits[] = {
		[TERN_QP_UD] = HAS_DETH,
		[TERN_QP_UC] = IS_UC,
		[TERN_QP_XRC_SEND] = IS_XRC | HAS_XRCETH,
		[TERN_QP_XRC_RECV] = IS_XRC,
	};

	return traits[type];
}

enum tern_qp_type packet_target_type(const struct packet *packet)
{
	if (packet->traits & IS_XRC)
		return packet->traits & IS_RESPONSE ? TERN_QP_XRC_SEND :
						      TERN_QP_XRC_RECV;
	if (packet->traits & IS_UC)
		return TERN_QP_UC;
	return packet->traits & HAS_DETH ? TERN_QP_UD : TERN_QP_RC;
}

static u32 padding_of(const struct packet *packet)
{
	return -packet->payload_length % 4;
}

u16 packet_udp_length(const struct packet *packet)
{
	return headers_size(packet->traits) + packet->payload_length +
	       padding_of(packet) + ICRC_SIZE;
}

/* Fields that may change on the way count as ones, and so does an LRH. */
static u32 icrc(const u8 *frame, const u8 *end)
{
	const u8 *ip = frame + ETH_HLEN;
	size_t ip_size = ip_header_size(frame_is_ipv6(frame));
	size_t size = ip_size + UDP_SIZE + BTH_SIZE;
	u8 masked[LRH_SIZE + TERN_GRH_SIZE + UDP_SIZE + BTH_SIZE];
	u8 *copy = masked + LRH_SIZE;

	memset(masked, 0xff, LRH_SIZE);
	memcpy(copy, ip, size);
	if (frame_is_ipv6(frame)) {
		put_be(copy, get_be(copy, 4) | GENMASK(27, 0),
		       4); /* class, flow */
		copy[7] = 0xff; /* hop limit */
	} else {
		copy[1] = 0xff; /* type of service */
		copy[8] = 0xff; /* time to live */
		put_be(copy + 10, 0xffff, 2); /* checksum */
	}
	put_be(copy + ip_size + 6, 0xffff, 2); /* UDP's checksum */
	copy[ip_size + UDP_SIZE + 4] = 0xff; /* congestion marks */
	return crc32_gzip_refl(crc32_gzip_refl(0, masked, LRH_SIZE + size),
			       ip + size, end - (ip + size));
}

u8 *packet_start(u8 *frame, const struct packet *packet, const u8 *mac,
		 const struct in6_addr *source, const struct tern_av *av)
{
	u16 udp_length = packet_udp_length(packet);
	bool solicited = packet->message.solicited &&
			 packet->traits & IS_LAST &&
			 message_takes_receive(&packet->message);
	u8 *at = ip_header_write(ethernet_header_write(frame, mac, av), source,
				 av, IPPROTO_UDP, udp_length);

	at = put_be(at, le16toh(av->udp_port), 2);
	at = put_be(at, ROCE_PORT, 2);
	at = put_be(at, udp_length, 2);
	at = put_be(at, 0, 2); /* The ICRC takes the checksum's place. */

	*at++ = opcode_of(packet);
	*at++ = (solicited ? BTH_SOLICITED : 0) | BTH_MIGRATED |
		FIELD_PREP(BTH_PADDING, padding_of(packet));
	at = put_be(at, PKEY_DEFAULT, 2);
	at = put_be(at, packet->qpn & TERN_PSN_MASK, 4);
	*at++ = packet->ack_request ? BTH_ACK_REQUEST : 0;
	at = put_be(at, packet->psn, 3);
	return fields_write(fields, packet->traits, packet, at);
}

size_t packet_finish(u8 *frame, const struct packet *packet, u8 *payload)
{
	u8 *end =
		put_be(payload + packet->payload_length, 0, padding_of(packet));
	__le32 crc = htole32(icrc(frame, end));

	memcpy(end, &crc, ICRC_SIZE);
	return end + ICRC_SIZE - frame;
}

bool frame_is_roce(const u8 *frame, size_t length)
{
	const u8 *ip = frame + ETH_HLEN;
	size_t ip_size;

	if (length < ETH_HLEN + ip_header_size(false))
		return false;
	if (frame_is_ipv6(frame) && ip[6] == IPPROTO_UDP)
		ip_size = ip_header_size(true);
	else if (get_be(ip - 2, 2) == ETH_P_IP && ip[9] == IPPROTO_UDP &&
		 !(get_be(ip + 6, 2) & IPV4_FRAGMENT_OFFSET))
		ip_size = (ip[0] & 0xf) * 4;
	else
		return false;
	return length >= ETH_HLEN + ip_size + UDP_SIZE &&
	       get_be(ip + ip_size + 2, 2) == ROCE_PORT;
}

u32 packet_peek(const u8 *frame, size_t length, bool *is_response)
{
	size_t bth = ETH_HLEN + ip_header_size(frame_is_ipv6(frame)) + UDP_SIZE;
	bool has_bth = length >= bth + BTH_SIZE;

	*is_response = has_bth && traits_of(frame[bth]) & IS_RESPONSE;
	return has_bth ? get_be(frame + bth + 5, 3) : 0;
}

static enum reason parse_transport(const u8 *bth, size_t udp_length,
				   struct packet *packet)
{
	struct message *message = &packet->message;
	size_t overhead;

	packet->traits = traits_of(bth[0]);
	if (!packet->traits)
		return REASON_UNKNOWN_OPCODE;
	if ((get_be(bth + 2, 2) | PKEY_FULL_MEMBER) != PKEY_DEFAULT)
		return REASON_PKEY;
	overhead = headers_size(packet->traits) +
		   FIELD_GET(BTH_PADDING, bth[1]) + ICRC_SIZE;
	if (bth[1] & BTH_VERSION || udp_length % 4 || udp_length < overhead ||
	    udp_length - overhead >
		    (packet->traits & HAS_PAYLOAD ? ROCE_MAX_MTU : 0))
		return REASON_MALFORMED_PACKET;

	packet->qpn = get_be(bth + 5, 3);
	packet->ack_request = bth[8] & BTH_ACK_REQUEST;
	packet->psn = get_be(bth + 9, 3);
	packet->payload =
		fields_read(fields, packet->traits, packet, bth + BTH_SIZE);
	packet->payload_length = udp_length - overhead;
	message->kind = opcodes[bth[0] & OPCODE_OPERATION].kind;
	message->solicited = bth[1] & BTH_SOLICITED;
	message->has_immediate = packet->traits & HAS_IMMEDIATE;
	message->has_invalidate = packet->traits & HAS_IETH;
	message->masked = packet->traits & HAS_MASKS;
	if (packet->traits & HAS_WORD && message->length != sizeof(u64))
		return REASON_MALFORMED_PACKET;
	if (message_is_atomic(message))
		message->length = sizeof(u64);
	if (message->kind == MESSAGE_FLUSH) {
		message->extent = message->length;
		message->length = 0;
	}
	return REASON_NONE;
}

enum reason packet_parse(const u8 *frame, size_t length, struct packet *packet)
{
	struct ip_packet *ip = &packet->ip;
	const u8 *end;
	__le32 crc;

	*packet = (struct packet){};
	if (!ip_parse(frame, length, ip) ||
	    ip->payload_length < headers_size(0) + ICRC_SIZE ||
	    get_be(ip->payload + 4, 2) != ip->payload_length)
		return REASON_MALFORMED_PACKET;
	end = ip->payload + ip->payload_length - ICRC_SIZE;
	memcpy(&crc, end, sizeof(crc));
	if (le32toh(crc) != icrc(frame, end))
		return REASON_ICRC;
	return parse_transport(ip->payload + UDP_SIZE, ip->payload_length,
			       packet);
}
