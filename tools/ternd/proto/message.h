/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a requester asks of a responder, on any path. */
#ifndef TERND_PROTO_MESSAGE_H
#define TERND_PROTO_MESSAGE_H

#include <tern/cmd.h>
#include <tern/queue.h>

#include "base/util.h"

#define MESSAGE_MAX_LENGTH BIT(31)
/* Beyond half of all PSNs, a responder would take new ones for duplicates. */
#define MAX_PSNS_IN_FLIGHT BIT(23)

enum message_kind {
	MESSAGE_NONE, /* The request stays in its own adapter. */
	MESSAGE_SEND,
	MESSAGE_WRITE,
	MESSAGE_READ,
	MESSAGE_FLUSH,
	MESSAGE_ATOMIC_WRITE,
	MESSAGE_CMP_SWAP,
	MESSAGE_FETCH_ADD,
};

/**
 * struct message_traits - One kind of message. The transports go by these.
 * @right: The TERN_ACCESS_* right that the responder's QP and memory must give.
 * @fetches: It has a response of its own, and so counts as a read.
 * @atomic: It changes one aligned word, and must never run twice.
 * @returns_data: Its data flows from the responder to the requester.
 * @base: The base adapter has it too.
 * @rdmap: The RFCs of iWARP have it.
 */
struct message_traits {
	u8 right;
	bool fetches, atomic, returns_data;
	bool base, rdmap;
};

static const struct message_traits message_kinds[] = {
	[MESSAGE_SEND] = { .base = true, .rdmap = true },
	[MESSAGE_WRITE] = { TERN_ACCESS_REMOTE_WRITE, .base = true,
			    .rdmap = true },
	[MESSAGE_READ] = { TERN_ACCESS_REMOTE_READ, .fetches = true,
			   .returns_data = true, .base = true, .rdmap = true },
	[MESSAGE_FLUSH] = { .fetches = true },
	[MESSAGE_ATOMIC_WRITE] = { TERN_ACCESS_REMOTE_WRITE, .fetches = true,
				   .atomic = true },
	[MESSAGE_CMP_SWAP] = { TERN_ACCESS_ATOMIC, .fetches = true,
			       .atomic = true, .returns_data = true,
			       .base = true, .rdmap = true },
	[MESSAGE_FETCH_ADD] = { TERN_ACCESS_ATOMIC, .fetches = true,
				.atomic = true, .returns_data = true,
				.base = true, .rdmap = true },
};

/**
 * struct message - One request to a responder.
 * @kind: The operation.
 * @solicited: Its receive raises a solicited event.
 * @has_immediate: @immediate is immediate data.
 * @has_invalidate: @immediate is a key to invalidate.
 * @masked: The atomic has masks.
 * @immediate: The immediate data or the key.
 * @length: The bytes that it moves.
 * @key: The remote key, or the Q_Key of a datagram.
 * @addr: The remote address.
 * @swap_add: The operand of an atomic. An atomic write's bytes are big-endian.
 * @compare: The value that a compare-and-swap expects.
 * @swap_add_mask: The bits to swap, or the top bits of the fields of an
 *                 addition.
 * @compare_mask: The bits to compare.
 * @srqn: The SRQ that an XRC message names.
 * @flush: The TERN_FLUSH_* bits of a flush.
 * @extent: The bytes that a flush covers. Its @length is 0.
 */
struct message {
	enum message_kind kind;
	bool solicited;
	bool has_immediate;
	bool has_invalidate;
	bool masked;
	u32 immediate;
	u32 length;
	u32 key;
	u64 addr;
	u64 swap_add, compare;
	u64 swap_add_mask, compare_mask;
	u32 srqn;
	u32 flush;
	u32 extent;
};

static inline bool message_is_atomic(const struct message *message)
{
	return message_kinds[message->kind].atomic;
}

static inline bool message_fetches(const struct message *message)
{
	return message_kinds[message->kind].fetches;
}

static inline bool message_returns_data(const struct message *message)
{
	return message_kinds[message->kind].returns_data;
}

static inline bool message_returns_word(const struct message *message)
{
	return message_is_atomic(message) && message_returns_data(message);
}

static inline bool message_takes_receive(const struct message *message)
{
	return message->kind == MESSAGE_SEND || message->has_immediate;
}

static inline u32 psn_add(u32 psn, u32 count)
{
	return (psn + count) & TERN_PSN_MASK;
}

/* Half of all PSNs lie ahead of any one, and half behind. */
static inline bool psn_is_after(u32 psn, u32 other)
{
	return ((other - psn) & TERN_PSN_MASK) > TERN_PSN_MASK / 2 + 1;
}

static inline u32 message_packets(const struct message *message, u32 mtu)
{
	return message->length ? (message->length - 1) / mtu + 1 : 1;
}

#endif
