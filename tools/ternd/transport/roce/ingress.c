// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "transport/roce/completer.h"
#include "transport/roce/egress.h"
#include "transport/roce/ingress.h"
#include "transport/roce/responder.h"
#include "verbs/responder.h"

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

/* This function and the next return why the packet is dropped, if it is. */
static enum reason dispatch_to_group(struct endnode *node,
				     struct packet *packet)
{
	const struct group *group =
		group_find(&node->engine, &packet->ip.destination);

	if (!group || packet->qpn != TERN_MULTICAST_QPN ||
	    packet_target_type(packet) != TERN_QP_UD)
		return REASON_DESTINATION;
	engine_count_received(&node->engine, 1, packet->payload_length);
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

	if (mac_is_multicast(mac))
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

	engine_count_received(&node->engine, 1, packet->payload_length);
	if (type == TERN_QP_UD) {
		take_datagram(qp, packet);
		return REASON_NONE;
	}
	if (packet->traits & IS_RESPONSE)
		rc_take_response(qp, packet);
	else if (qp->traits->reliable)
		rc_take_request(qp, packet);
	else
		uc_take_request(qp, packet);
	/* Its turn comes after this batch, which coalesces acknowledgements. */
	qp_schedule(qp);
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

/* Return false if the ingress has no room. */
static bool queue_packet(struct endnode *node, const u8 *frame, size_t length)
{
	bool is_response;
	struct qp *qp = qp_find(&node->engine,
				packet_peek(frame, length, &is_response));

	if (!frame_queue_add(&node->port.ingress, frame, length, 0))
		return false;
	task_queue(node->engine.group->sched, &node->receiver);
	if (qp)
		(is_response ? &requester_of(qp)->marks :
			       &responder_of(qp)->marks)
			->received = node->port.ingress.backlog.queued;
	return true;
}

void roce_ingress_reset(struct endnode *node)
{
	task_cancel(&node->receiver);
	frame_queue_clear(&node->port.ingress);
}

bool roce_ingress_claims(struct endnode *node, const u8 *frame, size_t length)
{
	if (!endnode_takes_roce(node) || !frame_is_roce(frame, length))
		return false;
	if (!roce_drops_too_long(node, length) &&
	    !queue_packet(node, frame, length))
		count_drop(node->counters, REASON_QUEUE_FULL);
	return true;
}

void roce_ingress_init(struct endnode *node)
{
	node->receiver.run = receive_frames;
}
