/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The direct path moves a message between two QPs of this process with one
 * copy, and makes no packets. RoCEv2 and iWARP each decide when they may take
 * this shortcut, and find the peer.
 *
 * It keeps the wire's order of events, so that it forgives a program nothing
 * that the wire would not. A request is first transmitted: a send or write is
 * placed, an atomic runs, and a read is only checked. Reads get their data when
 * nothing more can be transmitted. So several reads are in flight, and later
 * requests overtake them unless they have a fence.
 */
#ifndef TERND_TRANSPORT_DIRECT_H
#define TERND_TRANSPORT_DIRECT_H

#include "transport/endnode.h"
#include "verbs/request.h"

/**
 * struct direct_ops - What a protocol's responder must learn of the shortcut.
 * @taken: The QP has taken a whole message, which is as long as @packets.
 * @refused: The QP has refused a message, or has had no receive for it.
 */
struct direct_ops {
	void (*taken)(struct qp *responder, u32 packets);
	void (*refused)(struct qp *responder, enum reason reason);
};

/**
 * struct direct_state - How far the direct path has come with a send window.
 * @ops: The operations of the QP's protocol, or NULL if it needs none.
 * @peer_connection: The peer's connection, to which the progress applies.
 * @sent: The bytes of the send or write that is being transmitted.
 * @fetched: The bytes that the oldest request has read.
 * @packets: The PSNs of the transmitted requests.
 * @refusal: The peer's refusal of the next request, until that is the oldest.
 * @response_due: The oldest request was transmitted in an earlier turn.
 * @receiver: The QP on which this QP's message waits for a receive.
 * @sender: The QP whose message waits for a receive on this QP.
 * @srq_waiter: The QP's place among those who wait for the peer's SRQ.
 * @link_watcher: The QP's place among those who must see a link change.
 *
 * It is the first member of the private state of each transport that uses it.
 */
struct direct_state {
	const struct direct_ops *ops;
	u64 peer_connection;
	u32 sent;
	u32 fetched;
	u32 packets;
	struct error refusal;
	bool response_due;
	struct qp *receiver, *sender;
	struct waiter srq_waiter, link_watcher;
};

void direct_init(struct qp *qp, const struct direct_ops *ops);
/*
 * Transmit some of @next, which the send window has offered, or else respond
 * to reads in flight. @next may be NULL. Return false if the QP has to wait.
 */
bool direct_carry(struct qp *qp, struct qp *peer, struct request *next,
		  struct turn *turn);
/* Forget all progress, and return how many PSNs the peer has already taken. */
u32 direct_abandon(struct qp *qp);
/* Give a turn to the QP whose message waits for a receive on @qp. */
void direct_wake_sender(struct qp *qp);
/* Give the QP a turn when any link changes. */
void direct_watch_links(struct qp *qp);

static inline struct direct_state *direct_of(const struct qp *qp)
{
	return (void *)qp->transport_state;
}

static inline void direct_count(struct engine *from, struct engine *to,
				u32 packets, u64 bytes)
{
	engine_count_sent(from, packets, bytes);
	engine_count_received(to, packets, bytes);
}

#endif
