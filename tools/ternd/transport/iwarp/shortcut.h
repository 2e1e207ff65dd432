/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * iWARP between two adapters of this process, where the direct path stands in
 * for the adapter's own dialect. Every iWARP QP has this transport, except while
 * it has a standard stream.
 */
#ifndef TERND_TRANSPORT_IWARP_SHORTCUT_H
#define TERND_TRANSPORT_IWARP_SHORTCUT_H

#include "transport/iwarp/pairing.h"
#include "verbs/qp.h"

extern const struct transport_ops iwarp_shortcut;

/* Move the QP to RTS. It holds its requests until its peer has connected too. */
void iwarp_connect(struct qp *qp, struct pairing_table *table,
		   const struct tern_cmd_modify_iwarp *command);

#endif
