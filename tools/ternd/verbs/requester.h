/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a request does in its own adapter, whichever transport carries it. */
#ifndef TERND_VERBS_REQUESTER_H
#define TERND_VERBS_REQUESTER_H

#include "verbs/request.h"

/* Carry out a request that has no message. */
struct error requester_run_local(struct qp *qp, const struct request *request);
/* Give the result of an atomic to its requester. */
struct error requester_store_atomic(const struct request *request,
				    u64 original);
/* Retire the oldest request, and return the error that it ends with. */
struct error requester_complete(struct qp *qp, const struct request *request,
				struct error error);
void requester_flush(struct qp *qp);

#endif
