/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Queue pairs: what they consist of, and their creation and destruction. */
#ifndef TERND_VERBS_QP_H
#define TERND_VERBS_QP_H

#include <stddef.h>

#include "verbs/cq.h"
#include "verbs/engine.h"
#include "verbs/polling.h"
#include "verbs/qp_type.h"
#include "verbs/receive.h"
#include "verbs/send_window.h"
#include "verbs/transport.h"
#include "verbs/work_queue.h"

/* Events of different kinds can wait for the AEQ at the same time. */
enum qp_event {
	QP_EVENT_ERROR,
	QP_EVENT_ESTABLISHED,
	QP_EVENT_DRAINED,
	QP_EVENT_LAST_WQE,
	QP_EVENT_CLOSED,
	QP_EVENTS
};

/**
 * struct retry_state - The retries that were used since the last progress.
 * @attempts: The retries after a timeout or a sequence error.
 * @rnr_attempts: The retries after an RNR NAK.
 * @paused: Nothing is sent until the QP's timer expires.
 */
struct retry_state {
	u8 attempts, rnr_attempts;
	bool paused;
};

/**
 * struct qp - A queue pair.
 * @engine: The engine that it belongs to.
 * @traits: Its type.
 * @transport: The transport that carries its messages.
 * @sq: Its send queue.
 * @rq: Its receive queue.
 * @srq: The SRQ that it is attached to, or NULL.
 * @stale_rq_record: The value of the RQ's doorbell record at the last reset.
 * @qpn: Its number.
 * @pd: Its protection domain, or the XRC domain of a receiving XRC QP.
 * @groups: The number of multicast groups that it is in.
 * @context: The context whose doorbells count for it.
 * @wide: Its queues have the wide format.
 * @privileged: Its requests may name bus addresses.
 * @state: Its state. The states of iWARP map to those of RoCEv2.
 * @connection: A number that is unique among all connections of the process.
 * @av: The address of its peer.
 * @dest_qpn: The number of its peer.
 * @qkey: The Q_Key of a UD QP.
 * @send_psn: The first PSN of the oldest request.
 * @recv_psn: The PSN that its responder expects.
 * @msn: The messages that it has received.
 * @policy: Its rights, timers, retry counts and limits on reads.
 * @mtu: Its path MTU in bytes, which is fixed while it is connected.
 * @established: A request has arrived on this connection.
 * @report_drained: Software wants an event when the SQ has drained.
 * @lost_completion: One of its CQs has failed, so it fails in its next turn.
 * @task: Gives it its turns.
 * @timer: Ends a pause, or the wait for an answer.
 * @events: Its events on the AEQ.
 * @polling: Whether its SQ is polled, and with what success.
 * @window: The requests that are under way.
 * @retry: The retries that it has used.
 * @atomics: The results of its peer's atomics. The first atomic allocates it.
 * @receive: The receive that the next message goes to.
 * @transport_state: The private state of @transport.
 */
struct qp {
	struct engine *engine;
	const struct qp_traits *traits;
	const struct transport_ops *transport;
	struct work_queue sq, rq;
	struct srq *srq;
	u64 stale_rq_record;
	u32 qpn;
	u32 pd;
	u32 groups;
	u32 context;
	bool wide;
	bool privileged;

	enum tern_roce_state state;
	u64 connection;
	struct tern_av av;
	u32 dest_qpn;
	u32 qkey;
	u32 send_psn;
	u32 recv_psn;
	u32 msn;
	struct tern_policy policy;
	u32 mtu;
	bool established;
	bool report_drained;
	bool lost_completion;

	struct task task;
	struct timer timer;
	struct event events[QP_EVENTS];
	struct polling_state polling;
	struct send_window window;
	struct retry_state retry;
	struct atomic_log *atomics;
	struct receive receive;
	max_align_t transport_state[];
};

/* Make a QP that is a copy of @model. */
enum tern_cmd_status qp_create(const struct qp *model);
/* Destroy the QP because software has asked for that. */
void qp_destroy(struct qp *qp);
/* Free the QP of an adapter that stops. */
void qp_discard(struct qp *qp);
struct qp *qp_find(const struct engine *engine, u32 qpn);
/* Return the QP with the lowest number from @qpn on, or NULL. */
struct qp *qp_next(const struct engine *engine, u32 qpn);

static inline bool qp_can_receive(const struct qp *qp)
{
	return qp->state >= TERN_ROCE_RTR && qp->state != TERN_ROCE_ERROR;
}

/* Return whether there is such a QP, and it takes packets of this type. */
static inline bool qp_is_ready(const struct qp *qp, enum tern_qp_type type)
{
	return qp && qp->traits->type == type && qp_can_receive(qp);
}

static inline struct sched *qp_sched(const struct qp *qp)
{
	return qp->engine->group->sched;
}

/* Give the QP a turn, after the tasks that are waiting for one already. */
static inline void qp_schedule(struct qp *qp)
{
	task_queue(qp_sched(qp), &qp->task);
}

static inline struct transport_progress qp_progress(const struct qp *qp)
{
	return qp->transport->progress ? qp->transport->progress(qp) :
					 (struct transport_progress){};
}

#endif
