/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a QP's change of state takes, in each mode. */
#ifndef TERN_TRANSITIONS_H
#define TERN_TRANSITIONS_H

#include <rdma/ib_verbs.h>

#include <tern/cmd.h>
#include <tern/regs.h>

enum tern_transition_flags {
	TERN_ALLOWED = BIT(0), /* succeeds, if only without effect */
	TERN_ENTERS = BIT(1), /* the QP takes the new state */
	TERN_COMMAND = BIT(2), /* the adapter is told */
	TERN_STOPS = BIT(3), /* all work is flushed from then on */
	TERN_RESTARTS = BIT(4), /* counters start again at 0 */
	TERN_BY_CM = BIT(5), /* for the connection manager alone */
};

struct tern_transition {
	u8 flags;
	u8 code; /* the adapter's name for the new state */
};

struct tern_transition tern_transition(enum tern_protocol protocol, bool wide,
				       enum ib_qp_state from,
				       enum ib_qp_state to);

#endif
