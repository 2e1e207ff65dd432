/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The states of an iWARP connection, which the tracepoints also name. */
#ifndef TERN_CONN_STATES_H
#define TERN_CONN_STATES_H

enum tern_conn_state {
	TERN_CONN_NEW,
	TERN_CONN_CONNECTING, /* active: TCP's handshake */
	TERN_CONN_AWAIT_REPLY,
	TERN_CONN_AWAIT_REQUEST, /* passive: iw_cm knows nothing yet */
	TERN_CONN_AWAIT_DECISION, /* the consumer is to accept or reject */
	TERN_CONN_ESTABLISHED,
	TERN_CONN_CLOSED,
};

#endif
