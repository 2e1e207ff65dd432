/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Entries that no sound adapter writes, for testing what software trusts. */
#ifndef TERND_DEVICE_GARBAGE_H
#define TERND_DEVICE_GARBAGE_H

#include "device/adapter.h"

/* The adapter must be running. */
void garbage_completions(struct adapter *adapter);
void garbage_events(struct adapter *adapter);

#endif
