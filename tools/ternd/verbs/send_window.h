/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The requests of a send queue that are under way, and the rules for the next
 * one: fences, the limit on reads, local operations, draining, and completion
 * in order. A transport only transmits what the window offers it, and reports
 * its progress.
 */
#ifndef TERND_VERBS_SEND_WINDOW_H
#define TERND_VERBS_SEND_WINDOW_H

#include "base/reason.h"
#include "verbs/transport.h"

struct request;

/**
 * struct send_window - The requests under way. All zeroes means none.
 * @transmitted: The slots of the requests that have gone out whole.
 * @started: The slots of all requests that a transport has been offered.
 * @reads: The reads, atomics and flushes among the transmitted requests.
 * @receives: The receives that the transmitted requests take at the peer.
 *
 * Slots count from the oldest request. SQEs are read again at each step, so a
 * request in flight costs no memory.
 */
struct send_window {
	u16 transmitted;
	u16 started;
	u16 reads;
	u16 receives;
};

/**
 * enum window_step - What has become of the next request.
 * @WINDOW_WAITS: There is none, or it may not start yet.
 * @WINDOW_COMPLETED: It was a local operation, or it has failed.
 * @WINDOW_OFFERS: The transport is to transmit it, or to go on doing so.
 */
enum window_step {
	WINDOW_WAITS,
	WINDOW_COMPLETED,
	WINDOW_OFFERS,
};

/*
 * A transport's step. @next is the request that the window offers, or NULL if
 * it offers none. The step returns false if the QP has to wait.
 */
typedef bool transmit_fn(struct qp *qp, struct request *next,
			 struct turn *turn);

/* Return whether any request is outstanding that the QP may work on. */
bool send_window_has_work(const struct qp *qp);
/* Offer requests to @transmit until the QP has to wait or the turn is over. */
void send_window_run(struct qp *qp, struct turn *turn, transmit_fn *transmit);
/* Look at the request that follows the transmitted ones. */
enum window_step send_window_next(struct qp *qp, struct request *request);
/* The request that was offered has gone out whole. */
void send_window_transmitted(struct qp *qp, const struct request *request);
/*
 * The request that was offered has failed. Errors are reported in order, so if
 * it is not the oldest this returns false, and the request is offered again.
 */
bool send_window_fail(struct qp *qp, const struct request *request,
		      struct error error);
/* Offer every request that has not completed again. */
void send_window_rewind(struct qp *qp);

/* Fetch the oldest request. Return false if none has started, or if it fails. */
bool send_window_oldest(struct qp *qp, struct request *request);
/* Fetch it only if it has been transmitted and expects no response. */
bool send_window_oldest_is_sent(struct qp *qp, struct request *request);
/* Complete the oldest request. An error stops the QP. */
void send_window_complete(struct qp *qp, const struct request *request,
			  struct error error);
/* Fail the oldest request, for a caller that has not fetched it. */
void send_window_fail_oldest(struct qp *qp, enum reason reason);

#endif
