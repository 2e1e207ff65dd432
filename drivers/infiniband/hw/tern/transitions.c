// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transitions.h"

#define NR_STATES (IB_QPS_ERR + 1)

#define STAY { TERN_ALLOWED }
#define NOTE { TERN_ALLOWED | TERN_ENTERS }
#define TELL(code, flags) \
	{ TERN_ALLOWED | TERN_ENTERS | TERN_COMMAND | (flags), (code) }

#define ROCE(state) [IB_QPS_##state] = TELL(TERN_ROCE_##state, 0)
#define ROCE_RESET [IB_QPS_RESET] = TELL(TERN_ROCE_RESET, TERN_RESTARTS)
#define ROCE_ERR [IB_QPS_ERR] = TELL(TERN_ROCE_ERROR, TERN_STOPS)

static const struct tern_transition tern_roce_table[NR_STATES][NR_STATES] = {
	[IB_QPS_RESET] = { ROCE_RESET, ROCE_ERR, ROCE(INIT) },
	[IB_QPS_INIT] = { ROCE_RESET, ROCE_ERR, ROCE(INIT), ROCE(RTR) },
	[IB_QPS_RTR] = { ROCE_RESET, ROCE_ERR, ROCE(RTS) },
	[IB_QPS_RTS] = { ROCE_RESET, ROCE_ERR, ROCE(RTS), ROCE(SQD) },
	[IB_QPS_SQD] = { ROCE_RESET, ROCE_ERR, ROCE(RTS), ROCE(SQD) },
	[IB_QPS_SQE] = { ROCE_RESET, ROCE_ERR, ROCE(RTS) },
	[IB_QPS_ERR] = { ROCE_RESET, ROCE_ERR },
};

/*
 * In iWARP mode RESET, INIT and RTR are all "idle" to the adapter, SQD is
 * "closing", and SQE is "terminate". iw_cm asks for SQD to disconnect and for
 * ERR to abort, in whatever state the QP is by then.
 */
#define IWARP_STOP(state, code) [IB_QPS_##state] = TELL(code, TERN_STOPS)
#define IWARP_ERR IWARP_STOP(ERR, TERN_IWARP_ERROR)
#define IWARP_IDLE                                                  \
	{                                                           \
		[IB_QPS_RESET] = NOTE,                              \
		[IB_QPS_INIT] = NOTE,                               \
		[IB_QPS_RTR] = NOTE,                                \
		[IB_QPS_RTS] = TELL(TERN_IWARP_RTS, TERN_BY_CM),    \
		[IB_QPS_SQD] = STAY,                                \
		IWARP_ERR,                                          \
	}

static const struct tern_transition tern_iwarp_table[NR_STATES][NR_STATES] = {
	[IB_QPS_RESET] = IWARP_IDLE,
	[IB_QPS_INIT] = IWARP_IDLE,
	[IB_QPS_RTR] = IWARP_IDLE,
	[IB_QPS_RTS] = {
		/* Programs that manage their own QPs repeat these steps. */
		[IB_QPS_INIT] = STAY,
		[IB_QPS_RTR] = STAY,
		[IB_QPS_RTS] = STAY,
		IWARP_STOP(SQD, TERN_IWARP_CLOSING),
		IWARP_STOP(SQE, TERN_IWARP_TERMINATE),
		IWARP_ERR,
	},
	[IB_QPS_SQD] = {
		[IB_QPS_RESET] = NOTE,
		[IB_QPS_INIT] = NOTE,
		[IB_QPS_SQD] = STAY,
		IWARP_ERR,
	},
	[IB_QPS_SQE] = {
		[IB_QPS_SQD] = STAY,
		[IB_QPS_SQE] = STAY,
		[IB_QPS_ERR] = NOTE,
	},
	[IB_QPS_ERR] = { [IB_QPS_SQD] = STAY, [IB_QPS_ERR] = STAY },
};

/* The result has no flags if the change is not allowed. */
struct tern_transition tern_transition(enum tern_protocol protocol,
				       enum ib_qp_state from,
				       enum ib_qp_state to)
{
	if (from >= NR_STATES || to >= NR_STATES)
		return (struct tern_transition){};
	return protocol == TERN_PROTOCOL_ROCE ? tern_roce_table[from][to] :
						tern_iwarp_table[from][to];
}
