/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Doorbells. Only the context that owns a queue can ring it. */
#ifndef TERND_DEVICE_DOORBELL_H
#define TERND_DEVICE_DOORBELL_H

#include "device/adapter.h"

/* @offset is that of a write to BAR 0. */
void doorbell_ring(struct adapter *adapter, u64 offset, u64 value);

#endif
