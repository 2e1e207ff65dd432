/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The three RoCEv2 transports: RC, which also carries XRC, UC and UD. */
#ifndef TERND_TRANSPORT_ROCE_ROCE_H
#define TERND_TRANSPORT_ROCE_ROCE_H

#include "verbs/qp.h"

const struct transport_ops *roce_transport(const struct qp_traits *traits);

#endif
