/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Compat mode, in which an iWARP adapter is presented as a RoCEv2 device. */
#ifndef TERN_COMPAT_MODE_H
#define TERN_COMPAT_MODE_H

#include "protocol.h"

extern const struct tern_protocol_ops tern_compat_protocol;

#endif
