/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Work requests and their WQEs. The rest of a WQE's last slot is 0. */
#ifndef TESTS_VECTORS_WQES_H
#define TESTS_VECTORS_WQES_H

#include "vectors.h"

/* Each WQE is posted at this producer index, so that the index wraps. */
#define VECTOR_PI 0xffff

/* A request takes each of these operands that its opcode has. */
#define VECTOR_IMMEDIATE 0x01020304 /* also the key to invalidate */
#define VECTOR_REMOTE_ADDR 0x0102030405060708
#define VECTOR_RKEY 0x4200
#define VECTOR_COMPARE_ADD 1
#define VECTOR_SWAP 2
#define VECTOR_REMOTE_QPN 7
#define VECTOR_QKEY 0x11223344
#define VECTOR_AH 9

/* A request has the first few of these buffers: an address, a length and a key. */
#define VECTOR_SGES                                                      \
	{ 0x1122334455667788, 8, 0xaabbccdd }, { 0x1000, 0x100, 0x200 }, \
		{ 0x1000, 0x100, 0x200 }, { 0x1000, 0x100, 0x200 },      \
		{ 0x1000, 0x100, 0x200 }, { 0x1000, 0x100, 0x200 }

#define SGE0 "8877665544332211 08000000 ddccbbaa "
#define SGE1 "0010000000000000 00010000 00020000 "
#define REMOTE "00420000 0807060504030201 00000000 "
#define REMOTE_WORD "0807060504030201 08000000 00420000 "
#define DIGITS "30313233343536373839 "

/**
 * struct sqe_vector - A send request and its SQE.
 * @name: for the report
 * @opcode: the request's opcode
 * @flags: its flags
 * @num_sge: how many of VECTOR_SGES it has, unless it is inline
 * @text: the pieces of its inline data
 * @datagram: whether the QP is UD, and not RC
 * @hex: the SQE in each format
 */
struct sqe_vector {
	const char *name;
	int opcode;
	unsigned int flags;
	int num_sge;
	const char *text[2];
	bool datagram;
	const char *hex[VECTOR_FORMATS];
};

/* clang-format off */
static const struct sqe_vector sqe_vectors[] = {
	{ "an empty send", VERBS(WR_SEND), .hex = {
	  "0000001045230100 00000000 00000000",
	  "0000001045230100 00000000 00000000" } },
	{ "a send with an immediate and every flag", VERBS(WR_SEND_WITH_IMM),
	  VERBS(SEND_SIGNALED) | VERBS(SEND_SOLICITED) | VERBS(SEND_FENCE), 2, .hex = {
	  "0100c01945231102 01020304 08010000 " SGE0 SGE1,
	  "0000c01945230102 01020304 08010000 " SGE0 SGE1 } },
	{ "an inline send with invalidate", VERBS(WR_SEND_WITH_INV),
	  VERBS(SEND_INLINE), 2, { "ab", "c" }, .hex = {
	  "0000006a45230103 04030201 03000000 616263",
	  "0000006a45230103 04030201 03000000 616263" } },
	{ "a write", VERBS(WR_RDMA_WRITE), VERBS(SEND_SIGNALED), 1, .hex = {
	  "0100400045231101 00000000 08000000 " REMOTE SGE0,
	  "0000400045230101 00000000 08000000 " REMOTE SGE0 } },
	{ "a write that fills four slots", VERBS(WR_RDMA_WRITE), 0, 6, .hex = {
	  "0300000045233106 00000000 08050000 " REMOTE SGE0 SGE1 SGE1 SGE1 SGE1 SGE1,
	  "0000000045230106 00000000 08050000 " REMOTE SGE0 SGE1 SGE1 SGE1 SGE1 SGE1 } },
	{ "an inline write with an immediate", VERBS(WR_RDMA_WRITE_WITH_IMM),
	  VERBS(SEND_INLINE), 2, { "012345678901234567890123456789", "0123456789" }, .hex = {
	  "0200004a45232128 01020304 28000000 " REMOTE DIGITS DIGITS DIGITS DIGITS,
	  "0000004a45230128 01020304 28000000 " REMOTE DIGITS DIGITS DIGITS DIGITS } },
	{ "a read", VERBS(WR_RDMA_READ), 0, 1, .hex = {
	  "0100000845231100 00000000 08000000 ddccbbaa 8877665544332211 00000000 " REMOTE_WORD,
	  "000000a845230101 00000000 08000000 " REMOTE SGE0 } },
	{ "a read into two buffers", VERBS(WR_RDMA_READ), 0, 2, .hex = {
	  NULL,
	  "000000a845230102 00000000 08010000 " REMOTE SGE0 SGE1 } },
	{ "a compare and swap", VERBS(WR_ATOMIC_CMP_AND_SWP), 0, 1, .hex = {
	  "0100008845231100 0000000000000000 0200000000000000 0100000000000000 " REMOTE_WORD SGE0,
	  "0000008845230100 0000000000000000 0200000000000000 0100000000000000 " REMOTE_WORD SGE0
	} },
	{ "a fetch and add", VERBS(WR_ATOMIC_FETCH_AND_ADD), 0, 1, .hex = {
	  "0100009045231100 0000000000000000 0100000000000000 0000000000000000 " REMOTE_WORD SGE0,
	  "0000009045230100 0000000000000000 0100000000000000 0000000000000000 " REMOTE_WORD SGE0
	} },
	{ "an atomic write", VERBS(WR_ATOMIC_WRITE), VERBS(SEND_INLINE), 1, { "01234567" }, .hex = {
	  NULL,
	  "000000d245230108 00000000 08000000 " REMOTE "3031323334353637" } },
	{ "a local invalidation", VERBS(WR_LOCAL_INV), .hex = {
	  NULL,
	  "0000007845230100 0000000000000000 00000000 04030201" } },
	{ "a datagram", VERBS(WR_SEND), 0, 1, .datagram = true, .hex = {
	  NULL,
	  "0000001045230101 00000000 08000000 44332211 07000000 09000000 00000000 " SGE0 } },
};

/* clang-format on */

/**
 * struct rqe_vector - A receive request and its RQE.
 * @num_sge: how many of VECTOR_SGES the request has
 * @hex: the RQE in each format
 */
struct rqe_vector {
	int num_sge;
	const char *hex[VECTOR_FORMATS];
};

/* clang-format off */
static const struct rqe_vector rqe_vectors[] = {
	{ 0, { "0000000045230100 00000000 00000000",
	       "0000000045230100 00000000 00000000" } },
	{ 1, { "0000000045230100 00000000 00000000 " SGE0,
	       "0000000045230100 00000000 01000000 " SGE0 } },
	{ 3, { NULL,
	       "0000000045230100 00000000 03000000 " SGE0 SGE1 SGE1 } },
};

/* clang-format on */

#endif
