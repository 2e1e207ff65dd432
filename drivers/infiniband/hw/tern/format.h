/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The formats that QPs and CQs can have. */
#ifndef TERN_FORMAT_H
#define TERN_FORMAT_H

#include <tern/cmd.h>

/**
 * struct tern_qp_format - The layout and the behaviour of one format of QP.
 * @create: the command that creates such a QP
 * @kernel_types: a bit for each enum tern_qp_type that the kernel can create
 * @user_types: the same for programs
 * @opcodes: a bit for each enum tern_opcode that its send queue takes
 * @events: a bit for each enum tern_event that the adapter can report of it
 * @min_wr: the fewest requests that a work queue can be made for
 * @max_send_sge: the most SGEs of a send request
 * @max_recv_sge: the most SGEs of a receive request
 * @max_inline: the most bytes of inline data
 * @max_peer_qpn: the highest QPN that a peer can have; also a mask
 * @strided: Each request takes one entry of the queue's stride, and an RQE
 *	counts its SGEs. Otherwise an SQE takes as many slots as it needs.
 * @explicit_privilege: A flag of @create lets the QP name bus addresses.
 *	Otherwise the adapter concludes that from the page size of its rings.
 * @batches_receives: One doorbell can announce several receives.
 * @exact_status: Its CQEs carry InfiniBand's status.
 * @reports_sl: The CQE of a datagram carries the service level.
 * @flushes_itself: The adapter flushes what is posted to a stopped QP, and
 *	flushes nothing of a QP that it destroys; see flush.c.
 * @resettable: The adapter can restart its queues in every protocol.
 * @implied_atomics: A fast registration for remote reads and writes also
 *	allows atomics.
 */
struct tern_qp_format {
	enum tern_cmd_code create;
	u32 kernel_types;
	u32 user_types;
	u32 opcodes;
	u32 events;
	u32 min_wr;
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 max_inline;
	u32 max_peer_qpn;
	bool strided;
	bool explicit_privilege;
	bool batches_receives;
	bool exact_status;
	bool reports_sl;
	bool flushes_itself;
	bool resettable;
	bool implied_atomics;
};

/**
 * struct tern_cq_format - The layout and the behaviour of one format of CQ.
 * @create: the command that creates such a CQ
 * @create_flags: the IB_UVERBS_CQ_FLAGS_* that it supports
 * @publishes_ci: Its record holds the consumer index, so the adapter detects an
 *	overrun. Otherwise the record repeats the doorbell; see overrun.c.
 * @moderated: The adapter can hold its events back. An arm then says how many
 *	entries software already knows of, and those raise no event.
 * @resizable: The adapter can move it to another ring.
 */
struct tern_cq_format {
	enum tern_cmd_code create;
	u32 create_flags;
	bool publishes_ci;
	bool moderated;
	bool resizable;
};

/* Every format has at least these opcodes and events. */
#define TERN_BASE_OPCODES                                                    \
	(BIT(TERN_OP_WRITE) | BIT(TERN_OP_WRITE_IMM) | BIT(TERN_OP_READ) |   \
	 BIT(TERN_OP_READ_INV) | BIT(TERN_OP_SEND) | BIT(TERN_OP_SEND_IMM) | \
	 BIT(TERN_OP_SEND_INV) | BIT(TERN_OP_FAST_REG) |                     \
	 BIT(TERN_OP_LOCAL_INV) | BIT(TERN_OP_CMP_SWAP) |                    \
	 BIT(TERN_OP_FETCH_ADD))
#define TERN_BASE_QP_EVENTS                                      \
	(BIT(TERN_EVENT_QP_FATAL) | BIT(TERN_EVENT_QP_RECEIVE) | \
	 BIT(TERN_EVENT_QP_ACCESS) | BIT(TERN_EVENT_OTHER))

extern const struct tern_qp_format tern_base_qp_format, tern_wide_qp_format;
extern const struct tern_cq_format tern_base_cq_format, tern_wide_cq_format;

#endif
