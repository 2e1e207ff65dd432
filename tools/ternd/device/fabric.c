// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/fabric.h"

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu)
{
	*fabric = (struct fabric){
		.config = { .protocol = protocol,
			    .extended = true,
			    .mtu = mtu,
			    .limits = full_limits },
	};
	sched_init(&fabric->sched);
	engine_group_init(&fabric->engines, &fabric->sched);
	network_init(&fabric->network, &fabric->sched);
}

void fabric_destroy(struct fabric *fabric)
{
	copier_stop(&fabric->engines.copier);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		adapter_unplug(fabric->adapters[i]);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		link_clear(&fabric->adapters[i]->node.port.link);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		free(fabric->adapters[i]);
}

static struct adapter *vacant_adapter(struct fabric *fabric)
{
	struct adapter *adapter;

	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		if (!*fabric->adapters[i]->name)
			return fabric->adapters[i];
	if (fabric->adapter_count == NETWORK_MAX_PORTS)
		return NULL;
	adapter = calloc(1, sizeof(*adapter));
	if (!adapter)
		return NULL;
	adapter_init(adapter, fabric, fabric->adapter_count);
	fabric->adapters[fabric->adapter_count++] = adapter;
	return adapter;
}

struct adapter *fabric_add(struct fabric *fabric, const char *name,
			   const u8 *mac)
{
	struct adapter *adapter = vacant_adapter(fabric);

	if (!adapter)
		return NULL;
	snprintf(adapter->name, sizeof(adapter->name), "%s", name);

	memset(adapter->node.counters, 0, sizeof(adapter->node.counters));

	adapter->node.port.link.impairment = fabric->impairment;
	port_plug(&adapter->node.port, mac);
	return adapter;
}

void fabric_remove(struct adapter *adapter)
{
	adapter_unplug(adapter);
	port_unplug(&adapter->node.port);
	*adapter->name = '\0';
}
