/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a QP keeps of the reliable protocol. All zeroes is idle. */
#ifndef TERND_TRANSPORT_ROCE_STATE_H
#define TERND_TRANSPORT_ROCE_STATE_H

#include "base/reason.h"
#include "proto/message.h"

/* Packets that came after a lost one. */
struct gap {
	bool open;
	u32 newest_psn;
};

/*
 * Where a QP's newest packets of one kind stand in ternd's own queues. A packet
 * has left a queue when that has drained up to its mark.
 */
struct queue_marks {
	u64 sent; /* in what the QP's link holds back */
	u64 received; /* in the ingress of the QP's adapter */
};

/* Packets count from the first of the oldest request. */
struct wire_requester {
	u32 answered; /* packets, all of the oldest request */
	u32 sent; /* packets; going back lowers it */
	u32 furthest; /* the most that @sent has been */
	u32 next_packet; /* of the request that @sent lies in */

	u16 credits; /* the peer's receives, for the transmitted requests too */
	u16 window_cut; /* taken off the largest window, after losses */
	u8 fast_retries; /* since the last progress */
	struct gap gap;
	struct queue_marks marks; /* of requests sent and responses received */
	/* Of a guest's backlog: after our newest packet, and at the last look */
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
	struct error refusal;
	u32 refused_psn;
	struct queue_marks marks; /* of responses sent and requests received */
	u64 answered_at; /* when its newest packet left */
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
