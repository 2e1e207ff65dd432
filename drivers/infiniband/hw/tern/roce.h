/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 mode. */
#ifndef TERN_ROCE_H
#define TERN_ROCE_H

#include "protocol.h"

extern const struct tern_protocol_ops tern_roce_protocol;

#endif
