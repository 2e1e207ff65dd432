/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The direct path: one copy between two adapters of this process. */
#ifndef TERND_TRANSPORT_DIRECT_H
#define TERND_TRANSPORT_DIRECT_H

#include "proto/packet.h"
#include "transport/endnode.h"
#include "transport/transport.h"
#include "verbs/requester.h"

/* The QP of this process that is connected with @qp both ways, if any. */
struct qp *direct_peer(struct qp *qp);
/*
 * Whether packets with this much payload between these two would tell nothing
 * that a copy does not.
 */
bool direct_is_allowed(const struct endnode *from, const struct endnode *to,
		       u32 payload);
/* The same peer, if the direct path is allowed at its path MTU. */
struct qp *direct_roce_peer(struct qp *qp);
/* Whether a RoCEv2 @peer would simply accept @qp's next packet. */
bool direct_is_in_step(const struct qp *qp, const struct qp *peer);
/*
 * Transmit some of @next, which the send window has offered, or else respond
 * to reads in flight. @next may be NULL. Returns false if the QP has to wait.
 */
bool direct_carry(struct qp *qp, struct qp *peer, struct request *next,
		  struct turn *turn);
/* Forget all progress. Returns how many PSNs the peer has already taken. */
u32 direct_abandon(struct qp *qp);
/* Give a turn to the QP whose message waits for a receive on @qp. */
void direct_wake_sender(struct qp *qp);
/* Deliver what would be @packet. Returns a violation of @payload. */
enum violation direct_datagram(struct qp *qp, struct endnode *to,
			       const struct tern_av *av,
			       const struct packet *packet,
			       const struct buffer *payload);

#endif
