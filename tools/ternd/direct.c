// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "adapter.h"
#include "direct.h"
#include "responder.h"
#include "retry.h"
#include "srq.h"

#define CROWDED_PRICE 4

static bool addresses(const struct qp *from, const struct qp *to)
{
	const struct in6_addr *gid = av_source(to->adapter, &to->av);

	return gid && !memcmp(gid, from->av.dgid, sizeof(*gid)) &&
	       !memcmp(to->adapter->port.mac, from->av.dmac, ETH_ALEN) &&
	       from->dest_qpn == to->qpn;
}

static struct qp *roce_peer(struct qp *qp)
{
	struct adapter *adapter = fabric_find(qp->adapter->fabric, qp->av.dmac);
	struct qp *peer = adapter ? qp_find(adapter, qp->dest_qpn) : NULL;

	if (!peer || !addresses(qp, peer) || !addresses(peer, qp))
		return NULL;
	return peer;
}

static bool connects_to(const struct qp *from, const struct qp *to)
{
	return le32toh(from->tcp.peer_cookie) ==
		       (FIELD_PREP(COOKIE_ADAPTER, to->adapter->index) |
			to->qpn) &&
	       from->tcp.remote_addr == to->tcp.local_addr &&
	       from->tcp.remote_port == to->tcp.local_port &&
	       from->tcp.send_seq == to->tcp.recv_seq;
}

static struct qp *iwarp_peer(struct qp *qp)
{
	u32 cookie = le32toh(qp->tcp.peer_cookie);
	struct adapter *adapter =
		qp->adapter->fabric->adapters[FIELD_GET(COOKIE_ADAPTER, cookie)];
	struct qp *peer =
		adapter ? qp_find(adapter, FIELD_GET(COOKIE_QPN, cookie)) :
			  NULL;

	return peer && connects_to(qp, peer) && connects_to(peer, qp) ? peer :
									NULL;
}

struct qp *direct_peer(struct qp *qp)
{
	struct qp *peer = adapter_is_roce(qp->adapter) ? roce_peer(qp) :
							 iwarp_peer(qp);
	enum tern_qp_type type =
		qp->type == TERN_QP_XRC_SEND ? TERN_QP_XRC_RECV : qp->type;

	return qp_is_ready(peer, type) ? peer : NULL;
}

bool direct_is_allowed(const struct adapter *from, const struct adapter *to)
{
	return !from->fabric->wire_only && link_is_perfect(&from->link) &&
	       link_is_perfect(&to->link);
}

struct qp *direct_roce_peer(struct qp *qp)
{
	struct qp *peer = qp->adapter->fabric->wire_only ? NULL :
							   direct_peer(qp);

	return peer && direct_is_allowed(qp->adapter, peer->adapter) ? peer :
								       NULL;
}

/*
 * A QP that was not told its path MTU cannot be blamed for differing from its
 * peer's, so only two that were told must agree.
 */
bool direct_is_in_step(const struct qp *qp, const struct qp *peer)
{
	return peer->recv_psn == qp->send_psn &&
	       peer->responder.message.kind == MESSAGE_NONE &&
	       !peer->responder.refusal.status &&
	       (qp->mtu == peer->mtu || !qp->policy.mtu || !peer->policy.mtu);
}

static void stop_waiting(struct qp *qp)
{
	if (qp->direct.waiting_on)
		qp->direct.waiting_on->direct.waiter = NULL;
	qp->direct.waiting_on = NULL;
}

void direct_wake_waiter(struct qp *qp)
{
	struct qp *waiter = qp->direct.waiter;

	if (!waiter)
		return;
	stop_waiting(waiter);
	task_queue(qp_sched(qp), &waiter->task);
}

/* Without a limit on RNR retries, sleeping is the same and costs nothing. */
static void wait_for_receive(struct qp *qp, struct qp *peer, struct srq *srq)
{
	if (qp->policy.rnr_retry != TERN_RNR_FOREVER) {
		retry_after_rnr(qp, peer->policy.rnr_timer);
		return;
	}
	retry_progress(qp);
	stop_waiting(qp);
	direct_wake_waiter(peer);
	qp->direct.waiting_on = peer;
	peer->direct.waiter = qp;
	if (srq)
		task_park(&srq->waiters, &qp->task);
}

void direct_abandon(struct qp *qp)
{
	stop_waiting(qp);
	qp->direct.offset = 0;
	qp->direct.delayed = false;
}

static void count_traffic(struct adapter *from, struct adapter *to, u32 packets,
			  u64 bytes)
{
	from->stats[TERN_STAT_TX_PACKETS] += packets;
	from->stats[TERN_STAT_TX_BYTES] += bytes;
	to->stats[TERN_STAT_RX_PACKETS] += packets;
	to->stats[TERN_STAT_RX_BYTES] += bytes;
}

