// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/adapter.h"
#include "transport/roce/wire.h"

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu)
{
	*fabric = (struct fabric){ .protocol = protocol,
				   .extended = true,
				   .profile = full_profile,
				   .mtu = mtu };
	sched_init(&fabric->sched);
	wait_list_init(&fabric->link_watchers, &fabric->sched);
	poller_init(&fabric->poller, &fabric->sched);
	switch_init(&fabric->ethernet);
}

void fabric_destroy(struct fabric *fabric)
{
	copier_stop(&fabric->copier);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		pci_unplug(fabric->adapters[i]);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		link_destroy(fabric->adapters[i]);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		free(fabric->adapters[i]);
}

static struct adapter *vacant_adapter(struct fabric *fabric)
{
	struct adapter *adapter;

	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		if (!*fabric->adapters[i]->name)
			return fabric->adapters[i];
	if (fabric->adapter_count == FABRIC_MAX_ADAPTERS)
		return NULL;
	adapter = calloc(1, sizeof(*adapter));
	if (!adapter)
		return NULL;
	adapter->fabric = fabric;
	adapter->index = fabric->adapter_count++;
	fabric->adapters[adapter->index] = adapter;
	link_init(adapter);
	wire_init(adapter);
	injection_init(adapter);
	pci_init(adapter);
	return adapter;
}

struct adapter *fabric_add(struct fabric *fabric, const char *name,
			   const u8 *mac)
{
	struct adapter *adapter = vacant_adapter(fabric);

	if (!adapter)
		return NULL;
	snprintf(adapter->name, sizeof(adapter->name), "%s", name);
	memcpy(adapter->port.mac, mac, ETH_ALEN);
	memset(adapter->counters, 0, sizeof(adapter->counters));
	adapter->link.down = false;
	adapter->link.impairment = fabric->impairment;
	switch_add(&fabric->ethernet, &adapter->port);
	return adapter;
}

void fabric_remove(struct adapter *adapter)
{
	pci_unplug(adapter);
	adapter->link.down = true;
	link_changed(adapter);
	switch_remove(&adapter->fabric->ethernet, &adapter->port);
	*adapter->name = '\0';
}

struct adapter *fabric_find(struct fabric *fabric, const u8 *mac)
{
	for (unsigned int i = 0; i < fabric->adapter_count; i++) {
		struct adapter *adapter = fabric->adapters[i];

		if (!memcmp(adapter->port.mac, mac, ETH_ALEN) && *adapter->name)
			return adapter;
	}
	return NULL;
}
