/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The adapter's commands, events and opcodes.
 *
 * Each list calls its argument with a name and a number. The enumerations below
 * and the names in the driver's tracepoints are both made from these lists, so
 * a new code is added here and nowhere else.
 */
#ifndef TERN_CODES_H
#define TERN_CODES_H

/* clang-format off */

/*
 * TERN_CMD_*. A command's group is in bits 9:8 and its opcode in bits 7:0.
 * Group 2 belongs to the extended adapter.
 */
#define TERN_COMMANDS(X) \
	X(QUERY_DEVICE, 0x000) \
	X(CREATE_QP, 0x001) \
	X(DESTROY_QP, 0x002) \
	X(MODIFY_QP, 0x003) \
	X(CREATE_CQ, 0x004) \
	X(DESTROY_CQ, 0x005) \
	X(REFLUSH, 0x006) \
	X(REGISTER_MR, 0x008) \
	X(DEREGISTER_MR, 0x009) \
	X(SET_GID, 0x00e) \
	X(CREATE_AH, 0x00f) \
	X(DESTROY_AH, 0x010) \
	X(QUERY_QP, 0x011) \
	X(CREATE_EQ, 0x100) \
	X(DESTROY_EQ, 0x101) \
	X(QUERY_FIRMWARE, 0x102) \
	X(SET_MTU, 0x103) \
	X(GET_STATS, 0x104) \
	X(CONFIGURE, 0x105) \
	X(SET_RETRANSMISSIONS, 0x107) \
	X(ALLOC_DB, 0x108) \
	X(FREE_DB, 0x109) \
	X(SET_ATTRIBUTES, 0x10a) \
	X(QUERY_ATTRIBUTES, 0x10b) \
	X(ANNOUNCE_DRIVER, 0x10c) \
	X(QUERY_PROFILES, 0x10e) \
	X(QUERY_PROFILE, 0x10f) \
	X(MODIFY_QP_POLICY, 0x200) \
	X(CREATE_WIDE_QP, 0x201) \
	X(CREATE_WIDE_CQ, 0x202) \
	X(RESIZE_CQ, 0x203) \
	X(MODERATE_CQ, 0x204) \
	X(CREATE_SRQ, 0x205) \
	X(DESTROY_SRQ, 0x206) \
	X(RESIZE_SRQ, 0x207) \
	X(ARM_SRQ, 0x208) \
	X(QUERY_SRQ, 0x209) \
	X(REREGISTER_MR, 0x20a) \
	X(ALLOC_WINDOW, 0x20b) \
	X(JOIN_GROUP, 0x20c) \
	X(LEAVE_GROUP, 0x20d) \
	X(FIND_PEER, 0x20e) \
	X(TAKE_STREAM, 0x20f) \
	X(SET_IWARP_POLICY, 0x210)

/*
 * TERN_EVENT_*. Types 16 to 19 are reported only of wide queues, and type 20 of
 * any QP that has been given a TCP stream.
 */
#define TERN_EVENTS(X) \
	X(QP_FATAL, 0) \
	X(QP_RECEIVE, 1) \
	X(QP_ACCESS, 2) \
	X(CQ_ERROR, 3) \
	X(OTHER, 4) \
	X(ESTABLISHED, 16) \
	X(DRAINED, 17) \
	X(LAST_WQE, 18) \
	X(SRQ_LIMIT, 19) \
	X(CLOSED, 20)

/*
 * TERN_OP_*, the opcodes of SQEs and CQEs, in ascending order. Only wide queues
 * have those from 21 on.
 */
#define TERN_OPCODES(X) \
	X(WRITE, 0) \
	X(READ, 1) \
	X(SEND, 2) \
	X(SEND_IMM, 3) \
	X(RECV, 4) \
	X(RECV_WRITE_IMM, 5) \
	X(RECV_INV, 6) \
	X(WRITE_IMM, 9) \
	X(RECV_IMM, 12) \
	X(SEND_INV, 13) \
	X(FAST_REG, 14) \
	X(LOCAL_INV, 15) \
	X(READ_INV, 16) \
	X(CMP_SWAP, 17) \
	X(FETCH_ADD, 18) \
	X(READ_SCATTER, 21) \
	X(MASKED_CMP_SWAP, 22) \
	X(MASKED_FETCH_ADD, 23) \
	X(BIND, 24) \
	X(FLUSH, 25) \
	X(ATOMIC_WRITE, 26)

/* clang-format on */

#define TERN_COMMAND_ENUMERATOR(name, number) TERN_CMD_##name = (number),
#define TERN_EVENT_ENUMERATOR(name, number) TERN_EVENT_##name = (number),
#define TERN_OPCODE_ENUMERATOR(name, number) TERN_OP_##name = (number),

enum tern_cmd_code {
	TERN_COMMANDS(TERN_COMMAND_ENUMERATOR)
};

enum tern_event {
	TERN_EVENTS(TERN_EVENT_ENUMERATOR)
};

enum tern_opcode {
	TERN_OPCODES(TERN_OPCODE_ENUMERATOR) TERN_OP_COUNT
};

#endif
