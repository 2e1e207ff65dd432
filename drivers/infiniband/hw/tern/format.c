// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The base adapter's queues, which are also all that the stock provider knows. */
#include "format.h"

const struct tern_qp_format tern_base_qp_format = {
	.create = TERN_CMD_CREATE_QP,
	.kernel_types = BIT(TERN_QP_RC) | BIT(TERN_QP_UD),
	/* The stock provider would post RC layouts to a UD QP. */
	.user_types = BIT(TERN_QP_RC),
	.opcodes = TERN_BASE_OPCODES,
	.events = TERN_BASE_QP_EVENTS,
	.min_wr = 1,
	.max_send_sge = TERN_MAX_SEND_SGE,
	.max_recv_sge = TERN_MAX_RECV_SGE,
	.max_inline = TERN_MAX_INLINE,
	.max_peer_qpn = TERN_CQE_SOURCE_QPN,
	.reports_sl = true,
};

const struct tern_cq_format tern_base_cq_format = {
	.create = TERN_CMD_CREATE_CQ,
};
