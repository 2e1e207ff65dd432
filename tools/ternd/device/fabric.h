/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The adapters of one process, and what they share. */
#ifndef TERND_DEVICE_FABRIC_H
#define TERND_DEVICE_FABRIC_H

#include <tern/regs.h>

#include "base/copier.h"
#include "base/scheduler.h"
#include "net/port.h"
#include "net/switch.h"
#include "verbs/polling.h"
#include "verbs/profile.h"

struct adapter;

/* The way in which virtual machines reach an adapter. */
struct plugs {
	/* Returns 0 or a negative errno. */
	int (*open)(struct plugs *plugs, struct adapter *adapter);
	/* Refuses while one is connected. */
	bool (*close)(struct plugs *plugs, struct adapter *adapter);
};

struct fabric {
	struct copier copier; /* first, since it is aligned to cache lines */
	enum tern_protocol protocol;
	bool extended;
	struct profile profile;
	struct impairment impairment; /* of a new adapter's link */
	bool wire_only;
	struct plugs *plugs; /* or NULL */
	struct tcp *tcp; /* NULL if iWARP has no wire */
	u32 mtu; /* of a netdev, until its driver says otherwise */
	struct sched sched;
	struct poller poller;
	struct network network;
	struct adapter *adapters[NETWORK_MAX_PORTS];
	unsigned int adapter_count; /* with those that were removed */
	u64 connections; /* ever made */
};

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu);
void fabric_destroy(struct fabric *fabric);
/* Returns NULL if there is no room. */
struct adapter *fabric_add(struct fabric *fabric, const char *name,
			   const u8 *mac);
/* Its memory waits for the next adapter, so pointers to it stay valid. */
void fabric_remove(struct adapter *adapter);
struct adapter *fabric_find(struct fabric *fabric, const u8 *mac);

#endif
