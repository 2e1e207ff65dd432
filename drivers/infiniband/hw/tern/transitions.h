/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What a change of a QP's state involves in each protocol. */
#ifndef TERN_TRANSITIONS_H
#define TERN_TRANSITIONS_H

#include "protocol.h"

struct tern_transition tern_roce_transition(enum ib_qp_state from,
					    enum ib_qp_state to,
					    bool resettable);
struct tern_transition tern_iwarp_transition(enum ib_qp_state from,
					     enum ib_qp_state to,
					     bool resettable);
struct tern_transition tern_compat_transition(enum ib_qp_state from,
					      enum ib_qp_state to,
					      bool resettable);

#endif
