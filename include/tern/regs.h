/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The adapter's PCI function, registers and doorbells. */
#ifndef TERN_REGS_H
#define TERN_REGS_H

#include <tern/types.h>

#define TERN_PCI_VENDOR 0x1ded
#define TERN_PCI_DEVICE 0x107f
#define TERN_BAR_REGS 0
#define TERN_BAR_MSIX 2

/* Vector 0 serves the command EQ and the AEQ; vector n serves EQ n. */
#define TERN_MAX_VECTORS 32

enum tern_reg {
	TERN_REG_VERSION = 0x00,
	TERN_REG_PROTOCOL = 0x0c,
	TERN_REG_CONTROL = 0x10,
	TERN_REG_STATUS = 0x14,
	TERN_REG_MAC_LOW = 0x18,
	TERN_REG_MAC_HIGH = 0x1c,
	/* Each ring address is two registers: low half, then high half. */
	TERN_REG_CMD_RING = 0x20,
	TERN_REG_CMD_CQ = 0x28,
	TERN_REG_CMD_DEPTH = 0x30,
	TERN_REG_CMD_EQ_DEPTH = 0x34,
	TERN_REG_CMD_EQ = 0x38,
	TERN_REG_AEQ = 0x40,
	TERN_REG_AEQ_DEPTH = 0x48,
	TERN_REG_DIRECT_WQE_GROUPS = 0x4c,
	/* From here on, registers have 64 bits. */
	TERN_REG_AEQ_DB = 0x50,
	TERN_REG_CMD_RING_RECORD = 0x60,
	TERN_REG_CMD_CQ_RECORD = 0x68,
	TERN_REG_CMD_EQ_RECORD = 0x70,
	TERN_REG_AEQ_RECORD = 0x78,
	TERN_REG_EQ_DB = 0x100,
	TERN_REG_CMD_RING_DB = 0x200,
	TERN_REG_CMD_CQ_DB = 0x300,
};

enum tern_protocol {
	TERN_PROTOCOL_IWARP = 0,
	TERN_PROTOCOL_ROCE = 1,
};

#define TERN_CONTROL_RESET BIT(0)
#define TERN_CONTROL_INIT BIT(1)
#define TERN_STATUS_RESET_DONE BIT(0)
#define TERN_STATUS_INIT_DONE BIT(1)

/* The fixed doorbell space. */
#define TERN_DB_SQ_SPACE 0x01000
#define TERN_DB_SQ_KERNEL 0x5f000
#define TERN_DB_RQ_SPACE 0x61000
#define TERN_DB_CQ_SPACE 0x79000
#define TERN_DB_SPACE_END 0x7a000
/* An SQ doorbell is the start of a position, and a direct WQE fills it. */
#define TERN_DB_SQ_POSITION 128

/* Doorbells of the command ring, SQs and RQs. */
#define TERN_DB_QPN GENMASK_ULL(51, 32)
#define TERN_DB_PI GENMASK_ULL(15, 0)

/* Doorbells of CQs. Those of EQs have the arm bit and the CI. */
#define TERN_DB_ARM_COUNT GENMASK_ULL(63, 56)
#define TERN_DB_CQN GENMASK_ULL(55, 32)
#define TERN_DB_ARM BIT_ULL(31)
#define TERN_DB_SOLICITED BIT_ULL(30)
#define TERN_DB_EVENT_COUNT GENMASK_ULL(29, 28)
#define TERN_DB_CI GENMASK_ULL(23, 0)

/*
 * With its CQN, this is a CQ's record until the first arm: the state one step
 * before that arm. An adapter that is upgraded meanwhile goes by it.
 */
#define TERN_DB_IDLE (TERN_DB_ARM_COUNT | TERN_DB_EVENT_COUNT)

#endif
