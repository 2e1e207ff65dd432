/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The half of an RC requester that takes responses and completes requests. */
#ifndef TERND_TRANSPORT_ROCE_COMPLETER_H
#define TERND_TRANSPORT_ROCE_COMPLETER_H

#include "proto/packet.h"
#include "verbs/qp.h"

void rc_take_response(struct qp *qp, const struct packet *packet);

#endif
