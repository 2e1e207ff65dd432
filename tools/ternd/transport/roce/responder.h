/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The half of an RC or UC responder that takes request packets. */
#ifndef TERND_TRANSPORT_ROCE_RESPONDER_H
#define TERND_TRANSPORT_ROCE_RESPONDER_H

#include "proto/packet.h"
#include "transport/roce/state.h"

void rc_take_request(struct qp *qp, const struct packet *packet);
void uc_take_request(struct qp *qp, const struct packet *packet);
/* Return whether it would simply accept a message that starts at @psn. */
bool roce_responder_expects(const struct qp *qp, u32 psn);
/* A message of this many packets has arrived by the direct path. */
void roce_responder_skip(struct qp *qp, u32 packets);

#endif
