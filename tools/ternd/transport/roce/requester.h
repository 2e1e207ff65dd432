/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The half of an RC requester that sends packets.
 *
 * RC recovers from loss by go-back-N. The responder takes packets only in the
 * order of their PSNs, and drops all that follow a lost one. The requester
 * keeps no copy of what it has sent, only three PSNs: the oldest that has no
 * acknowledgement, the next to send, and the first that it has never sent. To
 * go back, it sets the second to the first and rewinds the send window, which
 * offers the same requests again from the guest's memory. It goes back after a
 * sequence NAK, after an RNR NAK, when a response shows that an earlier one is
 * missing (an implied NAK), and when its timer expires.
 *
 * A window limits the packets in flight, because each loss costs all that
 * follow it. A NAK halves the window, a timeout cuts it to one packet, and each
 * acknowledged packet widens it by one.
 */
#ifndef TERND_TRANSPORT_ROCE_REQUESTER_H
#define TERND_TRANSPORT_ROCE_REQUESTER_H

#include "transport/roce/state.h"

/*
 * Send one packet of the request that the send window offers. Without
 * @may_start, a request is sent only if the wire has begun it. Return false if
 * the QP has to wait.
 */
bool rc_send_request(struct qp *qp, const struct request *request,
		     bool may_start, struct turn *turn);
/* The peer has already taken @packets of the outstanding requests. */
void rc_take_over(struct qp *qp, u32 packets);
/* Continue from the oldest packet that has not been acknowledged. */
void rc_go_back(struct qp *qp);
void rc_halve_window(struct qp *qp);
/* Allow only one packet in flight. */
void rc_close_window(struct qp *qp);

#endif
