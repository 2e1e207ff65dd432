/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What ternd counts for each adapter, beyond the interface's statistics. */
#ifndef TERND_COUNTERS_H
#define TERND_COUNTERS_H

#define ADAPTER_COUNTERS(X)                             \
	X(DIRECT_MESSAGES, "direct_messages")           \
	X(WIRE_TX_PACKETS, "wire_tx_packets")           \
	X(WIRE_RX_PACKETS, "wire_rx_packets")           \
	X(RETRANSMITS, "retransmits")                   \
	X(TIMEOUTS, "timeouts")                         \
	X(SEQUENCE_NAKS_SENT, "sequence_naks_sent")     \
	X(RNR_NAKS_SENT, "rnr_naks_sent")               \
	X(ERROR_NAKS_SENT, "error_naks_sent")           \
	X(DUPLICATE_REQUESTS, "duplicate_requests")     \
	X(DROP_LINK_DOWN, "drop_link_down")             \
	X(DROP_LOSS, "drop_loss")                       \
	X(DROP_QUEUE_FULL, "drop_queue_full")           \
	X(DROP_MALFORMED, "drop_malformed")             \
	X(DROP_ICRC, "drop_icrc")                       \
	X(DROP_OPCODE, "drop_opcode")                   \
	X(DROP_PKEY, "drop_pkey")                       \
	X(DROP_DESTINATION, "drop_destination")         \
	X(DROP_NO_QP, "drop_no_qp")                     \
	X(DROP_SOURCE, "drop_source")                   \
	X(DROP_QKEY, "drop_qkey")                       \
	X(DROP_NO_RECEIVE, "drop_no_receive")           \
	X(DROP_OUT_OF_SEQUENCE, "drop_out_of_sequence") \
	X(DROP_OUT_OF_WINDOW, "drop_out_of_window")

#define COUNTER_NUMBER(symbol, name) COUNT_##symbol,

enum counter {
	COUNT_NOTHING,
	ADAPTER_COUNTERS(COUNTER_NUMBER) COUNTERS
};

#endif
