/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 packets: their headers, and frames made of them. */
#ifndef TERND_PROTO_PACKET_H
#define TERND_PROTO_PACKET_H

#include <net/ethernet.h>

#include "base/reason.h"
#include "net/ip.h"
#include "proto/message.h"

#define ROCE_MAX_MTU 4096
/* This is what ib_core allows for IPv6, UDP, the transport headers and the ICRC. */
#define ROCE_HEADER_ROOM 96
#define UDP_SIZE 8
#define ICRC_SIZE 4
#define PACKET_MAX_FRAME (ETH_HLEN + ROCE_HEADER_ROOM + ROCE_MAX_MTU)

/* What an opcode says of its packet. The headers come in this order. */
enum packet_traits {
	HAS_DETH = BIT(0),
	HAS_XRCETH = BIT(1),
	HAS_FETH = BIT(2),
	HAS_RETH = BIT(3),
	HAS_WORD = BIT(4), /* This is the payload of an atomic write. */
	HAS_ATOMIC_ETH = BIT(5),
	HAS_MASKS = BIT(6),
	HAS_AETH = BIT(7),
	HAS_ATOMIC_ACK = BIT(8),
	HAS_IMMEDIATE = BIT(9),
	HAS_IETH = BIT(10),
	HAS_PAYLOAD = BIT(11),
	IS_FIRST = BIT(12),
	IS_LAST = BIT(13),
	IS_RESPONSE = BIT(14),
	IS_UC = BIT(15),
	IS_XRC = BIT(16),
};

#define IS_ONLY (IS_FIRST | IS_LAST)

#define AETH_KIND GENMASK(6, 5)
#define AETH_VALUE GENMASK(4, 0)
#define AETH_NO_CREDITS AETH_VALUE

enum aeth_kind {
	AETH_ACK = 0,
	AETH_RNR = 1,
	AETH_NAK = 3
};

enum nak_code {
	NAK_SEQUENCE,
	NAK_INVALID,
	NAK_ACCESS,
	NAK_OPERATION
};

/**
 * struct packet - A RoCEv2 packet.
 * @traits: The bits of enum packet_traits that make up its opcode.
 * @qpn: The destination QP.
 * @psn: Its PSN.
 * @ack_request: It asks for an acknowledgement.
 * @message: What its headers say of its request. A response has no kind.
 * @source_qpn: The source QP of a datagram.
 * @syndrome: The syndrome of its AETH.
 * @msn: The message sequence number of its AETH.
 * @original: The result of an atomic.
 * @payload_length: The bytes of its payload.
 * @payload: The payload of a packet that was received.
 * @ip: The IP header of a packet that was received.
 */
struct packet {
	unsigned int traits;
	u32 qpn;
	u32 psn;
	bool ack_request;
	struct message message;
	u32 source_qpn;
	u8 syndrome;
	u32 msn;
	u64 original;
	u32 payload_length;

	const u8 *payload;
	struct ip_packet ip;
};

/*
 * Credits and RNR times are coded in the series 0, 1, 2, 3, 4, 6, 8, 12 and so
 * on.
 */
static inline u32 aeth_series(u8 code)
{
	return code < 2 ? code : (2U + code % 2) << (code / 2 - 1);
}

/* Return the traits of packet @index of a send or write of @count packets. */
unsigned int packet_data_traits(const struct message *message, u32 index,
				u32 count);
/* Return the traits of the request packet of a read, an atomic or a flush. */
unsigned int packet_fetch_traits(const struct message *message);
/* Return what a QP of this type adds to the traits of its packets. */
unsigned int packet_service_traits(enum tern_qp_type type);
/* Return the type of QP that takes the packet. */
enum tern_qp_type packet_target_type(const struct packet *packet);
/* Return the length of the packet's UDP datagram. */
u16 packet_udp_length(const struct packet *packet);
/* Write all headers, and return where the payload goes. */
u8 *packet_start(u8 *frame, const struct packet *packet, const u8 *mac,
		 const struct in6_addr *source, const struct tern_av *av);
/* Add the padding and the ICRC, and return the frame's length. */
size_t packet_finish(u8 *frame, const struct packet *packet, u8 *payload);

/* Return whether a frame is addressed to the UDP port of RoCEv2. */
bool frame_is_roce(const u8 *frame, size_t length);
/* Return the QP that a RoCEv2 frame names, or 0, without checking the frame. */
u32 packet_peek(const u8 *frame, size_t length, bool *is_response);
/* Parse a RoCEv2 frame. Return why it must be dropped, or REASON_NONE. */
enum reason packet_parse(const u8 *frame, size_t length, struct packet *packet);

#endif
