// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "transport/endnode.h"
#include "transport/iwarp/tcp.h"
#include "transport/roce/wire.h"
#include "verbs/responder.h"

static bool takes_packets(const struct endnode *node)
{
	return node->engine.objects && config_is_roce(node->engine.config);
}

static bool is_multicast(const u8 *mac)
{
	return mac[0] & 1;
}

/* A netdev's MTU also limits the frames of its adapter. */
static bool drops_too_long(struct endnode *node, size_t length)
{
	bool too_long = length - ETH_HLEN > node->engine.mtu;

	if (too_long)
		count_drop(node->counters, REASON_FRAME_TOO_LONG);
	return too_long;
}

enum violation wire_send(struct qp *qp, const struct tern_av *av,
			 struct packet *packet, const struct buffer *memory,
			 u64 offset)
{
	struct endnode *node = endnode_of(qp);
	const struct in6_addr *source = av_source(&node->engine, av);
	bool is_response = packet->traits & IS_RESPONSE;
	struct queue_marks *marks = is_response ? &qp->responder.marks :
						  &qp->requester.marks;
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
	if (drops_too_long(node, length))
		return VIOLATION_NONE;
	node->engine.stats[TERN_STAT_TX_PACKETS]++;
	node->engine.stats[TERN_STAT_TX_BYTES] += packet->payload_length;
	node->counters[COUNT_WIRE_TX_PACKETS]++;
	link_send(&node->port.link, frame, length);
	marks->sent = node->port.link.held.backlog.queued;
	if (is_response)
		qp->responder.answered_at = qp_sched(qp)->now;
	/* The switch leaves out the sender's port, whose QPs may be members. */
	if (is_multicast(av->dmac))
		port_receive(&node->port, frame, length);
	return VIOLATION_NONE;
}

/* Where packets for @av wait, if that is in this process; or NULL. */
static struct backlog *target_backlog(const struct qp *qp,
				      const struct tern_av *av)
{
	struct endnode *peer = endnode_find(endnode_of(qp), av->dmac);

	if (!peer)
		return NULL;
	return takes_packets(peer) ? &peer->port.ingress.backlog :
				     &peer->port.netdev.backlog;
}

/*
 * A QP first waits for room at its target, and then on its link. When the link
 * calls it, it does not queue at the target again unless that has filled up.
 */
bool wire_admits(struct qp *qp, const struct tern_av *av, struct turn *turn)
{
	struct backlog *link = &port_of(qp)->link.held.backlog;
	struct backlog *target = target_backlog(qp, av);
	bool called = link->waiters.served == &qp->waiter;

	if (turn->admitted && turn->target == target)
		return true;
	if (qp->waiter.list == &link->waiters)
		return false;
	if (target && (!called || backlog_is_full(target)) &&
	    !backlog_admits(target, &qp->waiter))
		return false;
	turn->admitted = backlog_admits(link, &qp->waiter);
	turn->target = target;
	return turn->admitted;
}

struct backlog *wire_guest_backlog(const struct qp *qp,
				   const struct tern_av *av)
{
	struct endnode *peer = endnode_find(endnode_of(qp), av->dmac);

	return peer && !takes_packets(peer) ? &peer->port.netdev.backlog : NULL;
}

bool wire_guest_is_stuck(struct qp *qp, const struct tern_av *av)
{
	const struct backlog *backlog = wire_guest_backlog(qp, av);
	u64 before = qp->requester.drained;

	if (!backlog)
		return false;
	qp->requester.drained = backlog->drained;
	return backlog->drained == before && backlog->queued != before;
}

static void take_datagram(struct qp *qp, struct packet *packet)
{
	size_t ip_size = ip_header_size(packet->ip.ipv6);
	struct datagram datagram = { .source_qpn = packet->source_qpn,
				     .ipv6 = packet->ip.ipv6 };
	struct buffer payload;

	memcpy(datagram.grh + TERN_GRH_SIZE - ip_size, packet->ip.header,
	       ip_size);
	packet->message.length = packet->payload_length;
	buffer_wrap(&payload, packet->payload, packet->payload_length);
	responder_datagram(qp, &packet->message, &datagram, &payload);
}

