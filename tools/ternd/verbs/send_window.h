/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The requests of a send queue that are under way, and the rules for the next
 * one: fences, the limit on reads, local operations, draining, and completion
 * in order. A transport only transmits what the window gives it, and reports
 * its progress.
 */
#ifndef TERND_VERBS_SEND_WINDOW_H
#define TERND_VERBS_SEND_WINDOW_H

#include "base/reason.h"
#include "base/util.h"

struct qp;
struct request;

/*
 * Slots count from the oldest request. SQEs are read again at each step, so a
 * request in flight costs no memory. All zeroes is an empty window.
 */
struct send_window {
	u16 transmitted; /* slots of the requests that have gone out whole */
	u16 started; /* the same, with all that a transport has been given */
	/* Among the transmitted requests */
	u16 reads; /* with atomics and flushes */
	u16 receives; /* that they take at the peer */
};

enum window_step {
	WINDOW_WAITS,
	WINDOW_COMPLETED, /* a local operation, or a request that failed */
	WINDOW_OFFERS, /* a request to transmit, or to go on transmitting */
};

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

/* Returns false if none has started, or if the oldest has failed just now. */
bool send_window_oldest(struct qp *qp, struct request *request);
/* The same, if the oldest has been transmitted and expects no response. */
bool send_window_oldest_is_sent(struct qp *qp, struct request *request);
/* Complete the oldest request. An error stops the QP. */
void send_window_complete(struct qp *qp, const struct request *request,
			  struct error error);

#endif
