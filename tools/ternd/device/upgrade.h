/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * An upgrade of the running adapter. The real adapter drops all doorbells while
 * it is upgraded, and then acts on what the doorbell records hold. Software
 * that keeps its records right loses nothing but time.
 */
#ifndef TERND_DEVICE_UPGRADE_H
#define TERND_DEVICE_UPGRADE_H

#include "device/adapter.h"

/* The adapter must be running. */
void upgrade_start(struct adapter *adapter, u64 duration);

#endif
