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

/* What an SQE takes from its QP. */
struct tern_sqe_context {
	const struct tern_qp_format *format;
	u32 qpn;
	u32 qkey;
	u16 pi;
	enum tern_qp_type type;
	u32 max_sge, max_inline;
	bool signal_all;
	bool atomics;
};

/* What the driver keeps of it. */
struct tern_sqe_summary {
	unsigned int slots; /* that hold something */
	unsigned int entries; /* of the ring that it takes */
	u32 length;
	bool signalled;
	enum ib_wc_opcode completion;
};

int tern_encode_sqe(const struct tern_sqe_context *context,
		    const struct ib_send_wr *wr, union tern_sqe *sqe,
		    struct tern_sqe_summary *summary);
int tern_encode_rqe(u32 qpn, u16 pi, u32 max_sge, const struct ib_recv_wr *wr,
		    struct tern_rqe *rqe, u32 *length);

#endif
