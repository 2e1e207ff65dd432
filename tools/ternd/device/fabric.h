/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The adapters of one process, and what they share. */
#ifndef TERND_DEVICE_FABRIC_H
#define TERND_DEVICE_FABRIC_H

#include "device/adapter.h"
#include "transport/iwarp/pairing.h"

/**
 * struct fabric - A set of adapters on one switch.
 * @engines: What their verbs engines share.
 * @config: The configuration that they all have.
 * @impairment: What a new adapter's link starts with.
 * @tcp: The TCP that carries standard iWARP, or NULL if there is none.
 * @sched: The scheduler that runs everything.
 * @network: The switch and their ports.
 * @pairings: The iWARP QPs whose peers have not connected yet.
 * @adapters: The adapters by the numbers of their ports.
 * @adapter_count: The entries of @adapters, with the adapters that were removed.
 */
struct fabric {
	struct engine_group engines;
	struct config config;
	struct impairment impairment;
	struct tcp *tcp;
	struct sched sched;
	struct network network;
	struct pairing_table pairings;
	struct adapter *adapters[NETWORK_MAX_PORTS];
	unsigned int adapter_count;
};

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu);
void fabric_destroy(struct fabric *fabric);
/* Return NULL if there is no room. */
struct adapter *fabric_add(struct fabric *fabric, const char *name,
			   const u8 *mac);
/* Its memory waits for the next adapter, so pointers to it stay valid. */
void fabric_remove(struct adapter *adapter);

#endif
