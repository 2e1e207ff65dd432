/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Queue pairs: their state, their work queues and their completions. */
#ifndef TERND_VERBS_QP_H
#define TERND_VERBS_QP_H

#include "base/wait_list.h"
#include "transport/roce/state.h"
#include "verbs/cq.h"
#include "verbs/engine.h"
#include "verbs/polling.h"
#include "verbs/qp_type.h"
#include "verbs/receive.h"
#include "verbs/send_window.h"
#include "verbs/status.h"
#include "verbs/work_queue.h"

#define COOKIE_ADAPTER GENMASK(29, 20)
#define COOKIE_QPN GENMASK(19, 0)

/* Events of different kinds can wait for the AEQ at the same time. */
enum qp_event {
	QP_EVENT_ERROR,
	QP_EVENT_ESTABLISHED,
	QP_EVENT_DRAINED,
	QP_EVENT_LAST_WQE,
	QP_EVENT_CLOSED,
	QP_EVENTS
};

struct completion {
	struct cq *cq;
	enum tern_queue_type queue;
	u16 counter;
	u8 opcode;
	struct error error;
	bool solicited;
};

/* Since the last progress */
struct retry_state {
	u8 attempts, rnr_attempts;
	bool paused; /* until the QP's timer expires */
};

/* How far the direct path has come with the requests of the send window. */
struct direct_state {
	u64 peer_connection; /* to which all of this applies */
	u32 sent; /* bytes of the send or write that is being transmitted */
	u32 fetched; /* bytes of the oldest request */
	u32 packets; /* PSNs of the transmitted requests */
	struct error refusal; /* of the next request, until it is the oldest */
	bool response_due; /* the oldest request is from an earlier turn */
	/* iWARP: the requests before @delayed_pi have had the link's delay. */
	bool delayed;
	u16 delayed_pi;
	/* While a message waits for a receive, its two QPs name each other. */
	struct qp *receiver, *sender;
	struct waiter srq_waiter, link_watcher; /* of the QP's task */
};

struct qp {
	struct engine *engine;
	struct work_queue sq, rq;
	struct srq *srq;
	u64 stale_rq_record; /* its value at the last reset */
	u32 qpn;
	u32 pd; /* of a receiving XRC QP: its XRC domain */
	u32 groups; /* for multicast */
	u32 context; /* whose doorbells count */
	const struct qp_traits *traits;
	bool wide;
	bool privileged; /* may name bus addresses */

	enum tern_roce_state state; /* iWARP's states map to these */
	u64 connection; /* unique in the fabric, for each time it connects */
	struct tern_connection tcp;
	struct tern_av av;
	u32 dest_qpn;
	u32 qkey;
	u32 send_psn; /* the first of the oldest request */
	u32 recv_psn;
	u32 msn; /* messages received */
	struct tern_policy policy;
	u32 mtu; /* bytes; fixed while it is connected */
	bool established; /* a request has come on this connection */
	bool report_drained;
	bool lost_completion; /* its CQ has failed */

	struct task task;
	struct waiter waiter; /* of @task, for room on the wire */
	struct timer timer;
	struct event events[QP_EVENTS];
	struct polling_state polling;
	struct send_window window;
	struct retry_state retry;
	struct direct_state direct;
	struct wire_requester requester;
	struct wire_responder responder;
	struct atomic_log *atomics; /* allocated by the peer's first atomic */
	struct iwarp *iwarp; /* while it has a TCP stream */
	struct receive receive;
};

enum tern_cmd_status qp_create(const struct qp *model);
void qp_destroy(struct qp *qp);
bool qp_may_enter(const struct qp *qp, u32 state);
struct qp *qp_find(const struct engine *engine, u32 qpn);
/* The QP with the lowest number from @qpn on, or NULL. */
struct qp *qp_next(const struct engine *engine, u32 qpn);
void qp_free(struct qp *qp);
void qp_doorbell(struct qp *qp, enum tern_queue_type queue, u16 pi);

/* Give the QP the attributes that apply until its driver sets others. */
void qp_reset_policy(struct qp *qp);
void qp_set_state(struct qp *qp, enum tern_roce_state state);
void qp_connect_iwarp(struct qp *qp, const struct tern_connection *tcp);
void qp_post_event(struct qp *qp, enum qp_event kind, enum tern_event type);
/* Raise an asynchronous event, and move to the error state. */
void qp_fail(struct qp *qp, enum tern_event event);
/* Raise one of the events that only wide QPs have. */
void qp_tell(struct qp *qp, enum qp_event event);
/* @entry has the opcode's own fields. */
void qp_complete(struct qp *qp, const struct completion *completion,
		 struct tern_cqe *entry);

static inline bool qp_can_receive(const struct qp *qp)
{
	return qp->state >= TERN_ROCE_RTR && qp->state != TERN_ROCE_ERROR;
}

/* Whether there is such a QP, and it takes packets of this type. */
static inline bool qp_is_ready(const struct qp *qp, enum tern_qp_type type)
{
	return qp && qp->traits->type == type && qp_can_receive(qp);
}

static inline struct sched *qp_sched(const struct qp *qp)
{
	return qp->engine->group->sched;
}

#endif
