/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The requesters of UC and UD QPs, which never wait for an answer. */
#ifndef TERND_TRANSPORT_ROCE_UNRELIABLE_H
#define TERND_TRANSPORT_ROCE_UNRELIABLE_H

#include "verbs/qp.h"

transmit_fn uc_transmit, ud_transmit;
void unreliable_time_out(struct qp *qp);

#endif
