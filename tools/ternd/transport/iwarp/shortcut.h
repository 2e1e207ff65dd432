/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * iWARP between two adapters of this process. The drivers exchange cookies that
 * name their QPs, and the direct path stands in for the TCP connection. Every
 * iWARP QP has this transport, except while it has a standard stream.
 */
#ifndef TERND_TRANSPORT_IWARP_SHORTCUT_H
#define TERND_TRANSPORT_IWARP_SHORTCUT_H

#include "verbs/qp.h"

extern const struct transport_ops iwarp_shortcut;

/* Return the cookie by which a peer names the QP. */
u32 iwarp_cookie(const struct qp *qp);
/* Move the QP to RTS, with the peer that @connection names. */
void iwarp_connect(struct qp *qp, const struct tern_connection *connection);

#endif
