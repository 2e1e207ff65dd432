/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Accesses to BAR 0. An access of the wrong width does nothing. */
#ifndef TERND_DEVICE_REGISTERS_H
#define TERND_DEVICE_REGISTERS_H

#include "device/adapter.h"

u64 registers_read(struct adapter *adapter, u64 offset, u32 size);
void registers_write(struct adapter *adapter, u64 offset, u64 value, u32 size);

#endif
