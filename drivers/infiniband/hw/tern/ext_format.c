// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The extended adapter's wide queues. */
#include <rdma/ib_verbs.h>

#include "format.h"

const struct tern_qp_format tern_wide_qp_format = {
	.create = TERN_CMD_CREATE_WIDE_QP,
	/* A work request of the kernel cannot name the SRQ that XRC needs. */
	.kernel_types = BIT(TERN_QP_RC) | BIT(TERN_QP_UD) | BIT(TERN_QP_UC),
	.user_types = BIT(TERN_QP_RC) | BIT(TERN_QP_UD) | BIT(TERN_QP_UC) |
		      BIT(TERN_QP_XRC_SEND) | BIT(TERN_QP_XRC_RECV),
	.opcodes = TERN_BASE_OPCODES | BIT(TERN_OP_READ_SCATTER) |
		   BIT(TERN_OP_MASKED_CMP_SWAP) |
		   BIT(TERN_OP_MASKED_FETCH_ADD) | BIT(TERN_OP_BIND) |
		   BIT(TERN_OP_FLUSH) | BIT(TERN_OP_ATOMIC_WRITE),
	.events = TERN_BASE_QP_EVENTS | BIT(TERN_EVENT_ESTABLISHED) |
		  BIT(TERN_EVENT_DRAINED) | BIT(TERN_EVENT_LAST_WQE),
	.max_send_sge = TERN_WIDE_MAX_SGE,
	.max_recv_sge = TERN_WIDE_MAX_SGE,
	.max_inline = TERN_WIDE_MAX_INLINE,
	.max_peer_qpn = TERN_CQE_WIDE_SOURCE_QPN,
	.strided = true,
	.explicit_privilege = true,
	.batches_receives = true,
	.exact_status = true,
	.flushes_itself = true,
	.resettable = true,
	.implied_atomics = true,
};

const struct tern_cq_format tern_wide_cq_format = {
	.create = TERN_CMD_CREATE_WIDE_CQ,
	.create_flags = IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION |
			IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN,
	.publishes_ci = true,
	.moderated = true,
	.resizable = true,
};
