/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* iWARP's frames: MPA (RFC 5044), DDP (5041) and RDMAP (5040 and 7306). */
#ifndef TERND_PROTO_FPDU_H
#define TERND_PROTO_FPDU_H

#include "proto/message.h"

/* The length, the longest ULPDU, its padding, and the CRC */
#define FPDU_MAX_SIZE (2 + 65535 + 3 + 4)
#define FPDU_LENGTH_SIZE 2
/* No header is longer, and no terminate. */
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

struct segment {
	enum rdmap_opcode opcode;
	bool last;
	u32 stag; /* of a tagged buffer, or one to invalidate */
	u64 offset; /* in that buffer, or in an untagged message */
	u32 queue, msn;
	/* What the headers say of it. Responses have no kind. */
	struct message message;
	u32 request_id; /* a read's sink STag, or an atomic's identifier */
	u64 sink_offset;
	u64 original;
	u32 operation; /* of an atomic */
	u32 zero;
	u16 cause, quoted; /* of a terminate */
	u32 payload_length;

	/* Of a segment that was received */
	const u8 *payload;
	const u8 *fpdu; /* NULL unless its headers can be quoted */
};

enum ddp_queue rdmap_queue(enum rdmap_opcode opcode);
/* The opcode of a send's or an immediate's segments */
enum rdmap_opcode rdmap_untagged_opcode(const struct message *message);

/* The payload that an FPDU of @size bytes, a multiple of 4, can carry. */
u32 fpdu_room(enum rdmap_opcode opcode, u32 size);
/* Write all headers, and return where the payload goes. */
u8 *fpdu_start(u8 *fpdu, struct segment *segment);
/* Add the padding and the CRC, and return the FPDU's size. */
size_t fpdu_finish(u8 *fpdu, bool crc);
/* A whole terminate, which quotes @culprit unless that is NULL. */
size_t fpdu_terminate(u8 *fpdu, enum terminate_cause cause,
		      const struct segment *culprit, bool crc);

/* Going by its first FPDU_LENGTH_SIZE bytes */
size_t fpdu_size(const u8 *fpdu);
/* For a whole FPDU */
enum terminate_cause fpdu_parse(const u8 *fpdu, bool crc,
				struct segment *segment);

#endif
