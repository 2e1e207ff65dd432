/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The adapters of one process, and what they share. */
#ifndef TERND_FABRIC_H
#define TERND_FABRIC_H

#include <tern/regs.h>

#include "polling.h"
#include "profile.h"
#include "scheduler.h"
#include "switch.h"

/* An iWARP cookie has 10 bits for the adapter. */
#define FABRIC_MAX_ADAPTERS 1024

struct fabric {
	enum tern_protocol protocol;
	bool extended;
	struct profile profile;
	bool wire_only;
	struct tcp *tcp; /* NULL if iWARP has no wire */
	u32 mtu; /* of a netdev, until its driver says otherwise */
	struct sched sched;
	struct poller poller;
	struct ethernet_switch ethernet;
	struct adapter *adapters[FABRIC_MAX_ADAPTERS];
	unsigned int adapter_count;
	u64 connections; /* ever made */
};

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu);
void fabric_destroy(struct fabric *fabric);
/* Keeps @name. Returns NULL if there is no room. */
struct adapter *fabric_add(struct fabric *fabric, const char *name,
			   const u8 *mac);
struct adapter *fabric_find(struct fabric *fabric, const u8 *mac);

#endif
