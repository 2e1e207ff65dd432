/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Queue pairs: their state, their work queues and their completions. */
#ifndef TERND_QP_H
#define TERND_QP_H

#include "cq.h"
#include "scheduler.h"

#define COOKIE_ADAPTER GENMASK(29, 20)
#define COOKIE_QPN GENMASK(19, 0)

/* How a request stands: an enum tern_wc_status, or one of these. */
enum {
	STATUS_REMOTE_INVALID = 0x80,
	STATUS_REMOTE_OPERATION,
	STATUS_NOT_READY, /* the responder has no receive */
};

struct work_queue {
	struct ring ring;
	struct cq *cq;
	u16 pi, ci;
};

/* What governs a reliable connection. */
struct qp_policy {
	u32 mtu;
	u8 timeout; /* 4.096 us times this power of two */
	u8 retry_count;
};

/* The oldest request, while the direct path has not finished it. */
struct direct_state {
	u64 offset;
	u64 peer_connection;
	struct qp *waiting_on, *waiter; /* for a receive */
};

struct qp {
	struct adapter *adapter;
	struct work_queue sq, rq;
	u64 rq_record;
	u64 stale_rq_record; /* its value at the last reset */
	u32 qpn;
	u32 pd;
	u32 context; /* whose doorbells count */
	enum tern_qp_type type;
	bool privileged; /* may name bus addresses */

	enum tern_roce_state state; /* iWARP's states map to these */
	u64 connection; /* unique in the fabric, for each time it connects */
	struct tern_connection tcp;
	struct tern_av av;
	u32 dest_qpn;
	u32 qkey;
	u32 send_psn, recv_psn;
	struct qp_policy policy;

	struct task task;
	struct timer timer;
	struct event event;
	u8 timeouts; /* since the last progress */
	struct direct_state direct;
};

command_fn qp_create, qp_destroy, qp_modify, qp_query, qp_reflush;
struct qp *qp_find(const struct adapter *adapter, u32 qpn);
void qp_free(struct qp *qp);
void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi);

void qp_set_state(struct qp *qp, enum tern_roce_state state);
/* Raise an asynchronous event, and move to the error state. */
void qp_fail(struct qp *qp, enum tern_event event);
/* Complete the oldest WQE of a queue. @entry has the opcode's own fields. */
void qp_complete(struct qp *qp, enum tern_queue_type queue, u8 opcode,
		 u8 status, struct tern_cqe *entry, bool solicited);

static inline bool qp_can_receive(const struct qp *qp)
{
	return qp->state >= TERN_ROCE_RTR && qp->state != TERN_ROCE_ERROR;
}

static inline u32 psn_add(u32 psn, u32 count)
{
	return (psn + count) & TERN_PSN_MASK;
}

#endif
