/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 packets on their way out, and the room that they need. */
#ifndef TERND_TRANSPORT_ROCE_EGRESS_H
#define TERND_TRANSPORT_ROCE_EGRESS_H

#include "proto/packet.h"
#include "transport/roce/state.h"

/* The payload is at @offset of @memory. Return a violation of that memory. */
enum violation roce_send(struct qp *qp, const struct tern_av *av,
			 struct packet *packet, const struct buffer *memory,
			 u64 offset);
/* Return whether the QP may send to @av now. If not, it gets a later turn. */
bool roce_admits(struct qp *qp, const struct tern_av *av);
/* If a guest's own RoCE takes the packets for @av, return where they wait. */
struct backlog *roce_guest_backlog(const struct qp *qp,
				   const struct tern_av *av);
/* Return whether that guest has taken no packet since the QP last asked. */
bool roce_guest_is_stuck(struct qp *qp, const struct tern_av *av);

/* Take a packet off the budget, and return whether it is the turn's last. */
static inline bool roce_charge_packet(struct turn *turn)
{
	turn_charge(turn, TURN_BYTES / TURN_PACKETS - REQUEST_BYTES);
	return turn->budget <= REQUEST_BYTES;
}

static inline bool endnode_takes_roce(const struct endnode *node)
{
	return node->engine.objects && config_is_roce(node->engine.config);
}

static inline bool mac_is_multicast(const u8 *mac)
{
	return mac[0] & 1;
}

/* A netdev's MTU also limits the frames of its adapter. */
static inline bool roce_drops_too_long(struct endnode *node, size_t length)
{
	bool too_long = length - ETH_HLEN > node->engine.mtu;

	if (too_long)
		count_drop(node->counters, REASON_FRAME_TOO_LONG);
	return too_long;
}

#endif
