/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Standard iWARP: a QP's messages as FPDUs on a TCP stream.
 *
 * The guest's kernel opens the TCP connection and exchanges the MPA frames.
 * Its driver then hands the connection over: a command carries the addresses,
 * the sequence numbers, the options, and the bytes that the socket had not yet
 * sent or read. ternd continues the connection from that state in a TCP of its
 * own, and from then on the port steers the connection's frames past the netdev
 * in both directions. So the guest's socket hears nothing more, and an event
 * must tell the driver when the connection ends.
 */
#ifndef TERND_TRANSPORT_IWARP_STREAM_H
#define TERND_TRANSPORT_IWARP_STREAM_H

#include "transport/iwarp/tcp.h"
#include "verbs/qp.h"

/* Take the connection over, and move the QP to RTS. Return false on failure. */
bool stream_connect(struct qp *qp, struct tcp *tcp,
		    const struct tern_cmd_stream *body);

#endif
