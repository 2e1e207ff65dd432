/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Encoding work requests. This touches neither ring nor adapter. */
#ifndef TERN_WQE_H
#define TERN_WQE_H

#include <rdma/ib_verbs.h>

#include "format.h"

/* A build turns these off for a kernel whose own users they would crash. */
#ifndef TERN_MASKED_ATOMICS
#define TERN_MASKED_ATOMICS true
#endif

/**
 * struct tern_sqe_context - What an SQE takes from its QP.
 * @format: the QP's format
 * @qpn: its number
 * @qkey: its Q_Key, which a request can ask for
 * @pi: the counter that the SQE will have
 * @type: the QP's transport
 * @max_sge: the most SGEs of a request
 * @max_inline: the most bytes of inline data
 * @signal_all: every request gets a completion
 * @atomics: the adapter has atomic operations
 * @sinks_need_remote_write: as in struct tern_protocol_ops
 */
struct tern_sqe_context {
	const struct tern_qp_format *format;
	u32 qpn;
	u32 qkey;
	u16 pi;
	enum tern_qp_type type;
	u32 max_sge, max_inline;
	bool signal_all;
	bool atomics;
	bool sinks_need_remote_write;
};

/**
 * struct tern_sqe_summary - What the driver keeps of an SQE.
 * @slots: how many slots hold something
 * @entries: how many entries of the ring it takes
 * @length: the length of its buffers
 * @signalled: it gets a completion
 * @completion: the opcode of that completion
 */
struct tern_sqe_summary {
	unsigned int slots;
	unsigned int entries;
	u32 length;
	bool signalled;
	enum ib_wc_opcode completion;
};

int tern_encode_sqe(const struct tern_sqe_context *context,
		    const struct ib_send_wr *wr, union tern_sqe *sqe,
		    struct tern_sqe_summary *summary);
int tern_encode_rqe(bool counted, u32 qpn, u16 pi, u32 max_sge,
		    const struct ib_recv_wr *wr, struct tern_rqe *rqe,
		    u32 *length);

#endif
