/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a requester asks of a responder, on any path. */
#ifndef TERND_PROTO_MESSAGE_H
#define TERND_PROTO_MESSAGE_H

#include <tern/cmd.h>

#include "base/util.h"

#define MESSAGE_MAX_LENGTH BIT(31)
/* Beyond half of all PSNs, a responder would take new ones for duplicates. */
#define MAX_PSNS_IN_FLIGHT BIT(23)

enum message_kind {
	MESSAGE_NONE, /* the request stays in its own adapter */
	MESSAGE_SEND,
	MESSAGE_WRITE,
	MESSAGE_READ,
	MESSAGE_FLUSH,
	MESSAGE_ATOMIC_WRITE,
	MESSAGE_CMP_SWAP,
	MESSAGE_FETCH_ADD,
};

struct message {
	enum message_kind kind;
	bool solicited;
	bool has_immediate;
	bool has_invalidate;
	bool masked;
	u32 immediate; /* or the key to invalidate */
	u32 length;
	u32 key; /* or the Q_Key */
	u64 addr;
	u64 swap_add, compare; /* an atomic write's bytes are big-endian */
	u64 swap_add_mask, compare_mask;
	u32 srqn; /* XRC */
	u32 flush; /* TERN_FLUSH_* */
	u32 extent; /* of a flush, whose length is 0 */
};

static inline bool message_is_atomic(const struct message *message)
{
	return message->kind >= MESSAGE_ATOMIC_WRITE;
}

/* Whether it has a response of its own, and so counts as a read. */
static inline bool message_fetches(const struct message *message)
{
	return message->kind >= MESSAGE_READ;
}

static inline bool message_returns_word(const struct message *message)
{
	return message->kind >= MESSAGE_CMP_SWAP;
}

/* Whether its data flows from the responder to the requester. */
static inline bool message_returns_data(const struct message *message)
{
	return message->kind == MESSAGE_READ || message_returns_word(message);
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
