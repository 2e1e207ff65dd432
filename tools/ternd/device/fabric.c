// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/adapter.h"
#include "device/steering.h"
#include "transport/roce/wire.h"

void fabric_init(struct fabric *fabric, enum tern_protocol protocol, u32 mtu)
{
	*fabric = (struct fabric){ .protocol = protocol,
				   .extended = true,
				   .profile = full_profile,
				   .mtu = mtu };
	sched_init(&fabric->sched);

	poller_init(&fabric->poller, &fabric->sched);
	network_init(&fabric->network, &fabric->sched);
}

void fabric_destroy(struct fabric *fabric)
{
	copier_stop(&fabric->copier);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		pci_unplug(fabric->adapters[i]);
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		link_clear(&fabric->adapters[i]->port.link);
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
	adapter->fabric = fabric;
	port_init(&adapter->port, &fabric->network, fabric->adapter_count,
		  steering_rules, adapter->counters);
	fabric->adapters[fabric->adapter_count++] = adapter;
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

	memset(adapter->counters, 0, sizeof(adapter->counters));

	adapter->port.link.impairment = fabric->impairment;
	port_plug(&adapter->port, mac);
	return adapter;
}

void fabric_remove(struct adapter *adapter)
{
	pci_unplug(adapter);
	port_unplug(&adapter->port);
	*adapter->name = '\0';
}

struct adapter *fabric_find(struct fabric *fabric, const u8 *mac)
{
	struct port *port = port_find(&fabric->network, mac);

	return port ? container_of(port, struct adapter, port) : NULL;
}
