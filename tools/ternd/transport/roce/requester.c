// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/roce/egress.h"
#include "transport/roce/requester.h"
#include "transport/roce/shortcut.h"
#include "verbs/retry.h"

#define MAX_WINDOW 128
#define MIN_WINDOW 4

static u32 window(const struct roce_requester *requester)
{
	return MAX_WINDOW - requester->window_cut;
}

void rc_halve_window(struct qp *qp)
{
	struct roce_requester *requester = requester_of(qp);

	requester->window_cut =
		MAX_WINDOW - MAX(window(requester) / 2, MIN_WINDOW);
}

void rc_close_window(struct qp *qp)
{
	requester_of(qp)->window_cut = MAX_WINDOW - 1;
}

void rc_take_over(struct qp *qp, u32 packets)
{
	requester_of(qp)->first_unsent = packets;
}

void rc_go_back(struct qp *qp)
{
	struct roce_requester *requester = requester_of(qp);

	requester->next = requester->oldest_unacked;
	requester->packet_index = requester->oldest_unacked;
	send_window_rewind(qp);
}

/*
 * The window also paces the responses to reads, which a peer beyond the uplink
 * sends unchecked. One in this process paces them itself, and so can be sent as
 * many reads as an adapter would send.
 */
static bool window_is_open(struct qp *qp, const struct message *message)
{
	const struct roce_requester *requester = requester_of(qp);

	if (requester->next - requester->oldest_unacked < window(requester))
		return true;
	return message_fetches(message) && !requester->window_cut &&
	       requester->next + message_packets(message, qp->mtu) <=
		       MAX_PSNS_IN_FLIGHT &&
	       roce_local_peer(qp);
}

/* The oldest request needs no credit, because it probes a peer that had none. */
static bool has_credit(const struct qp *qp, const struct message *message)
{
	return !message_takes_receive(message) || !qp->window.transmitted ||
	       requester_of(qp)->packet_index ||
	       qp->window.receives < requester_of(qp)->credits;
}

/* Return how many PSNs the packet takes. */
static u32 make_packet(const struct qp *qp, const struct request *request,
		       bool ends_turn, struct packet *packet)
{
	const struct roce_requester *requester = requester_of(qp);
	u32 count = message_packets(&request->message, qp->mtu),
	    offset = requester->packet_index * qp->mtu;
	struct message *message = &packet->message;

	*packet = (struct packet){
		.qpn = qp->dest_qpn,
		.psn = psn_add(qp->send_psn, requester->next),
		.message = request->message,
		.ack_request = true,
	};
	if (message_fetches(message)) {
		/* A read that is sent again asks only for what is missing. */
		packet->traits = packet_fetch_traits(message);
		message->addr += offset;
		message->length -= offset;
		if (message->kind == MESSAGE_FLUSH)
			message->length = message->extent;
		return count - requester->packet_index;
	}
	packet->traits =
		packet_data_traits(message, requester->packet_index, count);
	packet->payload_length = MIN(message->length - offset, qp->mtu);
	/* The QP never pauses with packets that the peer need not answer. */
	packet->ack_request = packet->traits & IS_LAST || ends_turn ||
			      requester->next + 1 - requester->oldest_unacked >=
				      window(requester);
	return 1;
}

static struct error send_packet(struct qp *qp, const struct request *request,
				struct turn *turn)
{
	struct roce_requester *requester = requester_of(qp);
	const struct backlog *target = roce_of(qp)->admission.target;
	struct packet packet;
	enum violation violation;
	u32 taken;

	/* Its owner can rewrite an SQE that is under way. */
	if (requester->packet_index >=
	    message_packets(&request->message, qp->mtu))
		return error_of(REASON_REWRITTEN_SQE);
	taken = make_packet(qp, request, roce_charge_packet(turn), &packet);
	violation = roce_send(qp, &qp->av, &packet, &request->local,
			      (u64)requester->packet_index * qp->mtu);
	if (violation)
		return local_access_error(violation);

	if (requester_state(qp) == REQUESTER_RETRANSMITTING)
		qp->engine->counters[COUNT_RETRANSMITS]++;
	/* Time that has passed with nothing in flight is not the peer's. */
	if (requester->next == requester->oldest_unacked)
		timer_stop(qp_sched(qp), &qp->timer);
	requester->guest_mark = target ? target->queued : 0;
	requester->next += taken;
	requester->first_unsent = MAX(requester->first_unsent, requester->next);
	requester->packet_index += taken;
	if (requester->packet_index ==
	    message_packets(&request->message, qp->mtu)) {
		requester->packet_index = 0;
		send_window_transmitted(qp, request);
	}
	retry_await_answer(qp);
	return NO_ERROR;
}

bool rc_send_request(struct qp *qp, const struct request *request,
		     bool may_start, struct turn *turn)
{
	bool has_begun = requester_of(qp)->packet_index ||
			 requester_state(qp) == REQUESTER_RETRANSMITTING;
	struct error error;

	if (!(may_start || has_begun) ||
	    !window_is_open(qp, &request->message) ||
	    !has_credit(qp, &request->message))
		return false;
	/* The timer notices a guest that never makes room. */
	if (!roce_admits(qp, &qp->av)) {
		retry_await_answer(qp);
		return false;
	}
	error = send_packet(qp, request, turn);
	return !error.reason || send_window_fail(qp, request, error);
}
