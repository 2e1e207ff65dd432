/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Adding and removing adapters, on the command line or while ternd runs. */
#ifndef TERND_HOST_ROSTER_H
#define TERND_HOST_ROSTER_H

#include "device/fabric.h"

/* @text is NAME=MAC. These return NULL, or why not. */
const char *roster_add(struct fabric *fabric, const char *text);
const char *roster_remove(struct adapter *adapter);

#endif
