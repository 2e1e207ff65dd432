/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The requester on a stream. A send or write is done once TCP has taken it. */
#ifndef TERND_TRANSPORT_IWARP_REQUESTER_H
#define TERND_TRANSPORT_IWARP_REQUESTER_H

#include "transport/iwarp/state.h"

/* Send one segment. Return false if there is none, or if it has to wait. */
bool stream_send_request(struct qp *qp);
void stream_take_response(struct qp *qp, const struct segment *segment);

#endif
