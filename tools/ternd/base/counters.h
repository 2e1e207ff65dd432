/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What ternd counts for each adapter, beyond the interface's statistics. */
#ifndef TERND_BASE_COUNTERS_H
#define TERND_BASE_COUNTERS_H

#include "base/reason.h"
#include "base/util.h"

enum counter {
	COUNT_DIRECT_MESSAGES,
	COUNT_WIRE_TX_PACKETS,
	COUNT_WIRE_RX_PACKETS,
	COUNT_RETRANSMITS,
	COUNT_TIMEOUTS,
	COUNT_SEQUENCE_NAKS_SENT,
	COUNT_RNR_NAKS_SENT,
	COUNT_ERROR_NAKS_SENT,
	COUNT_DUPLICATE_REQUESTS,
	COUNT_TERMINATES_SENT,
	COUNT_TERMINATES_RECEIVED,
	COUNT_FAULTS_INJECTED,
	COUNT_REPEATED_ARMS,
	COUNT_UNPROVEN,
	COUNT_DROP_LINK_DOWN,
	COUNT_DROP_LOSS,
	COUNT_DROP_QUEUE_FULL,
	COUNT_DROP_TOO_LONG,
	COUNT_DROP_MALFORMED,
	COUNT_DROP_ICRC,
	COUNT_DROP_OPCODE,
	COUNT_DROP_PKEY,
	COUNT_DROP_DESTINATION,
	COUNT_DROP_NO_QP,
	COUNT_DROP_SOURCE,
	COUNT_DROP_QKEY,
	COUNT_DROP_NO_RECEIVE,
	COUNT_DROP_REFUSED,
	COUNT_DROP_OUT_OF_SEQUENCE,
	COUNT_DROP_OUT_OF_WINDOW,
	COUNTERS
};
/* These are the names under which ternctl lists the counters. */
extern const char *const counter_names[COUNTERS];

/* Every frame, packet or unreliable message that is dropped passes here. */
void count_drop(u64 counters[COUNTERS], enum reason reason);

#endif
