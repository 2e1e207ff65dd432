/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The RoCEv2 path: an adapter's packets, on their way out and in. */
#ifndef TERND_WIRE_H
#define TERND_WIRE_H

#include "backlog.h"
#include "packet.h"
#include "requester.h"
#include "transport.h"

/* Packets that one QP sends before others get their turn. */
#define WIRE_TURN_PACKETS 16

/* wire.c */
void wire_init(struct adapter *adapter);
void wire_reset(struct adapter *adapter);
/* A frame of the paired netdev, which must not disturb the adapter's streams */
void wire_pass_from_netdev(struct adapter *adapter, const u8 *frame,
			   size_t length);
/* The payload is at @offset of @memory. Returns a fault of that memory. */
enum fault wire_send(struct qp *qp, const struct tern_av *av,
		     struct packet *packet, const struct buffer *memory,
		     u64 offset);
/* Where packets for @av wait, if that is in this process; or NULL. */
struct backlog *wire_backlog(const struct qp *qp, const struct tern_av *av);
/* If so, the QP gets its next turn when there is room. */
bool wire_is_congested(struct qp *qp, const struct tern_av *av);

/* Take a packet off the budget of a turn. */
static inline void wire_charge(u64 *budget)
{
	*budget -= MIN(*budget, TURN_BYTES / WIRE_TURN_PACKETS - REQUEST_BYTES);
}

/* wire_requester.c */
/* Returns false if the QP has to wait. */
bool wire_send_request(struct qp *qp, bool may_start);
void wire_take_response(struct qp *qp, const struct packet *packet);
void wire_time_out(struct qp *qp);

/* wire_responder.c */
void wire_take_request(struct qp *qp, const struct packet *packet);
/* Send for one turn whatever the QP owes its peer. */
void wire_respond(struct qp *qp);
void wire_responder_stop(struct qp *qp);

#endif
