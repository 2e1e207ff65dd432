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
	HAS_WORD = BIT(4), /* the payload of an atomic write */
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

struct packet {
	unsigned int traits;
	u32 qpn;
	u32 psn;
	bool ack_request;
	/* The kind, and what the headers say. Responses have no kind. */
	struct message message;
	u32 source_qpn;
	u8 syndrome;
	u32 msn;
	u64 original;
	u32 payload_length;

	/* Of a packet that was received */
	const u8 *payload;
	struct ip_packet ip;
};

/* The series 0, 1, 2, 3, 4, 6, 8, 12, ... of credits and of RNR times. */
static inline u32 aeth_series(u8 code)
{
	return code < 2 ? code : (2U + code % 2) << (code / 2 - 1);
}

/* The traits of the packet at @index of a send or write of @count packets. */
unsigned int packet_data_traits(const struct message *message, u32 index,
				u32 count);
/* The traits of the request of a message that has a response of its own. */
unsigned int packet_fetch_traits(const struct message *message);
/* What a QP of this type adds to the traits of its packets. */
unsigned int packet_service_traits(enum tern_qp_type type);
/* The type of QP that takes a packet. */
enum tern_qp_type packet_target_type(const struct packet *packet);
/* The length of the packet's UDP datagram. */
u16 packet_udp_length(const struct packet *packet);
/* Write all headers, and return where the payload goes. */
u8 *packet_start(u8 *frame, const struct packet *packet, const u8 *mac,
		 const struct in6_addr *source, const struct tern_av *av);
/* Add the padding and the ICRC, and return the frame's length. */
size_t packet_finish(u8 *frame, const struct packet *packet, u8 *payload);

/* Whether a frame is addressed to the UDP port of RoCEv2. */
bool frame_is_roce(const u8 *frame, size_t length);
/* The QP that such a frame names, or 0. Nothing of it has been checked. */
u32 packet_peek(const u8 *frame, size_t length, bool *is_response);
/* For such a frame. Returns why it must be dropped, or REASON_NONE. */
enum reason packet_parse(const u8 *frame, size_t length, struct packet *packet);

#endif
