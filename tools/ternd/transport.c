// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "adapter.h"
#include "direct.h"
#include "responder.h"
#include "retry.h"
#include "transport.h"
#include "wire.h"

/* A turn is this many bytes, with a charge for each request or packet. */
#define TURN_BYTES (256U << 10)
#define REQUEST_BYTES 2048
#define PACKET_BYTES (TURN_BYTES / WIRE_TURN_PACKETS)

bool transport_is_busy(const struct qp *qp)
{
	return qp->direct.offset || qp->requester.furthest;
}

static bool has_work(const struct qp *qp)
{
	return qp->sq.ci != qp->sq.pi && !qp->retry.paused &&
	       (qp->state == TERN_ROCE_RTS ||
		(qp->state == TERN_ROCE_SQD && transport_is_busy(qp)));
}

/* Whether packets between these two would tell nothing that a copy does not. */
static bool may_skip_wire(const struct adapter *from, const struct adapter *to)
{
	return !from->fabric->wire_only && link_is_perfect(&from->link) &&
	       link_is_perfect(&to->link);
}

static u8 send_datagram(struct qp *qp, const struct request *request)
{
	const union tern_sqe *sqe = &request->sqe;
	const struct ah *ah = ah_find(qp->adapter, le32toh(sqe->data.ud.ah));
	const struct packet packet = {
		.traits = HAS_DETH |
			  packet_data_traits(&request->message, 0, 1),
		.qpn = le32toh(sqe->data.ud.qpn),
		.psn = qp->send_psn,
		.message = request->message,
		.source_qpn = qp->qpn,
		.payload_length = request->message.length,
	};
	struct adapter *to;

	if (!ah || !av_source(qp->adapter, &ah->av))
		return TERN_WC_BAD_SQE;
	if (ah->pd != qp->pd)
		return TERN_WC_SEND_PD;
	if (packet.payload_length > port_path_mtu(qp->adapter))
		return TERN_WC_SEND_BOUNDS;
	qp->send_psn = psn_add(qp->send_psn, 1);
	to = fabric_find(qp->adapter->fabric, ah->av.dmac);
	if (to && to->objects && may_skip_wire(qp->adapter, to))
		return requester_status(direct_datagram(
			qp, to, &ah->av, &packet, &request->local));
	return requester_status(
		wire_send(qp, &ah->av, &packet, &request->local, 0));
}

/* The functions from here on return false if the QP has to wait. */

static bool send_packet(struct qp *qp, bool may_start, u64 *budget)
{
	/* Looking once in a turn lets the QPs that wait share the room evenly. */
	if (*budget == TURN_BYTES && wire_is_congested(qp)) {
		retry_await_answer(qp);
		return false;
	}
	*budget -= MIN(*budget, PACKET_BYTES - REQUEST_BYTES);
	return wire_send_request(qp, may_start);
}

static struct qp *direct_roce_peer(struct qp *qp)
{
	struct qp *peer = qp->adapter->fabric->wire_only ? NULL :
							   direct_peer(qp);

	return peer && may_skip_wire(qp->adapter, peer->adapter) ? peer : NULL;
}

/* Whatever is not in order goes to the wire, which knows what to make of it. */
static bool send_roce(struct qp *qp, const struct request *request, u64 *budget)
{
	struct qp *peer = direct_roce_peer(qp);

	if (peer && direct_is_in_step(qp, peer))
		return direct_carry(qp, peer, request, budget);
	/* PSNs advance at a message's end, so half of one can start again. */
	direct_abandon(qp);
	return send_packet(qp, true, budget);
}

/* Under TCP, a bad link only stalls or delays. */
static bool send_iwarp(struct qp *qp, const struct request *request,
		       u64 *budget)
{
	struct qp *peer = direct_peer(qp);
	const struct link *near = &qp->adapter->link, *far;
	u64 delay;

	if (!peer) {
		retry_await_answer(qp);
		return false;
	}
	far = &peer->adapter->link;
	if (near->down || far->down) {
		retry_progress(qp);
		return false;
	}
	delay = near->impairment.delay + far->impairment.delay;
	if (delay && !qp->direct.delayed) {
		qp->direct.delayed = true;
		retry_pause(qp, delay);
		return false;
	}
	return direct_carry(qp, peer, request, budget);
}

static bool advance_oldest(struct qp *qp, u64 *budget)
{
	struct request request;
	u8 status = requester_fetch(qp, qp->sq.ci, &request);

	if (!status && request.message.kind == MESSAGE_NONE)
		status = requester_run_local(qp, &request);
	else if (!status && qp->type == TERN_QP_UD)
		status = send_datagram(qp, &request);
	else if (!status && adapter_is_roce(qp->adapter))
		return send_roce(qp, &request, budget);
	else if (!status)
		return send_iwarp(qp, &request, budget);
	/* Its own receive may have failed, and flushed the request. */
	if (qp->state != TERN_ROCE_ERROR)
		requester_complete(qp, &request, status);
	return true;
}

/* The wire must drain before the direct path can take over again. */
static bool advance(struct qp *qp, u64 *budget)
{
	if (!qp->requester.furthest)
		return advance_oldest(qp, budget);
	return send_packet(qp,
			   qp->state == TERN_ROCE_RTS && !direct_roce_peer(qp),
			   budget);
}

static void take_turn(struct task *task)
{
	struct qp *qp = container_of(task, struct qp, task);
	u64 budget = TURN_BYTES;

	wire_respond(qp);
	while (has_work(qp)) {
		if (!budget) {
			task_queue(qp_sched(qp), task);
			return;
		}
		if (!advance(qp, &budget))
			return;
		budget -= MIN(budget, REQUEST_BYTES);
	}
}

static void time_out(struct timer *timer)
{
	struct qp *qp = container_of(timer, struct qp, timer);

	if (qp->retry.paused)
		qp->retry.paused = false;
	else if (!has_work(qp))
		return;
	else if (adapter_is_roce(qp->adapter))
		wire_time_out(qp);
	else
		retry_again(qp);
	task_queue(qp_sched(qp), &qp->task);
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
	else if (!qp->task.list)
		/* At once, so that no later command overtakes a short request. */
		take_turn(&qp->task);
}

void transport_state_changed(struct qp *qp)
{
	struct qp *peer;

	flush_if_stopped(qp);
	if (!qp_can_receive(qp))
		return;
	task_queue(qp_sched(qp), &qp->task);
	/* The passive end of an iWARP connection is ready first. */
	peer = adapter_is_roce(qp->adapter) ? NULL : direct_peer(qp);
	if (peer)
		task_queue(qp_sched(qp), &peer->task);
}

void transport_stop(struct qp *qp)
{
	direct_abandon(qp);
	direct_wake_waiter(qp);
	wire_responder_stop(qp);
	qp->requester = (struct wire_requester){};
	task_cancel(&qp->task);
	retry_progress(qp);
}
