// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "device/doorbell.h"
#include "device/fabric.h"
#include "device/registers.h"

#define ADAPTER_VERSION 1
/* With this many, the vendor's driver uses all of the SQ doorbell space. */
#define DIRECT_WQE_GROUPS 24

static bool start(struct adapter *adapter)
{
	struct engine *engine = engine_of(adapter);

	evidence_check_start(adapter);
	return engine_start(engine) &&
	       command_queue_start(
		       adapter, adapter_setup(adapter, TERN_REG_CMD_RING, 8),
		       adapter_setup(adapter, TERN_REG_CMD_CQ, 8),
		       adapter_setup(adapter, TERN_REG_CMD_DEPTH, 4)) &&
	       eq_start(&engine->eqs[0], engine,
			adapter_setup(adapter, TERN_REG_CMD_EQ, 8),
			adapter_setup(adapter, TERN_REG_CMD_EQ_DEPTH, 4), 0) &&
	       eq_start(&engine->aeq, engine,
			adapter_setup(adapter, TERN_REG_AEQ, 8),
			adapter_setup(adapter, TERN_REG_AEQ_DEPTH, 4), 0);
}

static bool is_initialised(const struct adapter *adapter)
{
	return adapter_is_running(adapter) || adapter->frozen;
}

static void control(struct adapter *adapter, u32 value)
{
	if (value & TERN_CONTROL_RESET ||
	    (value & TERN_CONTROL_INIT && !is_initialised(adapter) &&
	     !start(adapter)))
		adapter_reset(adapter);
}

u64 registers_read(struct adapter *adapter, u64 offset, u32 size)
{
	const u8 *mac = adapter->node.port.mac;

	if (size == 8 && offset >= TERN_DB_SQ_SPACE &&
	    adapter->fabric->config.extended)
		return adapter->fabric->sched.now;
	if (size != 4)
		return 0;
	switch (offset) {
	case TERN_REG_VERSION:
		return ADAPTER_VERSION;
	case TERN_REG_PROTOCOL:
		return adapter->fabric->config.protocol;
	case TERN_REG_STATUS:
		return is_initialised(adapter) ? TERN_STATUS_INIT_DONE :
						 TERN_STATUS_RESET_DONE;
	case TERN_REG_DIRECT_WQE_GROUPS:
		return DIRECT_WQE_GROUPS;
	case TERN_REG_MAC_LOW:
		return (u32)mac[2] << 24 | mac[3] << 16 | mac[4] << 8 | mac[5];
	case TERN_REG_MAC_HIGH:
		return mac[0] << 8 | mac[1];
	default:
		return 0;
	}
}

void registers_write(struct adapter *adapter, u64 offset, u64 value, u32 size)
{
	__le64 bytes = htole64(value);

	if (size != (offset < TERN_REG_AEQ_DB ? 4 : 8) || offset % size)
		return;
	if (offset == TERN_REG_CONTROL)
		control(adapter, value);
	else if (offset < ADAPTER_SETUP_SIZE && offset != TERN_REG_AEQ_DB)
		memcpy(adapter->setup + offset, &bytes, size);
	else if (adapter_is_running(adapter))
		doorbell_ring(adapter, offset, value);
}
