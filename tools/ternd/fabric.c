// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "adapter.h"
#include "wire.h"

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu)
{
	*fabric = (struct fabric){ .protocol = protocol,
				   .extended = true,
				   .profile = full_profile,
				   .mtu = mtu };
	sched_init(&fabric->sched);
	poller_init(&fabric->poller, &fabric->sched);
	switch_init(&fabric->ethernet);
}

void fabric_destroy(struct fabric *fabric)
{
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		pci_unplug(fabric->adapters[i]);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		link_destroy(fabric->adapters[i]);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		free(fabric->adapters[i]);
}

struct adapter *fabric_add(struct fabric *fabric, const char *name,
			   const u8 *mac)
{
	struct adapter *adapter;

	if (fabric->adapter_count == FABRIC_MAX_ADAPTERS)
		return NULL;
	adapter = calloc(1, sizeof(*adapter));
	if (!adapter)
		return NULL;
	adapter->fabric = fabric;
	adapter->name = name;
	adapter->index = fabric->adapter_count++;
	fabric->adapters[adapter->index] = adapter;
	memcpy(adapter->port.mac, mac, ETH_ALEN);
	switch_add(&fabric->ethernet, &adapter->port);
	link_init(adapter);
	wire_init(adapter);
	injection_init(adapter);
	pci_init(adapter);
	return adapter;
}

struct adapter *fabric_find(struct fabric *fabric, const u8 *mac)
{
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		if (!memcmp(fabric->adapters[i]->port.mac, mac, ETH_ALEN))
			return fabric->adapters[i];
	return NULL;
}
