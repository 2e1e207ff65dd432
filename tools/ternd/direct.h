/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The direct path: one copy between two adapters of this process. */
#ifndef TERND_DIRECT_H
#define TERND_DIRECT_H

#include "requester.h"

/* The QP that would answer @qp's next message, if it is in this process. */
struct qp *direct_peer(struct qp *qp);
/*
 * Move at most *@budget bytes of the oldest request, and complete it if that
 * was all. Returns false if it has to wait for a receive.
 */
bool direct_carry(struct qp *qp, struct qp *peer, const struct request *request,
		  u64 *budget);
/* Returns a status. */
u8 direct_datagram(struct qp *qp, const struct request *request,
		   const struct tern_av *av);
/* Give a turn to the QP whose message waits for a receive on @qp. */
void direct_wake_waiter(struct qp *qp);
void direct_stop(struct qp *qp);

#endif
