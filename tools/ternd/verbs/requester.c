// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/mw.h"
#include "verbs/qp_report.h"
#include "verbs/requester.h"

struct error requester_run_local(struct qp *qp, const struct request *request)
{
	enum violation violation;

	if (request->opcode == TERN_OP_FAST_REG)
		violation = mr_fast_register(qp, &request->sqe);
	else if (request->opcode == TERN_OP_BIND)
		violation = mw_bind(qp, &request->sqe);
	else
		violation = mr_invalidate(as_requester(qp),
					  le32toh(request->sqe.reg.key), ~0U);
	return access_error(REASON_MEMORY_OPERATION, violation);
}

struct error requester_store_atomic(const struct request *request, u64 original)
{
	__le64 value = htole64(original);
	struct buffer result;

	buffer_wrap(&result, &value, sizeof(value));
	return local_access_error(
		buffer_copy(&request->local, 0, &result, 0, sizeof(value))
			.target);
}

static void retire(struct qp *qp, const struct request *request,
		   struct error error)
{
	struct tern_cqe entry = { .length = htobe32(request->message.length) };
	const struct completion completion = { qp->sq.cq, TERN_QUEUE_SEND,
					       qp->sq.ci, request->opcode,
					       error };

	if (error.reason || request->signalled)
		qp_complete(qp, &completion, &entry);
	qp->sq.ci += request->slots;
}

struct error requester_complete(struct qp *qp, const struct request *request,
				struct error error)
{
	/* ib_core may give the key byte of the MR's last use. */
	if (!error.reason && request->opcode == TERN_OP_READ_INV)
		error = local_access_error(mr_invalidate(
			as_requester(qp), request->message.immediate,
			TERN_KEY_INDEX));
	retire(qp, request, error);
	qp->engine->stats[TERN_STAT_TX_REQUESTS]++;
	return error;
}

void requester_flush(struct qp *qp)
{
	struct request request;

	while (qp->sq.ci != qp->sq.pi) {
		request_read_sqe(qp, qp->sq.ci, &request);
		retire(qp, &request, error_of(REASON_FLUSHED));
	}
}
