// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The tables of QP state changes, for each protocol. */
#include "transitions.h"

#define NR_STATES (IB_QPS_ERR + 1)

/* A change is accepted without effect, made without a command, or commanded. */
#define UNCHANGED { TERN_ALLOWED }
#define NO_COMMAND { TERN_ALLOWED | TERN_ENTERS }
#define COMMAND(code, flags) \
	{ TERN_ALLOWED | TERN_ENTERS | TERN_COMMAND | (flags), (code) }

#define ROCE(state) COMMAND(TERN_ROCE_##state, 0)
/* Any state can go to RESET and to ERR. */
#define ROCE_ROW(...)                                               \
	{ [IB_QPS_RESET] = COMMAND(TERN_ROCE_RESET, TERN_RESTARTS), \
	  [IB_QPS_ERR] = COMMAND(TERN_ROCE_ERROR, TERN_STOPS),      \
	  __VA_ARGS__ }

static const struct tern_transition tern_roce_table[NR_STATES][NR_STATES] = {
	[IB_QPS_RESET] = ROCE_ROW([IB_QPS_INIT] = ROCE(INIT)),
	[IB_QPS_INIT] =
		ROCE_ROW([IB_QPS_INIT] = ROCE(INIT), [IB_QPS_RTR] = ROCE(RTR)),
	[IB_QPS_RTR] = ROCE_ROW([IB_QPS_RTS] = ROCE(RTS)),
	[IB_QPS_RTS] =
		ROCE_ROW([IB_QPS_RTS] = ROCE(RTS), [IB_QPS_SQD] = ROCE(SQD)),
	[IB_QPS_SQD] =
		ROCE_ROW([IB_QPS_RTS] = ROCE(RTS), [IB_QPS_SQD] = ROCE(SQD)),
	[IB_QPS_SQE] = ROCE_ROW([IB_QPS_RTS] = ROCE(RTS)),
	[IB_QPS_ERR] = ROCE_ROW(),
};

/*
 * In iWARP mode RESET, INIT and RTR are all "idle" to the adapter, SQD is
 * "closing", and SQE is "terminate". iw_cm asks for SQD to disconnect and for
 * ERR to abort, in whatever state the QP is by then.
 */
#define IWARP_STOP(state) COMMAND(TERN_IWARP_##state, TERN_STOPS)
#define IWARP_IDLE                                                  \
	{                                                           \
		[IB_QPS_RESET] = NO_COMMAND,                        \
		[IB_QPS_INIT] = NO_COMMAND,                         \
		[IB_QPS_RTR] = NO_COMMAND,                          \
		[IB_QPS_RTS] = COMMAND(TERN_IWARP_RTS, TERN_BY_CM), \
		[IB_QPS_SQD] = UNCHANGED,                           \
		[IB_QPS_ERR] = IWARP_STOP(ERROR),                   \
	}

static const struct tern_transition tern_iwarp_table[NR_STATES][NR_STATES] = {
	[IB_QPS_RESET] = IWARP_IDLE,
	[IB_QPS_INIT] = IWARP_IDLE,
	[IB_QPS_RTR] = IWARP_IDLE,
	[IB_QPS_RTS] = {
		/* Programs that manage their own QPs repeat these steps. */
		[IB_QPS_INIT] = UNCHANGED,
		[IB_QPS_RTR] = UNCHANGED,
		[IB_QPS_RTS] = UNCHANGED,
		[IB_QPS_SQD] = IWARP_STOP(CLOSING),
		[IB_QPS_SQE] = IWARP_STOP(TERMINATE),
		[IB_QPS_ERR] = IWARP_STOP(ERROR),
	},
	[IB_QPS_SQD] = {
		[IB_QPS_RESET] = NO_COMMAND,
		[IB_QPS_INIT] = NO_COMMAND,
		[IB_QPS_SQD] = UNCHANGED,
		[IB_QPS_ERR] = IWARP_STOP(ERROR),
	},
	[IB_QPS_SQE] = {
		[IB_QPS_SQD] = UNCHANGED,
		[IB_QPS_SQE] = UNCHANGED,
		[IB_QPS_ERR] = NO_COMMAND,
	},
	[IB_QPS_ERR] = { [IB_QPS_SQD] = UNCHANGED, [IB_QPS_ERR] = UNCHANGED },
};

/*
 * Compat mode has the states of RoCEv2, and connects the QP on the way to RTR.
 * The adapter cannot pause a QP, so there is no SQD.
 */
static const struct tern_transition tern_compat_table[NR_STATES][NR_STATES] = {
	[IB_QPS_RESET] = {
		[IB_QPS_RESET] = UNCHANGED,
		[IB_QPS_INIT] = NO_COMMAND,
		[IB_QPS_ERR] = IWARP_STOP(ERROR),
	},
	[IB_QPS_INIT] = {
		[IB_QPS_INIT] = UNCHANGED,
		[IB_QPS_RTR] = COMMAND(TERN_IWARP_RTS, 0),
		[IB_QPS_ERR] = IWARP_STOP(ERROR),
	},
	[IB_QPS_RTR] = {
		[IB_QPS_RTS] = NO_COMMAND,
		[IB_QPS_ERR] = IWARP_STOP(ERROR),
	},
	[IB_QPS_RTS] = {
		[IB_QPS_RTS] = UNCHANGED,
		[IB_QPS_ERR] = IWARP_STOP(ERROR),
	},
	[IB_QPS_ERR] = { [IB_QPS_ERR] = UNCHANGED },
};

static struct tern_transition
tern_on_iwarp_adapter(const struct tern_transition table[NR_STATES][NR_STATES],
		      enum ib_qp_state from, enum ib_qp_state to,
		      bool resettable)
{
	if (from >= NR_STATES || to >= NR_STATES)
		return (struct tern_transition){};
	if (resettable && to == IB_QPS_RESET)
		return (struct tern_transition)COMMAND(TERN_IWARP_IDLE,
						       TERN_RESTARTS);
	return table[from][to];
}

/**
 * tern_roce_transition() - Look up a change of state in RoCEv2 mode.
 * @from: the QP's state
 * @to: the state that is asked for
 * @resettable: unused, because every RoCEv2 QP can be reset
 *
 * Return: the transition, which has no flags if the change is not allowed.
 */
struct tern_transition tern_roce_transition(enum ib_qp_state from,
					    enum ib_qp_state to,
					    bool resettable)
{
	if (from >= NR_STATES || to >= NR_STATES)
		return (struct tern_transition){};
	return tern_roce_table[from][to];
}

/**
 * tern_iwarp_transition() - Look up a change of state in iWARP mode.
 * @from: the QP's state
 * @to: the state that is asked for
 * @resettable: whether the adapter can restart the QP's queues
 *
 * Return: the transition, which has no flags if the change is not allowed.
 */
struct tern_transition tern_iwarp_transition(enum ib_qp_state from,
					     enum ib_qp_state to,
					     bool resettable)
{
	return tern_on_iwarp_adapter(tern_iwarp_table, from, to, resettable);
}

/**
 * tern_compat_transition() - Look up a change of state in compat mode.
 * @from: the QP's state
 * @to: the state that is asked for
 * @resettable: whether the adapter can restart the QP's queues
 *
 * Return: the transition, which has no flags if the change is not allowed.
 */
struct tern_transition tern_compat_transition(enum ib_qp_state from,
					      enum ib_qp_state to,
					      bool resettable)
{
	return tern_on_iwarp_adapter(tern_compat_table, from, to, resettable);
}
