/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What an expired timer means to a RoCEv2 requester. The timer measures the
 * network and the peer. On an adapter, packets do not wait for a thread that
 * serves thousands of other QPs, so time in ternd's own queues costs no retry.
 * A link's delay is not such time.
 */
#ifndef TERND_TRANSPORT_ROCE_TIMEOUT_H
#define TERND_TRANSPORT_ROCE_TIMEOUT_H

#include "verbs/qp.h"

void rc_time_out(struct qp *qp);

#endif
