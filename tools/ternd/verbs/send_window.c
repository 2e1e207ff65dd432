// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/qp_state.h"
#include "verbs/requester.h"
#include "verbs/send_window.h"

/* @slot counts from the oldest request. A draining SQ starts nothing new. */
static bool may_work_on(const struct qp *qp, u16 slot)
{
	if (slot >= wq_outstanding(&qp->sq) || qp->lost_completion)
		return false;
	return qp->state == TERN_ROCE_RTS ||
	       (qp->state == TERN_ROCE_SQD && slot < qp->window.started);
}

bool send_window_has_work(const struct qp *qp)
{
	return !qp->retry.paused && may_work_on(qp, 0);
}

static bool must_wait(const struct qp *qp, const struct request *request)
{
	const struct send_window *window = &qp->window;

	/* A local operation cannot be repeated, so it waits until it is the oldest. */
	if (request->message.kind == MESSAGE_NONE)
		return window->transmitted;
	if (request->fenced)
		return window->reads;
	return message_fetches(&request->message) &&
	       window->reads >= MAX(qp->policy.max_reads, 1);
}

enum window_step send_window_next(struct qp *qp, struct request *request)
{
	struct send_window *window = &qp->window;
	struct error error;

	if (!may_work_on(qp, window->transmitted))
		return WINDOW_WAITS;
	error = request_fetch(qp, qp->sq.ci + window->transmitted, request);
	if (error.reason)
		return send_window_fail(qp, request, error) ? WINDOW_COMPLETED :
							      WINDOW_WAITS;
	if (must_wait(qp, request))
		return WINDOW_WAITS;
	if (request->message.kind != MESSAGE_NONE) {
		window->started = MAX(window->started,
				      window->transmitted + request->slots);
		return WINDOW_OFFERS;
	}
	/* Its owner can rewrite an SQE that is under way. */
	send_window_complete(qp, request,
			     window->started ?
				     error_of(REASON_REWRITTEN_SQE) :
				     requester_run_local(qp, request));
	return WINDOW_COMPLETED;
}

void send_window_run(struct qp *qp, struct turn *turn, transmit_fn *transmit)
{
	while (send_window_has_work(qp)) {
		struct request request;
		enum window_step step;

		if (!turn->budget) {
			qp_schedule(qp);
			return;
		}
		step = send_window_next(qp, &request);
		if (step != WINDOW_COMPLETED &&
		    !transmit(qp, step == WINDOW_OFFERS ? &request : NULL,
			      turn))
			return;
		turn_charge(turn, REQUEST_BYTES);
	}
}

void send_window_transmitted(struct qp *qp, const struct request *request)
{
	struct send_window *window = &qp->window;

	window->transmitted += request->slots;
	window->reads += message_fetches(&request->message);
	window->receives += message_takes_receive(&request->message);
}

bool send_window_fail(struct qp *qp, const struct request *request,
		      struct error error)
{
	if (qp->window.transmitted)
		return false;
	send_window_complete(qp, request, error);
	return true;
}

void send_window_rewind(struct qp *qp)
{
	qp->window = (struct send_window){ .started = qp->window.started };
}

bool send_window_oldest(struct qp *qp, struct request *request)
{
	struct error error;

	if (!qp->window.started)
		return false;
	error = request_fetch(qp, qp->sq.ci, request);
	if (error.reason)
		send_window_complete(qp, request, error);
	return !error.reason;
}

bool send_window_oldest_is_sent(struct qp *qp, struct request *request)
{
	return qp->window.transmitted && send_window_oldest(qp, request) &&
	       !message_fetches(&request->message);
}

void send_window_complete(struct qp *qp, const struct request *request,
			  struct error error)
{
	struct send_window *window = &qp->window;

	window->started -= MIN(window->started, request->slots);
	if (window->transmitted > request->slots) {
		window->transmitted -= request->slots;
		window->reads -= message_fetches(&request->message);
		window->receives -= message_takes_receive(&request->message);
	} else {
		send_window_rewind(qp);
	}
	if (requester_complete(qp, request, error).reason)
		qp_fail_sq(qp);
}

void send_window_fail_oldest(struct qp *qp, enum reason reason)
{
	struct request request;

	request_read_sqe(qp, qp->sq.ci, &request);
	send_window_complete(qp, &request, error_of(reason));
}
