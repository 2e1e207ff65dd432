/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a message does at its target, whichever transport has carried it. */
#ifndef TERND_VERBS_RESPONDER_H
#define TERND_VERBS_RESPONDER_H

#include "proto/message.h"
#include "verbs/buffer.h"
#include "verbs/qp.h"

struct waiter;

/**
 * struct datagram - What a UD QP learns about the sender of a message.
 * @grh: The bytes that precede the payload in the receive's memory.
 * @source_qpn: The sender's QP.
 * @ipv6: @grh holds an IPv6 header.
 */
struct datagram {
	u8 grh[TERN_GRH_SIZE];
	u32 source_qpn;
	bool ipv6;
};

/*
 * Check a message and find the memory that it names. The only effect is that a
 * receive may be taken, so a transport repeats the check for each step, with
 * the length that is known by then.
 */
struct error responder_check(struct qp *qp, const struct message *message,
			     struct buffer *memory);
/*
 * Check a message whose sender can sleep until there is a receive. Such senders
 * take an SRQ's receives in turns, and @waiter is woken when its turn has come.
 */
struct error responder_check_in_turn(struct qp *qp,
				     const struct message *message,
				     struct buffer *memory,
				     struct waiter *waiter);
/* Return the SRQ that serves this message, or NULL. */
struct srq *responder_srq(const struct qp *qp, const struct message *message);
/* Return whether the QP can take a read or an atomic while it owes @responses. */
bool responder_has_resources(const struct qp *qp, u32 responses);
/* Check a read or an atomic that has arrived. An atomic runs, and is logged. */
struct error responder_accept_fetch(struct qp *qp,
				    const struct message *message,
				    u32 responses, u32 psn, u64 *original);
/* Call this for every request of a connection, whatever becomes of it. */
void responder_note_request(struct qp *qp);
/* Return the error that a violation in the message's memory amounts to. */
struct error responder_access_error(const struct message *message,
				    enum violation violation);
struct error responder_atomic(const struct message *message,
			      const struct buffer *memory, u64 *original);
/* All data has moved, so count the message and complete its receive, if any. */
void responder_finish(struct qp *qp, const struct message *message);
/* Report the error to software, and stop the QP. */
void responder_refuse(struct qp *qp, struct error error);
/* A UD or UC QP drops a bad message, and stops only if the fault is its own. */
void responder_drop(struct qp *qp, struct error error);

/* Return a violation of @payload. Any other problem drops the datagram. */
enum violation responder_datagram(struct qp *qp, const struct message *message,
				  const struct datagram *datagram,
				  const struct buffer *payload);

#endif
