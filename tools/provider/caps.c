// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The only place that knows which capabilities a feature bit implies. */
#include "provider.h"

#define COMMON_OPCODES                                             \
	(TERN_OP(SEND) | TERN_OP(SEND_IMM) | TERN_OP(SEND_INV) |   \
	 TERN_OP(WRITE) | TERN_OP(WRITE_IMM) | TERN_OP(CMP_SWAP) | \
	 TERN_OP(FETCH_ADD))

static const struct tern_qp_format base_qp_format = {
	.types = BIT(IBV_QPT_RC),
	.opcodes = COMMON_OPCODES | TERN_OP(READ),
};

static const struct tern_qp_format wide_qp_format = {
	.types = BIT(IBV_QPT_RC) | BIT(IBV_QPT_UC) | BIT(IBV_QPT_UD) |
		 BIT(IBV_QPT_XRC_SEND),
	.opcodes = COMMON_OPCODES | TERN_OP(READ_SCATTER) | TERN_OP(BIND) |
		   TERN_OP(LOCAL_INV) | TERN_OP(FLUSH) | TERN_OP(ATOMIC_WRITE),
	.strided = true,
	.batches_receives = true,
	.flushes_itself = true,
	.resettable = true,
};

static const struct tern_cq_format wide_cq_format = {
	.publishes_ci = true,
	.exact_status = true,
	.timestamps = true,
};

/**
 * tern_decode_caps() - Work out what a context can do.
 * @agreed: the driver's answer to the creation or the query of the context
 * @roce: whether the device is in RoCEv2 mode
 *
 * Return: the capabilities.
 */
struct tern_caps tern_decode_caps(const struct tern_context_resp *agreed,
				  bool roce)
{
	struct tern_caps caps = {
		.qp_format = base_qp_format,
		.roce = roce,
		.atomics = agreed->flags & TERN_CONTEXT_ATOMICS,
	};

	if (!(agreed->features & TERN_FEATURE_WIDE))
		return caps;
	caps.qp_format = wide_qp_format;
	caps.cq_format = wide_cq_format;
	caps.clock = true;
	caps.cq_modify = true;
	caps.rereg_mr = true;
	caps.windows = true;
	caps.srq = true;
	caps.xrc = roce;
	caps.datagrams = roce;
	return caps;
}
