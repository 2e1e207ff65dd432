// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "device/adapter.h"
#include "device/doorbell.h"
#include "transport/roce/wire.h"
#include "verbs/srq.h"

#define ADAPTER_VERSION 1

static void free_objects(struct adapter *adapter)
{
	struct objects *objects = adapter->objects;

	for (u32 i = 0; i <= objects->highest_qp; i++)
		if (objects->qps[i])
			qp_free(objects->qps[i]);
	for (u32 i = 0; i <= objects->highest_srq; i++)
		if (objects->srqs[i])
			srq_free(objects->srqs[i]);
	for (u32 i = 0; i < adapter_cqs(adapter); i++)
		if (objects->cqs[i])
			cq_free(objects->cqs[i]);
	for (u32 i = 0; i < adapter_mrs(adapter); i++)
		if (objects->mrs[i])
			free(objects->mrs[i]);
	free(objects);
}

void adapter_reset(struct adapter *adapter)
{
	if (adapter->objects)
		free_objects(adapter);
	adapter->objects = NULL;
	wire_reset(adapter);
	for (int i = 0; i < TERN_MAX_VECTORS; i++)
		eq_stop(&adapter->eqs[i]);
	eq_stop(&adapter->aeq);
	injection_reset(adapter);
	adapter->frozen = false;
	adapter->pci.pending = 0;
	adapter->page_shift = TERN_PAGE_SHIFT;
	memset(adapter->setup, 0, sizeof(adapter->setup));
	memset(adapter->stats, 0, sizeof(adapter->stats));
}

void adapter_freeze(struct adapter *adapter)
{
	adapter_reset(adapter);
	adapter->frozen = true;
}

static u64 setup_value(const struct adapter *adapter, enum tern_reg reg,
		       size_t size)
{
	__le64 value = 0;

	memcpy(&value, adapter->setup + reg, size);
	return le64toh(value);
}

static bool start_queues(struct adapter *adapter)
{
	u32 depth = setup_value(adapter, TERN_REG_CMD_DEPTH, 4);

	adapter->mtu = adapter->fabric->mtu;
	adapter->command_pi = 0;
	adapter->command_ci = 0;
	adapter->command_ring =
		ring_contiguous(setup_value(adapter, TERN_REG_CMD_RING, 8),
				depth, TERN_SLOT_SIZE);
	adapter->command_cq = (struct cq){
		.adapter = adapter,
		.eq = &adapter->eqs[0],
		.ring = ring_contiguous(setup_value(adapter, TERN_REG_CMD_CQ,
						    8),
					depth, sizeof(struct tern_cqe)),
	};
	return ring_is_valid(&adapter->command_ring, TERN_MAX_QUEUE_DEPTH) &&
	       eq_start(&adapter->eqs[0], adapter,
			setup_value(adapter, TERN_REG_CMD_EQ, 8),
			setup_value(adapter, TERN_REG_CMD_EQ_DEPTH, 4), 0) &&
	       eq_start(&adapter->aeq, adapter,
			setup_value(adapter, TERN_REG_AEQ, 8),
			setup_value(adapter, TERN_REG_AEQ_DEPTH, 4), 0);
}

static void control(struct adapter *adapter, u32 value)
{
	if (value & TERN_CONTROL_RESET) {
		adapter_reset(adapter);
	} else if (value & TERN_CONTROL_INIT && !adapter->objects &&
		   !adapter->frozen) {
		adapter->objects = calloc(1, sizeof(*adapter->objects));
		if (!adapter->objects || !start_queues(adapter))
			adapter_reset(adapter);
	}
}

u64 adapter_read(struct adapter *adapter, u64 offset, u32 size)
{
	const u8 *mac = adapter->port.mac;

	if (size == 8 && offset >= TERN_DB_SQ_SPACE &&
	    adapter->fabric->extended)
		return adapter->fabric->sched.now;
	if (size != 4)
		return 0;
	switch (offset) {
	case TERN_REG_VERSION:
		return ADAPTER_VERSION;
	case TERN_REG_PROTOCOL:
		return adapter->fabric->protocol;
	case TERN_REG_STATUS:
		return adapter->objects || adapter->frozen ?
			       TERN_STATUS_INIT_DONE :
			       TERN_STATUS_RESET_DONE;
	case TERN_REG_MAC_LOW:
		return (u32)mac[2] << 24 | mac[3] << 16 | mac[4] << 8 | mac[5];
	case TERN_REG_MAC_HIGH:
		return mac[0] << 8 | mac[1];
	default:
		return 0;
	}
}

void adapter_write(struct adapter *adapter, u64 offset, u64 value, u32 size)
{
	__le64 bytes = htole64(value);

	if (size != (offset < TERN_REG_AEQ_DB ? 4 : 8) || offset % size)
		return;
	if (offset == TERN_REG_CONTROL)
		control(adapter, value);
	else if (offset < ADAPTER_SETUP_SIZE && offset != TERN_REG_AEQ_DB)
		memcpy(adapter->setup + offset, &bytes, size);
	else if (adapter->objects)
		doorbell_ring(adapter, offset, value);
}
