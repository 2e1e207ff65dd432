/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The direct path: one copy between two adapters of this process. */
#ifndef TERND_DIRECT_H
#define TERND_DIRECT_H

#include "packet.h"
#include "requester.h"

/* The QP of this process that is connected with @qp both ways, if any. */
struct qp *direct_peer(struct qp *qp);
/* Whether packets between these two would tell nothing that a copy does not. */
bool direct_is_allowed(const struct adapter *from, const struct adapter *to);
/* The same peer, if the direct path is allowed. */
struct qp *direct_roce_peer(struct qp *qp);
/* Whether a RoCEv2 @peer would simply accept @qp's next packet. */
bool direct_is_in_step(const struct qp *qp, const struct qp *peer);
/*
 * Move at most *@budget bytes of the oldest request, and complete it if that
 * was all. Returns false if it has to wait for a receive.
 */
bool direct_carry(struct qp *qp, struct qp *peer, const struct request *request,
		  u64 *budget);
/* Forget how far the oldest request has come. */
void direct_abandon(struct qp *qp);
/* Give a turn to the QP whose message waits for a receive on @qp. */
void direct_wake_waiter(struct qp *qp);
/* Deliver what would be @packet. Returns a fault of @payload. */
enum fault direct_datagram(struct qp *qp, struct adapter *to,
			   const struct tern_av *av,
			   const struct packet *packet,
			   const struct buffer *payload);

#endif
