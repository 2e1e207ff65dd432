// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/roce/requester.h"
#include "transport/roce/responses.h"
#include "transport/roce/roce.h"
#include "transport/roce/shortcut.h"
#include "transport/roce/timeout.h"
#include "transport/roce/unreliable.h"

/* This is 134 ms. The base interface carries no timeout, so it is assumed. */
#define DEFAULT_TIMEOUT 15

static void init(struct qp *qp)
{
	direct_init(qp, &roce_direct_ops);
	roce_of(qp)->waiter.task = &qp->task;
}

static bool rc_transmit(struct qp *qp, struct request *next, struct turn *turn)
{
	struct qp *peer = roce_direct_peer(qp);

	/* The wire must drain before the direct path can take over again. */
	if (requester_state(qp) != REQUESTER_IDLE)
		return next && rc_send_request(qp, next, !peer, turn);
	if (peer && roce_is_in_step(qp, peer))
		return direct_carry(qp, peer, next, turn);
	/* PSNs advance at a message's end, so half a message can start again. */
	rc_take_over(qp, direct_abandon(qp));
	if (requester_state(qp) != REQUESTER_IDLE)
		return true;
	return next && rc_send_request(qp, next, true, turn);
}

static void take_turn(struct qp *qp, struct turn *turn, transmit_fn *transmit)
{
	roce_of(qp)->admission = (struct admission){};
	if (responses_are_due(qp))
		responses_send(qp);
	send_window_run(qp, turn, transmit);
}

static void rc_take_turn(struct qp *qp, struct turn *turn)
{
	take_turn(qp, turn, rc_transmit);
}

static void uc_take_turn(struct qp *qp, struct turn *turn)
{
	take_turn(qp, turn, uc_transmit);
}

static void ud_take_turn(struct qp *qp, struct turn *turn)
{
	take_turn(qp, turn, ud_transmit);
}

static void stop_requester(struct qp *qp)
{
	direct_abandon(qp);
	*requester_of(qp) = (struct roce_requester){};
}

static void stop(struct qp *qp, enum stop_cause cause)
{
	struct roce_state *roce = roce_of(qp);

	if (cause != STOP_ADAPTER_RESET)
		responses_acknowledge_last(qp);
	direct_wake_sender(qp);
	free(roce->responder.responses);
	roce->responder = (struct roce_responder){};
	waiter_leave(&roce->waiter);
}

static struct transport_progress progress(const struct qp *qp)
{
	const struct roce_requester *requester = requester_of(qp);

	return (struct transport_progress){
		.send_psn = qp->send_psn,
		.recv_psn = qp->recv_psn,
		.in_flight =
			requester->first_unsent - requester->oldest_unacked,
	};
}

#define ROCE_TRANSPORT(take_turn_fn, time_out_fn)        \
	{                                                \
		.state_size = sizeof(struct roce_state), \
		.default_timeout = DEFAULT_TIMEOUT,      \
		.init = init,                            \
		.take_turn = (take_turn_fn),             \
		.time_out = (time_out_fn),               \
		.receive_posted = direct_wake_sender,    \
		.stop_requester = stop_requester,        \
		.stop = stop,                            \
		.progress = progress,                    \
	}

static const struct transport_ops rc =
	ROCE_TRANSPORT(rc_take_turn, rc_time_out);
static const struct transport_ops uc =
	ROCE_TRANSPORT(uc_take_turn, unreliable_time_out);
static const struct transport_ops ud =
	ROCE_TRANSPORT(ud_take_turn, unreliable_time_out);

const struct transport_ops *roce_transport(const struct qp_traits *traits)
{
	if (traits->datagram)
		return &ud;
	return traits->reliable ? &rc : &uc;
}
