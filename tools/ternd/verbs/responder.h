/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a message does at its target, whichever path carried it. */
#ifndef TERND_VERBS_RESPONDER_H
#define TERND_VERBS_RESPONDER_H

#include "proto/message.h"
#include "verbs/buffer.h"
#include "verbs/qp.h"

struct datagram {
	u8 grh[TERN_GRH_SIZE];
	u32 source_qpn;
	bool ipv6;
};

/*
 * Check a message and find the memory that it names. This only takes a
 * receive, so a path repeats it for each step, with the length known by then.
 */
struct error responder_check(struct qp *qp, const struct message *message,
			     struct buffer *memory);
/*
 * The same for a sender that can sleep until there is a receive. Such senders
 * take an SRQ's receives in turns, and @waiter is woken for its own.
 */
struct error responder_check_in_turn(struct qp *qp,
				     const struct message *message,
				     struct buffer *memory,
				     struct waiter *waiter);
/* The SRQ that serves this message, if any. */
struct srq *responder_srq(const struct qp *qp, const struct message *message);
/* Whether it can take a read or an atomic while it owes @responses. */
bool responder_has_resources(const struct qp *qp, u32 responses);
/* Check a read or an atomic that has arrived. An atomic runs, and is logged. */
struct error responder_accept_fetch(struct qp *qp,
				    const struct message *message,
				    u32 responses, u32 psn, u64 *original);
/* Every request of a connection is noted, whatever becomes of it. */
void responder_note_request(struct qp *qp);
/* The error on a violation in that memory. */
struct error responder_access_error(const struct message *message,
				    enum violation violation);
struct error responder_atomic(const struct message *message,
			      const struct buffer *memory, u64 *original);
/* All data has moved: count the message, and consume its receive if any. */
void responder_finish(struct qp *qp, const struct message *message);
/* Act on a error that is an error. */
void responder_refuse(struct qp *qp, struct error error);
/* The same on a UD or UC QP. */
void responder_drop(struct qp *qp, struct error error);

/* Returns a violation of @payload. Any other problem drops the datagram. */
enum violation responder_datagram(struct qp *qp, const struct message *message,
				  const struct datagram *datagram,
				  const struct buffer *payload);

#endif
