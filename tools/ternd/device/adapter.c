// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include <tern/ext.h>

#include "device/adapter.h"
#include "device/fabric.h"
#include "device/steering.h"
#include "transport/roce/ingress.h"

static void interrupt(struct engine *engine, unsigned int vector)
{
	faults_interrupt(
		&container_of(engine, struct adapter, node.engine)->faults,
		vector);
}

void adapter_init(struct adapter *adapter, struct fabric *fabric,
		  unsigned int number)
{
	struct endnode *node = &adapter->node;

	adapter->fabric = fabric;
	node->engine = (struct engine){
		.config = &fabric->config,
		.group = &fabric->engines,
		.space = &adapter->space,
		.interrupt = interrupt,
		.counters = node->counters,
	};
	port_init(&node->port, &fabric->network, number, steering_rules,
		  node->counters);
	roce_ingress_init(node);
	pci_init(&adapter->pci, &adapter->space);
	faults_init(&adapter->faults, &fabric->sched, &adapter->pci,
		    node->counters);
	adapter_reset_function(adapter);
}

void adapter_reset(struct adapter *adapter)
{
	engine_stop(engine_of(adapter));
	roce_ingress_reset(&adapter->node);
	command_queue_stop(adapter);
	faults_reset(&adapter->faults);
	contexts_reset(&adapter->contexts);
	timer_stop(&adapter->fabric->sched, &adapter->upgrade);
	adapter->settings = (struct settings){};
	adapter->frozen = false;
	adapter->pci.pending = 0;
	memset(adapter->setup, 0, sizeof(adapter->setup));
}

static u32 features_of(const struct fabric *fabric)
{
	if (!fabric->config.extended)
		return 0;
	return TERN_FEATURE_POLICY | TERN_FEATURE_WIDE |
	       (fabric->tcp ? TERN_FEATURE_STREAMS : 0) |
	       (config_is_roce(&fabric->config) ? 0 :
						  TERN_FEATURE_IWARP_POLICY);
}

void adapter_reset_function(struct adapter *adapter)
{
	const struct limits *limits = limits_of(engine_of(adapter));

	/* Its DMA is switched off first, so that the reset writes nothing. */
	pci_reset(&adapter->pci, limits->vectors, features_of(adapter->fabric));
	adapter_reset(adapter);
	adapter->frozen = limits->initialised;
}

void adapter_unplug(struct adapter *adapter)
{
	adapter_reset_function(adapter);
	adapter->faults.rules = (struct fault_rules){};
	dma_unmap_all(&adapter->space);
	for (int vector = 0; vector < TERN_MAX_VECTORS; vector++)
		pci_set_interrupt(&adapter->pci, vector, -1);
}

void adapter_freeze(struct adapter *adapter)
{
	adapter_reset(adapter);
	adapter->frozen = true;
}
