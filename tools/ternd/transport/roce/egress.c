// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "transport/roce/egress.h"

enum violation roce_send(struct qp *qp, const struct tern_av *av,
			 struct packet *packet, const struct buffer *memory,
			 u64 offset)
{
	struct endnode *node = endnode_of(qp);
	const struct in6_addr *source = av_source(&node->engine, av);
	bool is_response = packet->traits & IS_RESPONSE;
	struct queue_marks *marks = is_response ? &responder_of(qp)->marks :
						  &requester_of(qp)->marks;
	u8 frame[PACKET_MAX_FRAME], *payload;
	struct buffer target;
	enum violation violation;
	size_t length;

	/* With its address gone, a QP is as good as cut off. */
	if (!source) {
		node->engine.stats[TERN_STAT_TX_DROP_DISABLED]++;
		return VIOLATION_NONE;
	}
	packet->traits |= packet_service_traits(qp->traits->type);
	payload = packet_start(frame, packet, node->port.mac, source, av);
	if (packet->payload_length) {
		buffer_wrap(&target, payload, packet->payload_length);
		violation =
			buffer_copy(&target, 0, memory, offset, target.length)
				.source;
		if (violation)
			return violation;
	}
	length = packet_finish(frame, packet, payload);
	if (roce_drops_too_long(node, length))
		return VIOLATION_NONE;
	engine_count_sent(&node->engine, 1, packet->payload_length);
	node->counters[COUNT_WIRE_TX_PACKETS]++;
	link_send(&node->port.link, frame, length);
	marks->sent = node->port.link.held.backlog.queued;
	if (is_response)
		responder_of(qp)->answered_at = qp_sched(qp)->now;
	/* The switch leaves out the sender's port, whose QPs may be members. */
	if (mac_is_multicast(av->dmac))
		port_receive(&node->port, frame, length);
	return VIOLATION_NONE;
}

/* Return where the packets for @av wait, or NULL if not in this process. */
static struct backlog *target_backlog(const struct qp *qp,
				      const struct tern_av *av)
{
	struct endnode *peer = endnode_find(endnode_of(qp), av->dmac);

	if (!peer)
		return NULL;
	return endnode_takes_roce(peer) ? &peer->port.ingress.backlog :
					  &peer->port.netdev.backlog;
}

/*
 * A QP first waits for room at its target, and then on its link. When the link
 * calls it, it does not queue at the target again unless that has filled up.
 */
bool roce_admits(struct qp *qp, const struct tern_av *av)
{
	struct admission *admission = &roce_of(qp)->admission;
	struct waiter *waiter = &roce_of(qp)->waiter;
	struct backlog *link = &port_of(qp)->link.held.backlog;
	struct backlog *target = target_backlog(qp, av);
	bool called = link->waiters.served == waiter;

	if (admission->granted && admission->target == target)
		return true;
	if (waiter->list == &link->waiters)
		return false;
	if (target && (!called || backlog_is_full(target)) &&
	    !backlog_admits(target, waiter))
		return false;
	admission->granted = backlog_admits(link, waiter);
	admission->target = target;
	return admission->granted;
}

struct backlog *roce_guest_backlog(const struct qp *qp,
				   const struct tern_av *av)
{
	struct endnode *peer = endnode_find(endnode_of(qp), av->dmac);

	return peer && !endnode_takes_roce(peer) ? &peer->port.netdev.backlog :
						   NULL;
}

bool roce_guest_is_stuck(struct qp *qp, const struct tern_av *av)
{
	const struct backlog *backlog = roce_guest_backlog(qp, av);
	u64 before = requester_of(qp)->guest_drained;

	if (!backlog)
		return false;
	requester_of(qp)->guest_drained = backlog->drained;
	return backlog->drained == before && backlog->queued != before;
}
