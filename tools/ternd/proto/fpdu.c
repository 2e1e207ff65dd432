// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <isa-l/crc.h>

#include "base/fields.h"
#include "proto/fpdu.h"

#define CONTROL_SIZE 2
#define CRC_SIZE 4

#define CONTROL_TAGGED BIT(15)
#define CONTROL_LAST BIT(14)
#define CONTROL_DDP_VERSION GENMASK(9, 8)
#define CONTROL_RDMAP_VERSION GENMASK(7, 6)
#define CONTROL_OPCODE GENMASK(3, 0)
#define VERSION 1

#define ATOMIC_OPERATION GENMASK(3, 0)
#define ATOMIC_FETCH_ADD 0
#define ATOMIC_CMP_SWAP 2

#define QUOTES_DDP (BIT(15) | BIT(14)) /* It quotes the length too. */
#define QUOTES_READ BIT(13)

enum {
	TAGGED = BIT(0),
	UNTAGGED = BIT(1),
	READ = BIT(2),
	ATOMIC = BIT(3),
	ORIGINAL = BIT(4),
	IMMEDIATE = BIT(5),
	TERMINATE = BIT(6),
	PAYLOAD = BIT(7),
	SOLICITED = BIT(8),
	INVALIDATE = BIT(9),
};

#define SEND(traits) { DDP_SENDS, MESSAGE_SEND, UNTAGGED | PAYLOAD | (traits) }

static const struct opcode {
	enum ddp_queue queue;
	enum message_kind kind;
	unsigned int traits;
} opcodes[RDMAP_OPCODES] = {
	[RDMAP_WRITE] = { DDP_TAGGED, MESSAGE_WRITE, TAGGED | PAYLOAD },
	[RDMAP_READ_REQUEST] = { DDP_REQUESTS, MESSAGE_READ, UNTAGGED | READ },
	[RDMAP_READ_RESPONSE] = { DDP_TAGGED, MESSAGE_NONE, TAGGED | PAYLOAD },
	[RDMAP_SEND] = SEND(0),
	[RDMAP_SEND_INVALIDATE] = SEND(INVALIDATE),
	[RDMAP_SEND_SOLICITED] = SEND(SOLICITED),
	[RDMAP_SEND_SOLICITED_INVALIDATE] = SEND(SOLICITED | INVALIDATE),
	[RDMAP_TERMINATE] = { DDP_TERMINATES, MESSAGE_NONE,
			      UNTAGGED | TERMINATE | PAYLOAD },
	[RDMAP_IMMEDIATE] = { DDP_SENDS, MESSAGE_WRITE, UNTAGGED | IMMEDIATE },
	[RDMAP_IMMEDIATE_SOLICITED] = { DDP_SENDS, MESSAGE_WRITE,
					UNTAGGED | IMMEDIATE | SOLICITED },
	[RDMAP_ATOMIC_REQUEST] = { DDP_REQUESTS, MESSAGE_FETCH_ADD,
				   UNTAGGED | ATOMIC },
	[RDMAP_ATOMIC_RESPONSE] = { DDP_ATOMIC_RESPONSES, MESSAGE_NONE,
				    UNTAGGED | ORIGINAL },
};

#define FIELD(...) FIELD_OF(struct segment, __VA_ARGS__)

static const struct field fields[] = {
	FIELD(TAGGED | UNTAGGED, stag, 4),
	FIELD(TAGGED, offset, 8),
	FIELD(UNTAGGED, queue, 4),
	FIELD(UNTAGGED, msn, 4),
	FIELD(UNTAGGED, offset, 4),
	FIELD(ATOMIC, operation, 4),
	FIELD(READ | ATOMIC | ORIGINAL, request_id, 4),
	FIELD(READ, sink_offset, 8),
	FIELD(READ, message.length, 4),
	FIELD(READ | ATOMIC, message.key, 4),
	FIELD(READ | ATOMIC, message.addr, 8),
	FIELD(ATOMIC, message.swap_add, 8),
	FIELD(ATOMIC, message.swap_add_mask, 8),
	FIELD(ATOMIC, message.compare, 8),
	FIELD(ATOMIC, message.compare_mask, 8),
	FIELD(ORIGINAL, original, 8),
	/* The verbs have only half of an immediate's 8 bytes. */
	FIELD(IMMEDIATE, message.immediate, 4),
	FIELD(IMMEDIATE, zero, 4),
	FIELD(TERMINATE, cause, 2),
	FIELD(TERMINATE, quoted, 2),
	{},
};

