/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Which frames an adapter takes from its port, before the netdev sees them. */
#ifndef TERND_DEVICE_STEERING_H
#define TERND_DEVICE_STEERING_H

#include "net/port.h"

extern const steering_rule steering_rules[];

#endif
