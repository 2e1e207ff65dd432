// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/iwarp/shortcut.h"
#include "transport/iwarp/state.h"
#include "verbs/qp_state.h"
#include "verbs/retry.h"

static struct qp *peer_of(const struct qp *qp)
{
	struct pairing *peer = iwarp_of(qp)->pairing.peer;

	return peer ? container_of(container_of(peer, struct iwarp_state,
						pairing),
				   struct qp, transport_state) :
		      NULL;
}

void iwarp_connect(struct qp *qp, struct pairing_table *table,
		   const struct tern_cmd_modify_iwarp *command)
{
	struct pairing *pairing = &iwarp_of(qp)->pairing;

	pairing_start(pairing, table, qp->qpn, command);
	qp->dest_qpn = pairing->remote.qpn;
	qp_set_state(qp, TERN_ROCE_RTS);
	/* The end that was ready first may have requests waiting. */
	if (pairing->peer)
		qp_schedule(peer_of(qp));
}

/* Return whether an outstanding request has already waited for the delay. */
static bool has_delayed_requests(const struct qp *qp)
{
	u16 slots = iwarp_of(qp)->delayed_pi - qp->sq.ci;

	return iwarp_of(qp)->delayed && slots &&
	       slots <= wq_outstanding(&qp->sq);
}

/* Under TCP, a bad link only stalls or delays. */
static bool transmit(struct qp *qp, struct request *next, struct turn *turn)
{
	const struct link *near = &port_of(qp)->link, *far;
	struct iwarp_state *iwarp = iwarp_of(qp);
	struct qp *peer = peer_of(qp);
	u64 delay;

	if (!peer) {
		retry_await_answer(qp);
		return false;
	}
	far = &port_of(peer)->link;
	if (near->down || far->down) {
		retry_progress(qp);
		direct_watch_links(qp);
		return false;
	}
	delay = near->impairment.delay + far->impairment.delay;
	iwarp->delayed = has_delayed_requests(qp);
	if (delay && !iwarp->delayed) {
		iwarp->delayed = true;
		iwarp->delayed_pi = qp->sq.pi;
		retry_pause(qp, delay);
		return false;
	}
	if (iwarp->delayed &&
	    (u16)(qp->sq.ci + qp->window.transmitted) == iwarp->delayed_pi)
		next = NULL;
	return direct_carry(qp, peer, next, turn);
}

static void init(struct qp *qp)
{
	direct_init(qp, NULL);
}

static void take_turn(struct qp *qp, struct turn *turn)
{
	send_window_run(qp, turn, transmit);
}

static void time_out(struct qp *qp)
{
	retry_again(qp);
}

static void stop_requester(struct qp *qp)
{
	direct_abandon(qp);
	iwarp_of(qp)->delayed = false;
}

static void stop(struct qp *qp, enum stop_cause cause)
{
	pairing_end(&iwarp_of(qp)->pairing);
	direct_wake_sender(qp);
}

const struct transport_ops iwarp_shortcut = {
	.state_size = sizeof(struct iwarp_state),
	.default_timeout = IWARP_TIMEOUT,
	.init = init,
	.take_turn = take_turn,
	.time_out = time_out,
	.receive_posted = direct_wake_sender,
	.stop_requester = stop_requester,
	.stop = stop,
};