enum ddp_queue rdmap_queue(enum rdmap_opcode opcode)
{
	return opcodes[opcode].queue;
}

enum rdmap_opcode rdmap_untagged_opcode(const struct message *message)
{
	if (message->kind == MESSAGE_WRITE)
		return RDMAP_IMMEDIATE + message->solicited;
	return (message->solicited ? RDMAP_SEND_SOLICITED : RDMAP_SEND) +
	       message->has_invalidate;
}

static size_t headers_size(unsigned int traits)
{
	return CONTROL_SIZE + fields_size(fields, traits);
}

u32 fpdu_room(enum rdmap_opcode opcode, u32 size)
{
	return size - FPDU_LENGTH_SIZE - headers_size(opcodes[opcode].traits) -
	       CRC_SIZE;
}

/* On the wire, every atomic has masks. */
static void describe_atomic(struct segment *segment)
{
	struct message *message = &segment->message;
	bool swaps = message->kind == MESSAGE_CMP_SWAP;

	segment->operation = swaps ? ATOMIC_CMP_SWAP : ATOMIC_FETCH_ADD;
	if (!message->masked)
		message->swap_add_mask = swaps ? ~0ULL : 0;
	if (!message->masked || !swaps)
		message->compare_mask = ~0ULL;
	if (!swaps)
		message->compare = 0;
}

u8 *fpdu_start(u8 *fpdu, struct segment *segment)
{
	unsigned int traits = opcodes[segment->opcode].traits;
	u8 *at = put_be(fpdu, headers_size(traits) + segment->payload_length,
			FPDU_LENGTH_SIZE);

	segment->queue = rdmap_queue(segment->opcode);
	if (traits & ATOMIC)
		describe_atomic(segment);
	at = put_be(at,
		    (traits & TAGGED ? CONTROL_TAGGED : 0) |
			    (segment->last ? CONTROL_LAST : 0) |
			    FIELD_PREP(CONTROL_DDP_VERSION, VERSION) |
			    FIELD_PREP(CONTROL_RDMAP_VERSION, VERSION) |
			    segment->opcode,
		    CONTROL_SIZE);
	return fields_write(fields, traits, segment, at);
}

static size_t unpadded_size(const u8 *fpdu)
{
	return FPDU_LENGTH_SIZE + get_be(fpdu, FPDU_LENGTH_SIZE);
}

size_t fpdu_size(const u8 *fpdu)
{
	return roundup(unpadded_size(fpdu), 4) + CRC_SIZE;
}

static __le32 crc_of(const u8 *fpdu)
{
	return htole32(
		~crc32_iscsi((u8 *)fpdu, fpdu_size(fpdu) - CRC_SIZE, ~0U));
}

size_t fpdu_finish(u8 *fpdu, bool crc)
{
	size_t used = unpadded_size(fpdu), size = fpdu_size(fpdu);
	__le32 value;

	memset(fpdu + used, 0, size - used);
	value = crc ? crc_of(fpdu) : 0;
	memcpy(fpdu + size - CRC_SIZE, &value, CRC_SIZE);
	return size;
}