static void count_message(struct qp *qp, struct qp *peer,
			  const struct message *message)
{
	u32 packets = message_packets(message, qp->mtu);

	qp->adapter->counters[COUNT_DIRECT_MESSAGES]++;
	if (message_returns_data(message)) {
		count_traffic(qp->adapter, peer->adapter, 1, 0);
		count_traffic(peer->adapter, qp->adapter, packets,
			      message->length);
	} else {
		count_traffic(qp->adapter, peer->adapter, packets,
			      message->length);
	}
	qp->send_psn = psn_add(qp->send_psn, packets);
	peer->recv_psn = psn_add(peer->recv_psn, packets);
}

/* Returns the requester's own status; the responder's is in @verdict. */
static u8 move_data(const struct request *request, const struct buffer *remote,
		    u64 offset, u64 length, struct verdict *verdict)
{
	const struct message *message = &request->message;
	struct copy_faults faults;
	u64 original;

	if (message_is_atomic(message)) {
		*verdict = responder_atomic(message, remote, &original);
		return verdict->status || !message_returns_word(message) ?
			       0 :
			       requester_store_atomic(request, original);
	}
	if (message->kind == MESSAGE_READ) {
		faults = buffer_copy(&request->local, offset, remote, offset,
				     length);
		*verdict = responder_fault(message, faults.source);
		return requester_status(faults.target);
	}
	faults = buffer_copy(remote, offset, &request->local, offset, length);
	*verdict = responder_fault(message, faults.target);
	return requester_status(faults.source);
}

/* @status is the requester's own. */
static void conclude(struct qp *qp, struct qp *peer,
		     const struct request *request, u8 status,
		     struct verdict verdict)
{
	bool reliable = qp_is_reliable(qp);

	direct_abandon(qp);
	if (!status && reliable)
		status = verdict.status;
	if (!status)
		count_message(qp, peer, &request->message);
	if (!status && !verdict.status) {
		if (!message_returns_data(&request->message))
			polling_await_answer(peer);
		responder_finish(peer, &request->message);
	}
	/* In this order, because a QP can be its own peer. */
	requester_complete(qp, request, status);
	if (verdict.status)
		(reliable ? responder_refuse : responder_drop)(peer, verdict);
}

bool direct_carry(struct qp *qp, struct qp *peer, const struct request *request,
		  u64 *budget)
{
	const struct message *message = &request->message;
	/* What went to an earlier life of that QP does not count. */
	u64 offset = qp->direct.peer_connection == peer->connection ?
			     MIN(qp->direct.offset, message->length) :
			     0;
	/* Bytes cost more while other guests are spinning for their turn. */
	u64 price = qp->adapter->fabric->poller.count > 1 ? CROWDED_PRICE : 1;
	u64 length = MIN(message->length - offset, howmany(*budget, price));
	struct buffer remote;
	struct verdict verdict = responder_check(peer, message, &remote);
	u8 status = 0;

	responder_note_request(peer);
	if (verdict.status == STATUS_NOT_READY && qp_is_reliable(qp)) {
		wait_for_receive(qp, peer, responder_srq(peer, message));
		return false;
	}
	retry_progress(qp);
	if (message_is_atomic(message))
		length = message->length;
	if (!verdict.status)
		status = move_data(request, &remote, offset, length, &verdict);
	*budget -= MIN(length * price, *budget);
	if (!status && !verdict.status && offset + length < message->length) {
		qp->direct.offset = offset + length;
		qp->direct.peer_connection = peer->connection;
		return true;
	}
	conclude(qp, peer, request, status, verdict);
	return true;
}

enum fault direct_datagram(struct qp *qp, struct adapter *to,
			   const struct tern_av *av,
			   const struct packet *packet,
			   const struct buffer *payload)
{
	struct datagram datagram = { .source_qpn = qp->qpn,
				     .ipv6 = av_is_ipv6(av) };
	struct qp *peer = qp_find(to, packet->qpn & TERN_PSN_MASK);

	if (!gid_is_local(to, av->dgid)) {
		to->counters[COUNT_DROP_DESTINATION]++;
		return FAULT_NONE;
	}
	if (!qp_is_ready(peer, TERN_QP_UD)) {
		to->counters[COUNT_DROP_NO_QP]++;
		return FAULT_NONE;
	}
	qp->adapter->counters[COUNT_DIRECT_MESSAGES]++;
	count_traffic(qp->adapter, to, 1, packet->payload_length);
	ip_header_write(datagram.grh + TERN_GRH_SIZE -
				ip_header_size(datagram.ipv6),
			av_source(qp->adapter, av), av, IPPROTO_UDP,
			packet_udp_length(packet));
	return responder_datagram(peer, &packet->message, &datagram, payload);
}
