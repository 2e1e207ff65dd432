/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The half of an RC responder that sends responses, ACKs and NAKs. */
#ifndef TERND_TRANSPORT_ROCE_RESPONSES_H
#define TERND_TRANSPORT_ROCE_RESPONSES_H

#include "proto/packet.h"
#include "transport/roce/state.h"

/* Call this before the next three. Return false if there is no memory. */
bool responses_prepare(struct qp *qp);
/* Return how many responses count against the limit on the peer's reads. */
u32 responses_owed(const struct qp *qp);
/* Queue the response to a new read or atomic. */
void responses_add(struct qp *qp, const struct packet *request, u64 original);
/* Queue the response to a duplicate. Return false if there is no room. */
bool responses_repeat(struct qp *qp, const struct packet *request,
		      u64 original);
/* Enter %RESPONDER_REFUSING because of the request at @psn. */
void responses_refuse(struct qp *qp, u32 psn, struct error error);

/* Send for one turn whatever the QP owes its peer. */
void responses_send(struct qp *qp);
/* Return whether any response, ACK or NAK has yet to be sent. */
bool responses_are_due(const struct qp *qp);
/* The QP is about to stop. An adapter would have sent what is due by now. */
void responses_acknowledge_last(struct qp *qp);

#endif
