/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* One adapter: a PCI function around a verbs engine on a port. */
#ifndef TERND_DEVICE_ADAPTER_H
#define TERND_DEVICE_ADAPTER_H

#include <string.h>

#include "device/command_queue.h"
#include "device/contexts.h"
#include "device/evidence.h"
#include "device/faults.h"
#include "device/pci.h"
#include "device/settings.h"
#include "transport/endnode.h"

#define ADAPTER_NAME_SIZE 64
#define ADAPTER_SETUP_SIZE 0x80

/**
 * struct adapter - One adapter.
 * @fabric: The adapters that it shares the process with.
 * @name: Its name, which is empty once it has been removed.
 * @node: Its verbs engine and its port.
 * @pci: Its configuration space and interrupts.
 * @space: The guest memory that it can reach.
 * @faults: The faults that it has been asked to show.
 * @setup: The registers that say where its first queues are, as written.
 * @commands: Its command queue.
 * @contexts: The owners of its doorbell pages.
 * @settings: What its driver has set.
 * @upgrade: Runs while it is being upgraded.
 * @frozen: It claims to be initialised, and heeds only a reset.
 * @evidence: What a base adapter remembers in order to check its driver.
 */
struct adapter {
	struct fabric *fabric;
	char name[ADAPTER_NAME_SIZE];
	struct endnode node;
	struct pci pci;
	struct address_space space;
	struct faults faults;

	u8 setup[ADAPTER_SETUP_SIZE];
	struct command_queue commands;
	struct contexts contexts;
	struct settings settings;
	struct timer upgrade;
	bool frozen;
	struct evidence evidence;
};

/* @adapter must be zeroed. */
void adapter_init(struct adapter *adapter, struct fabric *fabric,
		  unsigned int number);
/* This is the reset that a driver asks for in the control register. */
void adapter_reset(struct adapter *adapter);
/* This reset also covers the PCI function's configuration space. */
void adapter_reset_function(struct adapter *adapter);
/* Its virtual machine has gone, and with it its memory and interrupts. */
void adapter_unplug(struct adapter *adapter);
void adapter_freeze(struct adapter *adapter);

static inline struct engine *engine_of(struct adapter *adapter)
{
	return &adapter->node.engine;
}

static inline bool adapter_is_running(const struct adapter *adapter)
{
	return adapter->node.engine.objects;
}

static inline struct adapter *adapter_on(struct port *port)
{
	return container_of(port, struct adapter, node.port);
}
/* Return what the driver has written to one of the first registers. */
static inline u64 adapter_setup(const struct adapter *adapter,
				enum tern_reg reg, size_t size)
{
	__le64 value = 0;

	memcpy(&value, adapter->setup + reg, size);
	return le64toh(value);
}

#endif
