/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Adding and removing adapters, on the command line or while ternd runs. */
#ifndef TERND_HOST_HOTPLUG_H
#define TERND_HOST_HOTPLUG_H

#include "host/slots.h"

/*
 * @text is NAME=MAC, and @slots is NULL until ternd listens. These functions
 * return NULL, or why they have refused.
 */
const char *hotplug_add(struct fabric *fabric, struct slots *slots,
			const char *text);
const char *hotplug_remove(struct slots *slots, struct adapter *adapter);

#endif