size_t fpdu_terminate(u8 *fpdu, enum terminate_cause cause,
		      const struct segment *culprit, bool crc)
{
	struct segment segment = { .opcode = RDMAP_TERMINATE,
				   .last = true,
				   .msn = 1,
				   .cause = cause };
	const u8 *quote = culprit ? culprit->fpdu : NULL;
	u8 *payload;

	if (quote) {
		bool tagged = get_be(quote + FPDU_LENGTH_SIZE, CONTROL_SIZE) &
			      CONTROL_TAGGED;
		bool read = culprit->message.kind == MESSAGE_READ;

		segment.quoted = QUOTES_DDP | (read ? QUOTES_READ : 0);
		segment.payload_length =
			FPDU_LENGTH_SIZE +
			headers_size((tagged ? TAGGED : UNTAGGED) |
				     (read ? READ : 0));
	}
	payload = fpdu_start(fpdu, &segment);
	if (quote)
		memcpy(payload, quote, segment.payload_length);
	return fpdu_finish(fpdu, crc);
}

static enum terminate_cause understand_atomic(struct segment *segment)
{
	u32 operation = segment->operation & ATOMIC_OPERATION;

	if (operation == ATOMIC_CMP_SWAP)
		segment->message.kind = MESSAGE_CMP_SWAP;
	else if (operation != ATOMIC_FETCH_ADD)
		return CAUSE_OPCODE;
	segment->message.length = sizeof(u64);
	segment->message.masked = operation == ATOMIC_CMP_SWAP ||
				  segment->message.swap_add_mask;
	return CAUSE_NONE;
}

static enum terminate_cause understand(struct segment *segment, size_t length)
{
	const struct opcode *opcode = &opcodes[segment->opcode];
	size_t headers = headers_size(opcode->traits);
	struct message *message = &segment->message;

	if (length < headers)
		return CAUSE_OPERATION;
	segment->payload =
		fields_read(fields, opcode->traits, segment,
			    segment->fpdu + FPDU_LENGTH_SIZE + CONTROL_SIZE);
	segment->payload_length = length - headers;
	message->kind = opcode->kind;
	message->solicited = opcode->traits & SOLICITED;
	message->has_immediate = opcode->traits & IMMEDIATE;
	message->has_invalidate = opcode->traits & INVALIDATE;
	if (message->has_invalidate)
		message->immediate = segment->stag;

	if (opcode->traits & TAGGED)
		return CAUSE_NONE;
	if (segment->queue != opcode->queue)
		return CAUSE_QUEUE;
	if (opcode->traits & PAYLOAD)
		return CAUSE_NONE;
	if (segment->offset)
		return CAUSE_OFFSET;
	if (segment->payload_length || !segment->last)
		return CAUSE_TOO_LONG;
	return opcode->traits & ATOMIC ? understand_atomic(segment) :
					 CAUSE_NONE;
}

enum terminate_cause fpdu_parse(const u8 *fpdu, bool crc,
				struct segment *segment)
{
	size_t length = get_be(fpdu, FPDU_LENGTH_SIZE);
	u16 control = get_be(fpdu + FPDU_LENGTH_SIZE, CONTROL_SIZE);
	unsigned int model = control & CONTROL_TAGGED ? TAGGED : UNTAGGED;
	__le32 expected = crc ? crc_of(fpdu) : 0;

	*segment = (struct segment){ .opcode = control & CONTROL_OPCODE,
				     .last = control & CONTROL_LAST };
	if (crc &&
	    memcmp(fpdu + fpdu_size(fpdu) - CRC_SIZE, &expected, CRC_SIZE) != 0)
		return CAUSE_CRC;
	if (length < headers_size(model))
		return CAUSE_DDP_LOCAL;
	segment->fpdu = fpdu;
	if (FIELD_GET(CONTROL_DDP_VERSION, control) != VERSION)
		return model == TAGGED ? CAUSE_TAGGED_VERSION :
					 CAUSE_UNTAGGED_VERSION;
	if (FIELD_GET(CONTROL_RDMAP_VERSION, control) != VERSION)
		return CAUSE_RDMAP_VERSION;
	if (segment->opcode >= RDMAP_OPCODES ||
	    !(opcodes[segment->opcode].traits & model))
		return CAUSE_OPCODE;
	return understand(segment, length);
}
