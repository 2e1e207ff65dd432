/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The RoCEv2 path: an adapter's packets, on their way out and in. */
#ifndef TERND_TRANSPORT_ROCE_WIRE_H
#define TERND_TRANSPORT_ROCE_WIRE_H

#include "net/backlog.h"
#include "proto/packet.h"
#include "transport/endnode.h"
#include "transport/transport.h"
#include "verbs/requester.h"

/* Packets that one QP sends before others get their turn. */
#define WIRE_TURN_PACKETS 16

/* wire.c */
void wire_init(struct endnode *node);
void wire_reset(struct endnode *node);
bool wire_claims(struct endnode *node, const u8 *frame, size_t length);
/* The payload is at @offset of @memory. Returns a violation of that memory. */
enum violation wire_send(struct qp *qp, const struct tern_av *av,
			 struct packet *packet, const struct buffer *memory,
			 u64 offset);
/* Whether the QP may send to @av in this turn. If not, it gets a later one. */
bool wire_admits(struct qp *qp, const struct tern_av *av, struct turn *turn);
/* Where packets for @av wait, if a guest's own RoCE is to take them; or NULL. */
struct backlog *wire_guest_backlog(const struct qp *qp,
				   const struct tern_av *av);
/* Whether that guest has taken none of its packets since the QP last asked. */
bool wire_guest_is_stuck(struct qp *qp, const struct tern_av *av);

/* Take a packet off the budget. Returns whether it is the turn's last. */
static inline bool wire_charge(struct turn *turn)
{
	turn_charge(turn, TURN_BYTES / WIRE_TURN_PACKETS - REQUEST_BYTES);
	return turn->budget <= REQUEST_BYTES;
}

/* wire_requester.c */
/*
 * Send one packet of the request that the send window offers. Without
 * @may_start, only a request that the wire has begun is sent. Returns false if
 * the QP has to wait.
 */
bool wire_send_request(struct qp *qp, const struct request *request,
		       bool may_start, struct turn *turn);
/* The peer has had @packets already. Returns whether there were any. */
bool wire_take_over(struct qp *qp, u32 packets);
void wire_take_response(struct qp *qp, const struct packet *packet);
/* Go back to the oldest packet that has no answer, and send only that one. */
void wire_start_again(struct qp *qp);

/* wire_timeout.c */
void wire_time_out(struct qp *qp);

/* wire_responder.c */
void wire_take_request(struct qp *qp, const struct packet *packet);
/* Send for one turn whatever the QP owes its peer. */
void wire_respond(struct qp *qp, struct turn *turn);
bool wire_owes_answer(const struct qp *qp);
/* The QP is about to stop. An adapter would have sent what is due by now. */
void wire_acknowledge_last(struct qp *qp);
void wire_responder_stop(struct qp *qp);

#endif
