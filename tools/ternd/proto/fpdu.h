/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* iWARP's frames: MPA (RFC 5044), DDP (5041) and RDMAP (5040 and 7306). */
#ifndef TERND_PROTO_FPDU_H
#define TERND_PROTO_FPDU_H

#include "proto/message.h"

/* An FPDU has a length field, a ULPDU, padding, and a CRC. */
#define FPDU_MAX_SIZE (2 + 65535 + 3 + 4)
#define FPDU_LENGTH_SIZE 2
/* No header and no terminate message is longer than this. */
#define FPDU_MIN_ROOM 128

enum rdmap_opcode {
	RDMAP_WRITE,
	RDMAP_READ_REQUEST,
	RDMAP_READ_RESPONSE,
	RDMAP_SEND,
	RDMAP_SEND_INVALIDATE,
	RDMAP_SEND_SOLICITED,
	RDMAP_SEND_SOLICITED_INVALIDATE,
	RDMAP_TERMINATE,
	RDMAP_IMMEDIATE,
	RDMAP_IMMEDIATE_SOLICITED,
	RDMAP_ATOMIC_REQUEST,
	RDMAP_ATOMIC_RESPONSE,
	RDMAP_OPCODES
};

enum ddp_queue {
	DDP_SENDS,
	DDP_REQUESTS,
	DDP_TERMINATES,
	DDP_ATOMIC_RESPONSES,
	DDP_QUEUES,
	DDP_TAGGED = DDP_QUEUES
};

/* Why a stream is terminated. The low bits are the layer, type and code. */
enum terminate_cause {
	CAUSE_NONE,
	CAUSE_LOCAL = 0x10000,
	CAUSE_STAG = 0x10100,
	CAUSE_BOUNDS = 0x10101,
	CAUSE_RIGHTS = 0x10102,
	CAUSE_FOREIGN_STAG = 0x10103,
	CAUSE_WRAP = 0x10104,
	CAUSE_INVALIDATION = 0x10109,
	CAUSE_RDMAP_VERSION = 0x10205,
	CAUSE_OPCODE = 0x10206,
	CAUSE_OPERATION = 0x10207,
	CAUSE_DDP_LOCAL = 0x11000,
	CAUSE_TAGGED_STAG = 0x11100,
	CAUSE_TAGGED_BOUNDS = 0x11101,
	CAUSE_TAGGED_FOREIGN_STAG = 0x11102,
	CAUSE_TAGGED_WRAP = 0x11103,
	CAUSE_TAGGED_VERSION = 0x11104,
	CAUSE_QUEUE = 0x11201,
	CAUSE_NO_BUFFER = 0x11202,
	CAUSE_MSN = 0x11203,
	CAUSE_OFFSET = 0x11204,
	CAUSE_TOO_LONG = 0x11205,
	CAUSE_UNTAGGED_VERSION = 0x11206,
	CAUSE_CRC = 0x12002,
};

/**
 * struct segment - A DDP segment with its RDMAP header.
 * @opcode: Its operation.
 * @last: It ends its message.
 * @stag: The STag of a tagged buffer, or an STag to invalidate.
 * @offset: Its offset in that buffer, or in an untagged message.
 * @queue: Its untagged queue.
 * @msn: Its message sequence number on that queue.
 * @message: What its headers say of its request. A response has no kind.
 * @request_id: The STag of a read's sink, or the identifier of an atomic.
 * @sink_offset: Where in the sink a read's data goes.
 * @original: The result of an atomic.
 * @operation: The code of an atomic operation.
 * @zero: The value of reserved fields.
 * @cause: The layer, type and code of a terminate message.
 * @quoted: The bits of a terminate message that say which headers it quotes.
 * @payload_length: The bytes of its payload.
 * @payload: The payload of a segment that was received.
 * @fpdu: The FPDU that was received, or NULL unless its headers can be quoted.
 */
struct segment {
	enum rdmap_opcode opcode;
	bool last;
	u32 stag;
	u64 offset;
	u32 queue, msn;
	struct message message;
	u32 request_id;
	u64 sink_offset;
	u64 original;
	u32 operation;
	u32 zero;
	u16 cause, quoted;
	u32 payload_length;

	const u8 *payload;
	const u8 *fpdu;
};

enum ddp_queue rdmap_queue(enum rdmap_opcode opcode);
/* Return the opcode of the segments of a send or an immediate. */
enum rdmap_opcode rdmap_untagged_opcode(const struct message *message);

/* Return the payload that an FPDU of @size bytes, a multiple of 4, can carry. */
u32 fpdu_room(enum rdmap_opcode opcode, u32 size);
/* Write all headers, and return where the payload goes. */
u8 *fpdu_start(u8 *fpdu, struct segment *segment);
/* Add the padding and the CRC, and return the FPDU's size. */
size_t fpdu_finish(u8 *fpdu, bool crc);
/* Write a whole terminate message, which quotes @culprit unless that is NULL. */
size_t fpdu_terminate(u8 *fpdu, enum terminate_cause cause,
		      const struct segment *culprit, bool crc);

/* Return the size of an FPDU from its first FPDU_LENGTH_SIZE bytes. */
size_t fpdu_size(const u8 *fpdu);
/* Parse a whole FPDU. Return why it must end the stream, or CAUSE_NONE. */
enum terminate_cause fpdu_parse(const u8 *fpdu, bool crc,
				struct segment *segment);

#endif
