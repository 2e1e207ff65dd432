/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The words of "ternctl fault". */
#ifndef TERND_HOST_FAULT_REQUEST_H
#define TERND_HOST_FAULT_REQUEST_H

#include "device/adapter.h"

/* Act on the words. Return NULL, or what was expected of them. */
const char *fault_request(struct adapter *adapter, const char *const *words,
			  size_t count);

#endif