static void count_packet(struct endnode *node, const struct packet *packet)
{
	node->engine.stats[TERN_STAT_RX_PACKETS]++;
	node->engine.stats[TERN_STAT_RX_BYTES] += packet->payload_length;
}

/* This and the next return why the packet is dropped, if that is so. */
static enum reason dispatch_to_group(struct endnode *node,
				     struct packet *packet)
{
	const struct group *group =
		group_find(&node->engine, &packet->ip.destination);

	if (!group || packet->qpn != TERN_MULTICAST_QPN ||
	    packet_target_type(packet) != TERN_QP_UD)
		return REASON_DESTINATION;
	count_packet(node, packet);
	for (u32 i = 0; i < group->count; i++) {
		struct qp *qp = qp_find(&node->engine, group->qpns[i]);

		if (qp_is_ready(qp, TERN_QP_UD))
			take_datagram(qp, packet);
	}
	return REASON_NONE;
}

static enum reason dispatch(struct endnode *node, const u8 *mac,
			    struct packet *packet)
{
	struct qp *qp = qp_find(&node->engine, packet->qpn);
	enum tern_qp_type type = packet_target_type(packet);
	const struct in6_addr *own;

	if (is_multicast(mac))
		return dispatch_to_group(node, packet);
	if (memcmp(mac, node->port.mac, ETH_ALEN) != 0 ||
	    !gid_is_local(&node->engine, &packet->ip.destination))
		return REASON_DESTINATION;
	if (!qp_is_ready(qp, type))
		return REASON_NO_QP;
	own = av_source(&node->engine, &qp->av);
	if (type != TERN_QP_UD &&
	    (!own || !IN6_ARE_ADDR_EQUAL(own, &packet->ip.destination) ||
	     memcmp(qp->av.dgid, &packet->ip.source, sizeof(qp->av.dgid)) != 0))
		return REASON_SOURCE;

	count_packet(node, packet);
	if (type == TERN_QP_UD) {
		take_datagram(qp, packet);
		return REASON_NONE;
	}
	if (packet->traits & IS_RESPONSE)
		wire_take_response(qp, packet);
	else
		wire_take_request(qp, packet);
	/* Its turn comes after this batch, which coalesces acknowledgements. */
	task_queue(node->engine.group->sched, &qp->task);
	return REASON_NONE;
}

static void receive_frames(struct task *task)
{
	struct endnode *node = container_of(task, struct endnode, receiver);

	for (int i = 0; i < FRAMES_PER_TURN; i++) {
		struct frame *frame = frame_queue_take(&node->port.ingress);
		struct packet packet;
		enum reason drop;

		if (!frame)
			return;
		node->counters[COUNT_WIRE_RX_PACKETS]++;
		drop = packet_parse(frame->bytes, frame->length, &packet);
		if (!drop)
			drop = dispatch(node, frame->bytes, &packet);
		if (drop)
			count_drop(node->counters, drop);
		free(frame);
	}
	task_queue(node->engine.group->sched, task);
}

/* Returns false if the ingress has no room. */
static bool queue_packet(struct endnode *node, const u8 *frame, size_t length)
{
	bool is_response;
	struct qp *qp = qp_find(&node->engine,
				packet_peek(frame, length, &is_response));

	if (!frame_queue_add(&node->port.ingress, frame, length, 0))
		return false;
	task_queue(node->engine.group->sched, &node->receiver);
	if (qp)
		(is_response ? &qp->requester.marks : &qp->responder.marks)
			->received = node->port.ingress.backlog.queued;
	return true;
}

void wire_reset(struct endnode *node)
{
	task_cancel(&node->receiver);
	frame_queue_clear(&node->port.ingress);
}

bool wire_claims(struct endnode *node, const u8 *frame, size_t length)
{
	if (!takes_packets(node) || !frame_is_roce(frame, length))
		return false;
	if (!drops_too_long(node, length) && !queue_packet(node, frame, length))
		count_drop(node->counters, REASON_QUEUE_FULL);
	return true;
}

void wire_init(struct endnode *node)
{
	node->receiver.run = receive_frames;
}
