// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "base/counters.h"

const char *const counter_names[COUNTERS] = {
	[COUNT_DIRECT_MESSAGES] = "direct_messages",
	[COUNT_WIRE_TX_PACKETS] = "wire_tx_packets",
	[COUNT_WIRE_RX_PACKETS] = "wire_rx_packets",
	[COUNT_RETRANSMITS] = "retransmits",
	[COUNT_TIMEOUTS] = "timeouts",
	[COUNT_SEQUENCE_NAKS_SENT] = "sequence_naks_sent",
	[COUNT_RNR_NAKS_SENT] = "rnr_naks_sent",
	[COUNT_ERROR_NAKS_SENT] = "error_naks_sent",
	[COUNT_DUPLICATE_REQUESTS] = "duplicate_requests",
	[COUNT_TERMINATES_SENT] = "terminates_sent",
	[COUNT_TERMINATES_RECEIVED] = "terminates_received",
	[COUNT_FAULTS_INJECTED] = "faults_injected",
	[COUNT_REPEATED_ARMS] = "repeated_arms",
	[COUNT_UNPROVEN] = "unproven",
	[COUNT_DROP_LINK_DOWN] = "drop_link_down",
	[COUNT_DROP_LOSS] = "drop_loss",
	[COUNT_DROP_QUEUE_FULL] = "drop_queue_full",
	[COUNT_DROP_TOO_LONG] = "drop_too_long",
	[COUNT_DROP_MALFORMED] = "drop_malformed",
	[COUNT_DROP_ICRC] = "drop_icrc",
	[COUNT_DROP_OPCODE] = "drop_opcode",
	[COUNT_DROP_PKEY] = "drop_pkey",
	[COUNT_DROP_DESTINATION] = "drop_destination",
	[COUNT_DROP_REFUSED] = "drop_refused",
	[COUNT_DROP_NO_QP] = "drop_no_qp",
	[COUNT_DROP_SOURCE] = "drop_source",
	[COUNT_DROP_QKEY] = "drop_qkey",
	[COUNT_DROP_NO_RECEIVE] = "drop_no_receive",
	[COUNT_DROP_OUT_OF_SEQUENCE] = "drop_out_of_sequence",
	[COUNT_DROP_OUT_OF_WINDOW] = "drop_out_of_window",
};

/* A reason that is not listed counts as COUNT_DROP_REFUSED. */
static const enum counter drop_counters[REASONS] = {
	[REASON_NO_RECEIVE] = COUNT_DROP_NO_RECEIVE,
	[REASON_RECEIVE_TOO_SHORT] = COUNT_DROP_NO_RECEIVE,
	[REASON_UNEXPECTED_RESPONSE] = COUNT_DROP_MALFORMED,
	[REASON_RESPONSE_LENGTH] = COUNT_DROP_MALFORMED,
	[REASON_LINK_DOWN] = COUNT_DROP_LINK_DOWN,
	[REASON_LOSS] = COUNT_DROP_LOSS,
	[REASON_QUEUE_FULL] = COUNT_DROP_QUEUE_FULL,
	[REASON_FRAME_TOO_LONG] = COUNT_DROP_TOO_LONG,
	[REASON_MALFORMED_PACKET] = COUNT_DROP_MALFORMED,
	[REASON_ICRC] = COUNT_DROP_ICRC,
	[REASON_UNKNOWN_OPCODE] = COUNT_DROP_OPCODE,
	[REASON_PKEY] = COUNT_DROP_PKEY,
	[REASON_DESTINATION] = COUNT_DROP_DESTINATION,
	[REASON_NO_QP] = COUNT_DROP_NO_QP,
	[REASON_SOURCE] = COUNT_DROP_SOURCE,
	[REASON_QKEY] = COUNT_DROP_QKEY,
	[REASON_OUT_OF_SEQUENCE] = COUNT_DROP_OUT_OF_SEQUENCE,
	[REASON_OUT_OF_WINDOW] = COUNT_DROP_OUT_OF_WINDOW,
};

void count_drop(u64 counters[COUNTERS], enum reason reason)
{
	counters[drop_counters[reason] ?: COUNT_DROP_REFUSED]++;
}
