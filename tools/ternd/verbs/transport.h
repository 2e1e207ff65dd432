/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What the verbs layer asks of a transport. A transport moves the messages that
 * the send window offers it, and gives those that arrive to the responder. What
 * a request means, and when it may start or complete, is not its business.
 */
#ifndef TERND_VERBS_TRANSPORT_H
#define TERND_VERBS_TRANSPORT_H

#include "base/util.h"

/* A turn is this many bytes, with a charge for each request or packet. */
#define TURN_BYTES (256U << 10)
#define REQUEST_BYTES 2048
/* A QP sends this many packets or segments before the others get their turn. */
#define TURN_PACKETS 16

struct qp;

/**
 * struct turn - What a QP may still do before the others get their turn.
 * @budget: The bytes that are left.
 */
struct turn {
	u64 budget;
};

/**
 * enum stop_cause - Why a connection ends.
 * @STOP_FAILED: The QP has met an error.
 * @STOP_REQUESTED: Software has changed the QP's state, or destroys the QP.
 * @STOP_ADAPTER_RESET: The whole adapter stops, and acknowledges nothing more.
 */
enum stop_cause {
	STOP_FAILED,
	STOP_REQUESTED,
	STOP_ADAPTER_RESET,
};

/**
 * struct transport_progress - How far a QP's packets have come.
 * @send_psn: The first PSN of the oldest request.
 * @recv_psn: The PSN that the responder expects.
 * @in_flight: The packets on the wire that have not been acknowledged.
 */
struct transport_progress {
	u32 send_psn, recv_psn;
	u32 in_flight;
};

/**
 * struct transport_ops - One way of carrying a QP's messages.
 * @state_size: The size of the private state that it keeps in each QP.
 * @default_timeout: The local ACK timeout, until software sets another.
 * @init: Prepares the private state, which is zeroed.
 * @take_turn: Sends requests and responses until the turn is used up or the QP
 *             has to wait. It sees to it that the QP's task runs again.
 * @time_out: The QP's timer has expired while requests were outstanding. It is
 *            NULL if the transport never starts that timer.
 * @receive_posted: Software has added to the QP's RQ.
 * @stop_requester: Forgets the requests that are under way. It is NULL if only
 *                  @stop needs to.
 * @stop: Ends the connection. It follows @stop_requester.
 * @progress: Reports the PSNs. It is NULL if the transport has none.
 *
 * @state_size and @init matter only in the transport that a QP is created with.
 */
struct transport_ops {
	size_t state_size;
	u8 default_timeout;
	void (*init)(struct qp *qp);
	void (*take_turn)(struct qp *qp, struct turn *turn);
	void (*time_out)(struct qp *qp);
	void (*receive_posted)(struct qp *qp);
	void (*stop_requester)(struct qp *qp);
	void (*stop)(struct qp *qp, enum stop_cause cause);
	struct transport_progress (*progress)(const struct qp *qp);
};

static inline void turn_charge(struct turn *turn, u64 bytes)
{
	turn->budget -= MIN(turn->budget, bytes);
}

#endif
