/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * When RoCEv2 may take the direct path. It does so only while packets would
 * tell nothing that a copy does not: both QPs are in this process and name each
 * other, both links are perfect, and the PSNs agree. Whatever is not in order
 * goes to the wire, which knows what to make of it.
 */
#ifndef TERND_TRANSPORT_ROCE_SHORTCUT_H
#define TERND_TRANSPORT_ROCE_SHORTCUT_H

#include "proto/packet.h"
#include "transport/direct.h"

extern const struct direct_ops roce_direct_ops;

/* Return the QP of this process that is connected with @qp both ways, or NULL. */
struct qp *roce_local_peer(struct qp *qp);
/* Return whether packets with this much payload may take the direct path. */
bool roce_direct_is_allowed(const struct endnode *from,
			    const struct endnode *to, u32 payload);
/* Return the local peer if the direct path is allowed at the QP's path MTU. */
struct qp *roce_direct_peer(struct qp *qp);
/* Return whether @peer would simply accept the next packet of @qp. */
bool roce_is_in_step(const struct qp *qp, const struct qp *peer);
/* Deliver what would be @packet. Return a violation of @payload. */
enum violation roce_direct_datagram(struct qp *qp, struct endnode *to,
				    const struct tern_av *av,
				    const struct packet *packet,
				    const struct buffer *payload);

#endif
