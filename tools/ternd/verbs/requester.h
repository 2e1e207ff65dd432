/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a send queue entry means, whichever path carries it. */
#ifndef TERND_VERBS_REQUESTER_H
#define TERND_VERBS_REQUESTER_H

#include "proto/message.h"
#include "verbs/buffer.h"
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

/* Decode and check the SQE at @counter. */
struct error requester_fetch(struct qp *qp, u16 counter,
			     struct request *request);
/* Carry out a request that has no message. */
struct error requester_run_local(struct qp *qp, const struct request *request);
/* Retire the oldest request. An error stops the QP. */
void requester_complete(struct qp *qp, const struct request *request,
			struct error error);
/* The same with an error, for a caller that has not fetched it. */
void requester_fail(struct qp *qp, struct error error);
void requester_flush(struct qp *qp);
/* Give the result of an atomic to its requester. */
struct error requester_store_atomic(const struct request *request,
				    u64 original);

static inline struct error local_access_error(enum violation violation)
{
	return access_error(REASON_LOCAL_ACCESS, violation);
}

#endif
