/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a send queue entry means, whichever path carries it. */
#ifndef TERND_VERBS_REQUESTER_H
#define TERND_VERBS_REQUESTER_H

#include "proto/message.h"
#include "verbs/qp.h"

struct request {
	union tern_sqe sqe; /* a private copy */
	u8 opcode;
	u8 slots;
	bool signalled;
	bool fenced;
	struct message message;
	struct buffer local; /* may point into @sqe */
};

/* Decode and check the SQE at @counter. Returns a status. */
u8 requester_fetch(struct qp *qp, u16 counter, struct request *request);
/* Carry out a request that has no message. Returns a status. */
u8 requester_run_local(struct qp *qp, const struct request *request);
/* Retire the oldest request. An error stops the QP. */
void requester_complete(struct qp *qp, const struct request *request,
			u8 status);
/* The same with an error, for a caller that has not fetched it. */
void requester_fail(struct qp *qp, u8 status);
void requester_flush(struct qp *qp);
/* Give the result of an atomic to its requester. Returns a status. */
u8 requester_store_atomic(const struct request *request, u64 original);

static inline u8 requester_status(enum fault fault)
{
	return fault ? TERN_WC_SEND_KEY + (fault - FAULT_KEY) : TERN_WC_SUCCESS;
}

#endif
