// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "transport/roce/responder.h"
#include "transport/roce/shortcut.h"
#include "verbs/responder.h"

static void count_nak(struct qp *qp, enum reason reason)
{
	qp->engine->counters[reason == REASON_NO_RECEIVE ?
				     COUNT_RNR_NAKS_SENT :
				     COUNT_ERROR_NAKS_SENT]++;
}

const struct direct_ops roce_direct_ops = {
	.taken = roce_responder_skip,
	.refused = count_nak,
};

static bool addresses(const struct qp *from, const struct qp *to)
{
	const struct in6_addr *gid = av_source(to->engine, &to->av);

	return gid && !memcmp(gid, from->av.dgid, sizeof(*gid)) &&
	       !memcmp(port_of(to)->mac, from->av.dmac, ETH_ALEN) &&
	       from->dest_qpn == to->qpn;
}

struct qp *roce_local_peer(struct qp *qp)
{
	struct endnode *node = endnode_find(endnode_of(qp), qp->av.dmac);
	struct qp *peer = node ? qp_find(&node->engine, qp->dest_qpn) : NULL;

	if (!qp_is_ready(peer, qp->traits->peer_type) || !addresses(qp, peer) ||
	    !addresses(peer, qp))
		return NULL;
	return peer;
}

bool roce_direct_is_allowed(const struct endnode *from,
			    const struct endnode *to, u32 payload)
{
	return !from->engine.config->wire_only &&
	       link_is_perfect(&from->port.link) &&
	       link_is_perfect(&to->port.link) &&
	       payload + ROCE_HEADER_ROOM <=
		       MIN(from->engine.mtu, to->engine.mtu);
}

struct qp *roce_direct_peer(struct qp *qp)
{
	struct qp *peer = qp->engine->config->wire_only ? NULL :
							  roce_local_peer(qp);

	return peer && roce_direct_is_allowed(endnode_of(qp), endnode_of(peer),
					      qp->mtu) ?
		       peer :
		       NULL;
}

/*
 * A QP that was not told its path MTU cannot be blamed for differing from its
 * peer's, so only two that were told must agree.
 */
bool roce_is_in_step(const struct qp *qp, const struct qp *peer)
{
	return roce_responder_expects(peer, psn_add(qp->send_psn,
						    direct_of(qp)->packets)) &&
	       (qp->mtu == peer->mtu || !qp->policy.mtu || !peer->policy.mtu);
}

enum violation roce_direct_datagram(struct qp *qp, struct endnode *to,
				    const struct tern_av *av,
				    const struct packet *packet,
				    const struct buffer *payload)
{
	struct datagram datagram = { .source_qpn = qp->qpn,
				     .ipv6 = av_is_ipv6(av) };
	struct qp *peer = qp_find(&to->engine, packet->qpn & TERN_PSN_MASK);

	if (!gid_is_local(&to->engine, av->dgid)) {
		count_drop(to->counters, REASON_DESTINATION);
		return VIOLATION_NONE;
	}
	if (!qp_is_ready(peer, TERN_QP_UD)) {
		count_drop(to->counters, REASON_NO_QP);
		return VIOLATION_NONE;
	}
	qp->engine->counters[COUNT_DIRECT_MESSAGES]++;
	direct_count(qp->engine, &to->engine, 1, packet->payload_length);
	ip_header_write(datagram.grh + TERN_GRH_SIZE -
				ip_header_size(datagram.ipv6),
			av_source(qp->engine, av), av, IPPROTO_UDP,
			packet_udp_length(packet));
	return responder_datagram(peer, &packet->message, &datagram, payload);
}
