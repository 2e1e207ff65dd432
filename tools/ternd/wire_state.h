/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a QP keeps of the reliable protocol. All zeroes is idle. */
#ifndef TERND_WIRE_STATE_H
#define TERND_WIRE_STATE_H

#include "message.h"

/* Packets that came after a lost one. */
struct gap {
	bool open;
	u32 newest_psn;
};

/*
 * Positions count from the oldest request: its first packet and first slot.
 * SQEs are read again for each packet, so a request in flight costs no memory.
 */
struct wire_requester {
	u32 answered; /* packets, all of the oldest request */
	u32 sent; /* packets; going back lowers it */
	u32 furthest; /* the most that @sent has been */
	/* The request that @sent lies in, and how many packets of it are sent */
	u16 next_slot;
	u32 next_packet;
	/* Among the requests before that one */
	u16 reads, receives;

	u16 credits; /* receives that the peer has for those requests */
	u16 window_cut; /* taken off the largest window, after losses */
	u8 fast_retries; /* since the last progress */
	struct gap gap;
	/* Of the backlog: after our newest packet, and at the last timeout */
	u64 queued, drained;
};

struct wire_responder {
	struct message message; /* the send or write under way, if any */
	u32 offset; /* in that message */
	struct gap gap;
	struct responses *responses; /* allocated by the first read or atomic */
	bool ack_due;
	u8 nak; /* a syndrome that is due, or 0 */
	/* A fatal NAK waits for earlier responses, and the error for the NAK. */
	struct verdict refusal;
	u32 refused_psn;
};

/*
 * Note a packet after a lost one. Returns true for the first of each attempt,
 * which shows by the PSN going back.
 */
static inline bool gap_is_news(struct gap *gap, u32 psn)
{
	bool news = !gap->open || !psn_is_after(psn, gap->newest_psn);

	*gap = (struct gap){ true, psn };
	return news;
}

#endif
