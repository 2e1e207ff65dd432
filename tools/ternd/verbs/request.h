/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a send queue entry means, whichever transport carries it. */
#ifndef TERND_VERBS_REQUEST_H
#define TERND_VERBS_REQUEST_H

#include "proto/message.h"
#include "verbs/buffer.h"
#include "verbs/qp.h"

/**
 * struct request - A decoded SQE.
 * @sqe: A copy of the SQE, which the guest cannot change.
 * @opcode: An enum tern_opcode.
 * @slots: The slots of the SQ that it takes.
 * @signalled: It gets a completion even if it succeeds.
 * @fenced: It waits for the reads and atomics before it.
 * @message: What it asks of the peer.
 * @local: The requester's own memory, which may be inline data in @sqe.
 */
struct request {
	union tern_sqe sqe;
	u8 opcode;
	u8 slots;
	bool signalled;
	bool fenced;
	struct message message;
	struct buffer local;
};

/* Decode and check the SQE at @counter. */
struct error request_fetch(struct qp *qp, u16 counter, struct request *request);
/*
 * Read the SQE at @counter, and decode only its header. Return false if that is
 * malformed. The opcode and the slots are fit for a completion even then.
 */
bool request_read_sqe(struct qp *qp, u16 counter, struct request *request);

static inline struct accessor as_requester(const struct qp *qp)
{
	return (struct accessor){ qp, qp->pd };
}

static inline struct error local_access_error(enum violation violation)
{
	return access_error(REASON_LOCAL_ACCESS, violation);
}

#endif
