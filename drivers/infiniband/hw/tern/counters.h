/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the driver counts, beside the adapter's own statistics. */
#ifndef TERN_COUNTERS_H
#define TERN_COUNTERS_H

enum tern_counter {
	TERN_COMMAND_ERRORS,
	TERN_ASYNC_ERRORS,
	TERN_COMPLETION_ERRORS,
	TERN_MISSED_INTERRUPTS,
	/* These count what the driver has rejected from the adapter. */
	TERN_BAD_COMMAND_REPLIES,
	TERN_BAD_COMPLETIONS,
	TERN_STRAY_EVENTS,
	/* These count how iWARP connections began and ended. */
	TERN_CM_CONNECTED,
	TERN_CM_ACCEPTED,
	TERN_CM_REJECTS_SENT,
	TERN_CM_REJECTS_RECEIVED,
	TERN_CM_TIMEOUTS,
	TERN_CM_BAD_FRAMES,
	TERN_CM_ABORTED,
	TERN_CM_CLOSED,
	TERN_COUNTERS,
	/* In compat mode, these take their place and count the packets of QP 1. */
	TERN_GSI_SENT = TERN_CM_CONNECTED,
	TERN_GSI_UNSENT,
	TERN_GSI_RECEIVED,
	TERN_GSI_MALFORMED,
	TERN_GSI_BAD_ICRC,
	TERN_GSI_MISDIRECTED,
	TERN_GSI_NO_RECEIVE,
	TERN_GSI_COUNTERS
};

#endif
