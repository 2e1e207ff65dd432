/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The ways in which a stream ends. Each of them frees it. */
#ifndef TERND_TRANSPORT_IWARP_TERMINATION_H
#define TERND_TRANSPORT_IWARP_TERMINATION_H

#include "transport/iwarp/state.h"

/* The host has ended the connection, so nobody needs to be told. */
void stream_close(struct qp *qp);
/* The peer has ended the connection, and an event tells the host. */
void stream_hang_up(struct qp *qp);
/* Send a terminate message, which quotes @culprit unless that is NULL. */
void stream_terminate(struct qp *qp, enum terminate_cause cause,
		      const struct segment *culprit);
/* Terminate the stream, and report the responder's error to software. */
void stream_refuse(struct qp *qp, enum terminate_cause cause,
		   const struct segment *culprit, struct error error);
void stream_take_terminate(struct qp *qp, u16 cause);

/* The peer has broken the protocol. */
static inline void stream_protocol_error(struct qp *qp,
					 enum terminate_cause cause,
					 const struct segment *culprit)
{
	stream_refuse(qp, cause, culprit, error_of(REASON_STREAM_PROTOCOL));
}

#endif
