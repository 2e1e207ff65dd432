/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The private state that the RoCEv2 transports keep in a QP. */
#ifndef TERND_TRANSPORT_ROCE_STATE_H
#define TERND_TRANSPORT_ROCE_STATE_H

#include "transport/direct.h"

/**
 * struct queue_marks - Where a QP's newest packets stand in ternd's own queues.
 * @sent: The mark in the queue of frames that the QP's link holds back.
 * @received: The mark in the ingress queue of the QP's port.
 *
 * A packet has left a queue when that queue has drained up to its mark.
 */
struct queue_marks {
	u64 sent;
	u64 received;
};

/**
 * enum requester_state - What an RC requester is doing.
 * @REQUESTER_IDLE: Every packet that it has sent has been acknowledged.
 * @REQUESTER_SENDING: Packets are outstanding, and the next one is new.
 * @REQUESTER_RETRANSMITTING: It has gone back, and the next packet is a repeat.
 * @REQUESTER_RNR_WAIT: It waits for the time that an RNR NAK has named.
 */
enum requester_state {
	REQUESTER_IDLE,
	REQUESTER_SENDING,
	REQUESTER_RETRANSMITTING,
	REQUESTER_RNR_WAIT,
};

/**
 * struct roce_requester - The requester of a connected QP. Zeroed, it is idle.
 * @oldest_unacked: The oldest PSN that has not been acknowledged. It always
 *                  belongs to the oldest request.
 * @next: The PSN to send next. Going back lowers it.
 * @first_unsent: The lowest PSN that has never been sent.
 * @packet_index: Which packet of its request @next is.
 * @credits: The peer's receives, with those that transmitted requests take.
 * @window_cut: What losses have taken off the largest window.
 * @fast_retries: How often NAKs have made it go back since the last progress.
 * @response_missing: A response has come that lies beyond a missing one.
 * @newest_psn: The PSN of the last such response.
 * @marks: Where its requests, and the responses to them, are queued.
 * @guest_mark: Its newest packet's mark in the backlog of the peer's guest.
 * @guest_drained: How far that backlog had drained at the last look.
 *
 * The first three members are offsets from the QP's send PSN.
 */
struct roce_requester {
	u32 oldest_unacked;
	u32 next;
	u32 first_unsent;
	u32 packet_index;
	u16 credits;
	u16 window_cut;
	u8 fast_retries;
	bool response_missing;
	u32 newest_psn;
	struct queue_marks marks;
	u64 guest_mark, guest_drained;
};

/**
 * enum responder_state - What an RC responder makes of the next request.
 * @RESPONDER_IN_SEQUENCE: It has taken every request packet so far.
 * @RESPONDER_SEQUENCE_ERROR: A packet has been lost. The responder sends a NAK,
 *                            and drops later packets until the lost one comes.
 * @RESPONDER_NOT_READY: A request has found no receive. The responder sends an
 *                       RNR NAK, and drops later packets in the same way.
 * @RESPONDER_REFUSING: A request has failed. The responder drops every packet,
 *                      finishes its earlier responses, sends a NAK, and then
 *                      moves the QP to the error state.
 */
enum responder_state {
	RESPONDER_IN_SEQUENCE,
	RESPONDER_SEQUENCE_ERROR,
	RESPONDER_NOT_READY,
	RESPONDER_REFUSING,
};

/**
 * struct roce_responder - The responder of a connected QP. Zeroed, it is idle.
 * @state: Its state.
 * @nak_due: The NAK of @state has yet to be sent.
 * @ack_due: An ACK has yet to be sent.
 * @newest_psn: The PSN of the last packet that @state has made it drop.
 * @refusal: The error in %RESPONDER_REFUSING.
 * @refused_psn: The PSN that the NAK of that error names.
 * @message: The send or write that is under way, if any.
 * @offset: The bytes of @message that have been placed.
 * @responses: The responses that it owes. The first read or atomic allocates it.
 * @marks: Where its responses, and the requests for it, are queued.
 * @answered_at: The time at which its newest packet left.
 */
struct roce_responder {
	enum responder_state state;
	bool nak_due, ack_due;
	u32 newest_psn;
	struct error refusal;
	u32 refused_psn;
	struct message message;
	u32 offset;
	struct responses *responses;
	struct queue_marks marks;
	u64 answered_at;
};

/**
 * struct admission - A QP's leave to send for the rest of its turn.
 * @granted: It has been given room on its link, and in @target.
 * @target: The queue in this process that its packets go to, or NULL.
 */
struct admission {
	bool granted;
	struct backlog *target;
};

/**
 * struct roce_state - All that a RoCEv2 transport keeps in a QP.
 * @direct: The progress of the direct path.
 * @requester: The progress of its requests on the wire.
 * @responder: The progress of its peer's requests on the wire.
 * @admission: Whether it may send in this turn.
 * @waiter: Its place among those who wait for room.
 */
struct roce_state {
	struct direct_state direct;
	struct roce_requester requester;
	struct roce_responder responder;
	struct admission admission;
	struct waiter waiter;
};

static inline struct roce_state *roce_of(const struct qp *qp)
{
	return container_of(direct_of(qp), struct roce_state, direct);
}

static inline struct roce_requester *requester_of(const struct qp *qp)
{
	return &roce_of(qp)->requester;
}

static inline struct roce_responder *responder_of(const struct qp *qp)
{
	return &roce_of(qp)->responder;
}

/* The state follows from the PSNs, so it cannot disagree with them. */
static inline enum requester_state requester_state(const struct qp *qp)
{
	const struct roce_requester *requester = requester_of(qp);

	if (!requester->first_unsent)
		return REQUESTER_IDLE;
	if (qp->retry.paused)
		return REQUESTER_RNR_WAIT;
	return requester->next < requester->first_unsent ?
		       REQUESTER_RETRANSMITTING :
		       REQUESTER_SENDING;
}

#endif
