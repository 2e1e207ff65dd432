/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * CQEs and their work completions. Each is the first entry of its CQ. It completes
 * the QP's first send, which has 8 bytes, or its first receive, which has 256.
 */
#ifndef TESTS_VECTORS_CQES_H
#define TESTS_VECTORS_CQES_H

#include "vectors.h"

#define VECTOR_SEND_ID 0x5e
#define VECTOR_SEND_LENGTH 8
#define VECTOR_RECV_ID 0x4ec
#define VECTOR_RECV_LENGTH 256

/**
 * struct cqe_vector - A CQE and what its work completion says.
 * @name: for the report
 * @hex: the start of the CQE in each format; the rest is 0
 * @wr_id: VECTOR_SEND_ID or VECTOR_RECV_ID
 * @status: the status. After an error, only @vendor_err is valid besides.
 * @vendor_err: the adapter's own status
 * @opcode: the opcode
 * @byte_len: the length
 * @immediate: the immediate in the host's byte order, or 0 if there is none
 * @invalidated: the key that was invalidated, or 0 if there is none
 * @src_qp: the sender of a datagram, or 0 if the QP is RC
 */
struct cqe_vector {
	const char *name;
	const char *hex[VECTOR_FORMATS];
	u64 wr_id;
	int status;
	u32 vendor_err;
	int opcode;
	u32 byte_len;
	u32 immediate;
	u32 invalidated;
	u32 src_qp;
};

/* clang-format off */
static const struct cqe_vector cqe_vectors[] = {
	{ "a send", {
	  "80020000 00000000 00012345 00000000 00000008",
	  "80020000 00000000 00012345 00000000 00000008 11111111 22222222" },
	  VECTOR_SEND_ID, .opcode = VERBS(WC_SEND), .byte_len = 8 },
	{ "a receive", {
	  "80040100 00000000 00012345 00000000 00000100",
	  "80040100 00000000 00012345 00000000 00000100" },
	  VECTOR_RECV_ID, .opcode = VERBS(WC_RECV), .byte_len = 256 },
	{ "a receive with an immediate", {
	  "800c0100 00000000 00012345 04030201 00000020",
	  "800c0100 00000000 00012345 04030201 00000020" },
	  VECTOR_RECV_ID, .opcode = VERBS(WC_RECV), .byte_len = 32, .immediate = 0x01020304 },
	{ "the immediate of a write", {
	  "80050100 00000000 00012345 04030201 00010000",
	  "80050100 00000000 00012345 04030201 00010000" },
	  VECTOR_RECV_ID, .opcode = VERBS(WC_RECV_RDMA_WITH_IMM), .byte_len = 65536,
	  .immediate = 0x01020304 },
	{ "a receive with invalidate", {
	  "80060100 00000000 00012345 01020304 00000020",
	  "80060100 00000000 00012345 01020304 00000020" },
	  VECTOR_RECV_ID, .opcode = VERBS(WC_RECV), .byte_len = 32, .invalidated = 0x01020304 },
	{ "a datagram", {
	  NULL,
	  "80040100 00000000 00012345 00000000 00000040 00000000 00000000 80abcdef" },
	  VECTOR_RECV_ID, .opcode = VERBS(WC_RECV), .byte_len = 64, .src_qp = 0xabcdef },
	{ "a flushed receive", {
	  "8004010f 00000000 00012345",
	  "8504010f 00000000 00012345" },
	  VECTOR_RECV_ID, VERBS(WC_WR_FLUSH_ERR), 15 },
	{ "a send without an answer", {
	  "80020010 00000000 00012345",
	  "8c020010 00000000 00012345" },
	  VECTOR_SEND_ID, VERBS(WC_RETRY_EXC_ERR), 16 },
	{ "a bad local key, where an exact status means nothing", {
	  "8402000a 00000000 00012345",
	  NULL },
	  VECTOR_SEND_ID, VERBS(WC_LOC_ACCESS_ERR), 10 },
	{ "a bad local key, with its exact status", {
	  NULL,
	  "8402000a 00000000 00012345" },
	  VECTOR_SEND_ID, VERBS(WC_LOC_PROT_ERR), 10 },
	{ "an unknown status", {
	  "800200ff 00000000 00012345",
	  "ff0200ff 00000000 00012345" },
	  VECTOR_SEND_ID, VERBS(WC_GENERAL_ERR), 255 },
};

/* clang-format on */

#endif
