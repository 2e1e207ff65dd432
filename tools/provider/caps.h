/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a device can do, and the formats of its queues. */
#ifndef TERN_PROVIDER_CAPS_H
#define TERN_PROVIDER_CAPS_H

#include <rdma/tern-abi.h>
#include <tern/ext.h>
#include <tern/wide.h>

/* A set of enum tern_opcode is a mask of these bits. */
#define TERN_OP(name) BIT(TERN_OP_##name)

/**
 * struct tern_qp_format - The layout and the behaviour of one format of QP.
 * @types: a bit for each enum ibv_qp_type that can have a send queue
 * @opcodes: a bit for each enum tern_opcode that a send queue can take
 * @strided: Each request takes one entry of the queue's stride, an RQE counts its
 *	SGEs, and a queue can be empty. Otherwise an SQE takes as many slots as it
 *	needs, and may wrap around the end of the ring.
 * @batches_receives: One doorbell can announce several receives.
 * @flushes_itself: The adapter flushes what is posted to a stopped QP, and flushes
 *	nothing of a QP that it destroys. Otherwise see methods.c.
 * @resettable: The adapter can restart the queues in iWARP mode too.
 */
struct tern_qp_format {
	u32 types;
	u32 opcodes;
	bool strided;
	bool batches_receives;
	bool flushes_itself;
	bool resettable;
};

/**
 * struct tern_cq_format - The layout and the behaviour of one format of CQ.
 * @publishes_ci: The record holds the consumer index, so the adapter detects an
 *	overrun. Otherwise the record repeats the doorbell, and the provider
 *	detects an overrun as <tern/overrun.h> describes.
 * @exact_status: A CQE carries InfiniBand's status.
 * @timestamps: A CQE carries the time of its completion.
 */
struct tern_cq_format {
	bool publishes_ci;
	bool exact_status;
	bool timestamps;
};

/**
 * struct tern_caps - What one context can do.
 * @qp_format: the format of its QPs
 * @cq_format: the format of its CQs
 * @roce: The protocol is RoCEv2, and not iWARP.
 * @atomics: There are atomic operations.
 * @clock: The adapter's clock can be read.
 * @cq_modify: CQs can be resized and moderated.
 * @rereg_mr: An MR can be registered again.
 * @windows: There are memory windows.
 * @srq: There are shared receive queues.
 * @xrc: There are XRC domains.
 * @datagrams: There are address handles and multicast groups.
 */
struct tern_caps {
	struct tern_qp_format qp_format;
	struct tern_cq_format cq_format;
	bool roce;
	bool atomics;
	bool clock;
	bool cq_modify;
	bool rereg_mr;
	bool windows;
	bool srq;
	bool xrc;
	bool datagrams;
};

struct tern_caps tern_decode_caps(const struct tern_context_resp *agreed,
				  bool roce);

#endif
