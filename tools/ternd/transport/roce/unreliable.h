/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Sending on UD and UC QPs, which never wait for an answer. */
#ifndef TERND_TRANSPORT_ROCE_UNRELIABLE_H
#define TERND_TRANSPORT_ROCE_UNRELIABLE_H

#include "transport/transport.h"
#include "verbs/requester.h"

/* Advance the oldest request. Returns false if the QP has to wait. */
bool unreliable_send(struct qp *qp, struct request *request, struct turn *turn);

#endif
