// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "adapter.h"
#include "direct.h"
#include "responder.h"
#include "transport.h"

/* A turn is this many bytes, with a charge for each request. */
#define TURN_BYTES (256U << 10)
#define REQUEST_BYTES 2048
#define TIMEOUT_UNIT 4096ULL

static struct sched *sched_of(const struct qp *qp)
{
	return &qp->adapter->fabric->sched;
}

bool transport_is_busy(const struct qp *qp)
{
	return qp->direct.offset;
}

static bool has_work(const struct qp *qp)
{
	return qp->sq.ci != qp->sq.pi &&
	       (qp->state == TERN_ROCE_RTS ||
		(qp->state == TERN_ROCE_SQD && transport_is_busy(qp)));
}

static u8 send_datagram(struct qp *qp, const struct request *request)
{
	const struct ah *ah =
		ah_find(qp->adapter, le32toh(request->sqe.data.ud.ah));

	if (!ah || !av_source(qp->adapter, &ah->av))
		return TERN_WC_BAD_SQE;
	if (ah->pd != qp->pd)
		return TERN_WC_SEND_PD;
	if (request->message.length > port_path_mtu(qp->adapter))
		return TERN_WC_SEND_BOUNDS;
	return direct_datagram(qp, request, &ah->av);
}

/* These return false if the QP has to wait. */
static bool send_reliably(struct qp *qp, const struct request *request,
			  u64 *budget)
{
	struct qp *peer = direct_peer(qp);

	if (peer) {
		timer_stop(sched_of(qp), &qp->timer);
		qp->timeouts = 0;
		return direct_carry(qp, peer, request, budget);
	}
	if (qp->timeouts > qp->policy.retry_count)
		requester_complete(qp, request, TERN_WC_RETRY_EXCEEDED);
	else if (!qp->timer.armed)
		timer_start(sched_of(qp), &qp->timer,
			    TIMEOUT_UNIT << qp->policy.timeout);
	return false;
}

static bool advance_oldest(struct qp *qp, u64 *budget)
{
	struct request request;
	u8 status = requester_fetch(qp, qp->sq.ci, &request);

	if (!status && request.message.kind == MESSAGE_NONE)
		status = requester_run_local(qp, &request);
	else if (!status && qp->type == TERN_QP_UD)
		status = send_datagram(qp, &request);
	else if (!status)
		return send_reliably(qp, &request, budget);
	/* Its own receive may have failed, and flushed the request. */
	if (qp->state != TERN_ROCE_ERROR)
		requester_complete(qp, &request, status);
	return true;
}

static void take_turn(struct task *task)
{
	struct qp *qp = container_of(task, struct qp, task);
	u64 budget = TURN_BYTES;

	while (has_work(qp)) {
		if (!budget) {
			task_queue(sched_of(qp), task);
			return;
		}
		if (!advance_oldest(qp, &budget))
			return;
		budget -= MIN(budget, REQUEST_BYTES);
	}
}

static void time_out(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, timer);

	qp->timeouts++;
	task_queue(sched_of(qp), &qp->task);
}

void transport_init(struct qp *qp)
{
	qp->task.run = take_turn;
	qp->timer.expire = time_out;
}

static void flush_if_stopped(struct qp *qp)
{
	if (qp->state == TERN_ROCE_ERROR || qp->state == TERN_ROCE_SQE)
		requester_flush(qp);
	if (qp->state == TERN_ROCE_ERROR)
		responder_flush(qp);
}

void transport_posted(struct qp *qp, enum tern_queue_type queue)
{
	flush_if_stopped(qp);
	if (queue == TERN_QUEUE_RECV)
		direct_wake_waiter(qp);
	else if (!qp->task.queued)
		/* At once, so that no later command overtakes a short request. */
		take_turn(&qp->task);
}

void transport_state_changed(struct qp *qp)
{
	struct qp *peer;

	flush_if_stopped(qp);
	if (!qp_can_receive(qp))
		return;
	task_queue(sched_of(qp), &qp->task);
	/* The passive end of an iWARP connection is ready first. */
	peer = qp->type == TERN_QP_RC ? direct_peer(qp) : NULL;
	if (peer)
		task_queue(sched_of(qp), &peer->task);
}

void transport_stop(struct qp *qp)
{
	direct_stop(qp);
	task_cancel(sched_of(qp), &qp->task);
	timer_stop(sched_of(qp), &qp->timer);
	qp->timeouts = 0;
}
