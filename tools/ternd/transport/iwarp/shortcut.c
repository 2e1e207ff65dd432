// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/iwarp/shortcut.h"
#include "transport/iwarp/state.h"
#include "verbs/qp_state.h"
#include "verbs/retry.h"

#define COOKIE_PORT GENMASK(29, 20)
#define COOKIE_QPN GENMASK(19, 0)

u32 iwarp_cookie(const struct qp *qp)
{
	return FIELD_PREP(COOKIE_PORT, port_of(qp)->number) | qp->qpn;
}

static bool connects_to(const struct qp *qp, const struct qp *peer)
{
	const struct tern_connection *from = &iwarp_of(qp)->connection;
	const struct tern_connection *to = &iwarp_of(peer)->connection;

	return le32toh(from->peer_cookie) == iwarp_cookie(peer) &&
	       from->remote_addr == to->local_addr &&
	       from->remote_port == to->local_port &&
	       from->send_seq == to->recv_seq;
}

/* Return the QP that is connected with @qp both ways, or NULL. */
static struct qp *peer_of(struct qp *qp)
{
	u32 cookie = le32toh(iwarp_of(qp)->connection.peer_cookie);
	struct endnode *node = endnode_on(
		port_of(qp)->network->ports[FIELD_GET(COOKIE_PORT, cookie)]);
	struct qp *peer = node ? qp_find(&node->engine, qp->dest_qpn) : NULL;

	if (!qp_is_ready(peer, qp->traits->peer_type) ||
	    !connects_to(qp, peer) || !connects_to(peer, qp))
		return NULL;
	return peer;
}

void iwarp_connect(struct qp *qp, const struct tern_connection *connection)
{
	struct qp *peer;

	iwarp_of(qp)->connection = *connection;
	qp->dest_qpn = FIELD_GET(COOKIE_QPN, le32toh(connection->peer_cookie));
	qp_set_state(qp, TERN_ROCE_RTS);
	/* The passive end is ready first, and its requests may be waiting. */
	peer = peer_of(qp);
	if (peer)
		qp_schedule(peer);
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
