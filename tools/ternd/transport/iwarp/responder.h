/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The responder on a stream. */
#ifndef TERND_TRANSPORT_IWARP_RESPONDER_H
#define TERND_TRANSPORT_IWARP_RESPONDER_H

#include "transport/iwarp/state.h"

/* Return false if the segment has to wait for a receive. */
bool stream_take_request(struct qp *qp, const struct segment *segment);
/* Send one segment of the oldest response. */
void stream_respond(struct qp *qp);

#endif
