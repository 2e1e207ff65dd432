/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The private state that the iWARP transports keep in a QP. */
#ifndef TERND_TRANSPORT_IWARP_STATE_H
#define TERND_TRANSPORT_IWARP_STATE_H

#include "proto/fpdu.h"
#include "transport/direct.h"
#include "transport/iwarp/pairing.h"
#include "transport/iwarp/tcp.h"

/* This is 537 ms, so that the retries outlast the set-up of a connection. */
#define IWARP_TIMEOUT 17

/**
 * struct rdmap_requester - The requester on a stream.
 * @sent: The bytes of the request that is being transmitted.
 * @immediate_due: That request's write has been sent, but not its immediate.
 * @fetched: The bytes that the oldest read has received.
 * @ready_read: The ready-to-receive message is a read, which is in flight.
 */
struct rdmap_requester {
	u32 sent;
	bool immediate_due;
	u32 fetched;
	bool ready_read;
};

/**
 * struct rdmap_responder - The responder on a stream.
 * @received: The bytes of the send that is under way.
 * @writing: The bytes of the write that is under way.
 * @written: The length of the last write, which an immediate reports.
 * @ready_send: The next send is the ready-to-receive message.
 * @responses: A ring of the responses that it owes. The first one allocates it.
 * @first: The index of the oldest response.
 * @count: The responses in the ring.
 * @sent: The bytes of the oldest response that have been sent.
 */
struct rdmap_responder {
	u32 received;
	u32 writing, written;
	bool ready_send;
	struct rdmap_response *responses;
	unsigned int first, count;
	u32 sent;
};

/**
 * struct rdmap_stream - A standard iWARP connection.
 * @qp: The QP that it serves.
 * @tcp: The TCP that carries it.
 * @socket: Its connection in @tcp.
 * @crc: Its FPDUs have a CRC.
 * @fpdu_size: The largest FPDU that it sends.
 * @send_msn: The next MSN that it sends on each untagged queue.
 * @recv_msn: The next MSN that it expects on each untagged queue.
 * @receiver: The task that takes FPDUs from @socket.
 * @waiter: The place of @receiver among those who wait for an SRQ.
 * @timer: Runs while it is muted, sends reminders, or lacks a receive.
 * @input: The bytes that have arrived. It is allocated while there are any.
 * @held: The number of those bytes.
 * @muted: It sends nothing, because the active side may not be ready.
 * @reply_arrived: The peer's TCP has acknowledged the MPA reply.
 * @reminders: The ready-to-receive messages to repeat while the peer is silent.
 * @requester_due: The requester, not the responder, sends the next message.
 * @requester: Its requester.
 * @responder: Its responder.
 *
 * It is freed when its QP stops. So whoever completes a request or takes a
 * segment must ask stream_of() again afterwards.
 */
struct rdmap_stream {
	struct qp *qp;
	struct tcp *tcp;
	struct tcp_stream *socket;
	bool crc;
	u32 fpdu_size;
	u32 send_msn[DDP_QUEUES], recv_msn[DDP_QUEUES];
	struct task receiver;
	struct waiter waiter;
	struct timer timer;
	u8 *input;
	u32 held;
	bool muted;
	bool reply_arrived;
	u8 reminders;
	bool requester_due;
	struct rdmap_requester requester;
	struct rdmap_responder responder;
};

/**
 * struct iwarp_state - All that the iWARP transports keep in a QP.
 * @direct: The progress of the direct path.
 * @pairing: The connection that the direct path stands in for.
 * @delayed: The requests before @delayed_pi have waited for the links' delay.
 * @delayed_pi: The SQ's producer index when that wait began.
 * @stream: The QP's standard connection, or NULL.
 */
struct iwarp_state {
	struct direct_state direct;
	struct pairing pairing;
	bool delayed;
	u16 delayed_pi;
	struct rdmap_stream *stream;
};

static inline struct iwarp_state *iwarp_of(const struct qp *qp)
{
	return container_of(direct_of(qp), struct iwarp_state, direct);
}

static inline struct rdmap_stream *stream_of(const struct qp *qp)
{
	return iwarp_of(qp)->stream;
}

#endif
