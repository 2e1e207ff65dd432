/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Taking the FPDUs that arrive on a stream. */
#ifndef TERND_TRANSPORT_IWARP_INGRESS_H
#define TERND_TRANSPORT_IWARP_INGRESS_H

#include "base/scheduler.h"

/* This is the function of a stream's receiver task. */
void stream_receive(struct task *task);

#endif
