/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* When a QP works, and which path carries its requests. */
#ifndef TERND_TRANSPORT_H
#define TERND_TRANSPORT_H

#include "qp.h"

/* A turn is this many bytes, with a charge for each request or packet. */
#define TURN_BYTES (256U << 10)
#define REQUEST_BYTES 2048

void transport_init(struct qp *qp);
void transport_posted(struct qp *qp, enum tern_queue_type queue);
void transport_state_changed(struct qp *qp);
/* Abandon whatever is under way. */
void transport_stop(struct qp *qp);
/* Whether a request has started and not finished. */
bool transport_is_busy(const struct qp *qp);

#endif
