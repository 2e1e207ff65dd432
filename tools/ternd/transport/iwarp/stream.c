// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/iwarp/egress.h"
#include "transport/iwarp/ingress.h"
#include "transport/iwarp/requester.h"
#include "transport/iwarp/responder.h"
#include "transport/iwarp/stream.h"
#include "transport/iwarp/termination.h"
#include "verbs/qp_state.h"

/* An FPDU leaves room for all of TCP's options, so that it fits one segment. */
#define MAX_TCP_OPTIONS 40
#define START_PERIOD (200 * NSEC_PER_MSEC)
#define REMINDERS 5

/* Requests and responses alternate, and no message interrupts another. */
static bool send_segment(struct qp *qp)
{
	struct rdmap_stream *stream = stream_of(qp);
	bool may_respond = stream->responder.count && !stream->requester.sent &&
			   !stream->requester.immediate_due;

	if (may_respond && (stream->responder.sent || !stream->requester_due)) {
		stream->requester_due = true;
		stream_respond(qp);
		return true;
	}
	stream->requester_due = false;
	return stream_send_request(qp) || may_respond;
}

static void take_turn(struct qp *qp, struct turn *turn)
{
	for (int i = 0; i < TURN_PACKETS; i++) {
		struct rdmap_stream *stream = stream_of(qp);

		if (!stream || stream->muted ||
		    !stream->tcp->has_room(stream->socket) || !send_segment(qp))
			return;
	}
	qp_schedule(qp);
}

static void receive_posted(struct qp *qp)
{
	task_queue(qp_sched(qp), &stream_of(qp)->receiver);
}

static void stop(struct qp *qp, enum stop_cause cause)
{
	if (cause == STOP_FAILED)
		stream_terminate(qp, CAUSE_LOCAL, NULL);
	else
		stream_close(qp);
}

/* TCP does the retries, and the requester's state goes with the stream. */
static const struct transport_ops stream_transport = {
	.default_timeout = IWARP_TIMEOUT,
	.take_turn = take_turn,
	.receive_posted = receive_posted,
	.stop = stop,
};

/*
 * Without a ready-to-receive message, MPA has the passive side wait for the
 * first FPDU. Programs whose server speaks first would wait for ever, so it is
 * enough that the peer has had the reply for a whole period.
 */
static void time_out(struct timer *timer)
{
	struct rdmap_stream *stream =
		container_of(timer, struct rdmap_stream, timer);
	struct qp *qp = stream->qp;
	struct segment segment;

	if (stream->reminders) {
		stream_remind(stream);
		if (--stream->reminders)
			timer_start(qp_sched(qp), timer,
				    START_PERIOD
					    << (REMINDERS - stream->reminders));
	} else if (!stream->muted) {
		fpdu_parse(stream->input, false, &segment);
		stream_protocol_error(qp, CAUSE_NO_BUFFER, &segment);
	} else if (stream->reply_arrived) {
		stream->muted = false;
		qp_schedule(qp);
	} else {
		stream->reply_arrived =
			stream->tcp->is_acknowledged(stream->socket);
		timer_start(qp_sched(qp), timer, START_PERIOD);
	}
}

static bool open_stream(struct rdmap_stream *stream,
			const struct tern_cmd_stream *body)
{

	size_t size = le16toh(body->unsent) + le32toh(body->unread);
	u8 *bytes = malloc(size + 1);

	if (bytes && dma_read(stream->qp->engine->space, le64toh(body->bytes),
			      bytes, size))
		stream->socket = stream->tcp->open(stream->tcp,
						   port_of(stream->qp), body,
						   bytes, &stream->receiver);
	free(bytes);
	return stream->socket;
}

static void start(struct rdmap_stream *stream,
		  const struct tern_cmd_stream *body)
{
	u32 flags = le32toh(body->flags);
	enum tern_rtr rtr = FIELD_GET(TERN_STREAM_RTR, flags);
	int room = (le16toh(body->mss) - MAX_TCP_OPTIONS) / 4 * 4;
	struct qp *qp = stream->qp;

	stream->crc = flags & TERN_STREAM_CRC;
	stream->fpdu_size = MIN(MAX(room, FPDU_MIN_ROOM), MAX_SENT_FPDU);
	for (int queue = 0; queue < DDP_QUEUES; queue++) {
		stream->send_msn[queue] = 1;
		stream->recv_msn[queue] = 1;
	}
	stream->muted = flags & TERN_STREAM_PASSIVE;
	stream->responder.ready_send = stream->muted && rtr == TERN_RTR_SEND;
	if (!stream->muted)
		stream_send_ready(stream, rtr);
	if (!stream->muted && rtr == TERN_RTR_WRITE)
		stream->reminders = REMINDERS;
	if (stream->reminders || (stream->muted && !rtr))
		timer_start(qp_sched(qp), &stream->timer, START_PERIOD);

	iwarp_of(qp)->stream = stream;
	qp->transport = &stream_transport;
	qp->dest_qpn = 0;
	qp_set_state(qp, TERN_ROCE_RTS);
	qp->policy.max_reads = body->max_reads;
	qp->policy.max_peer_reads = body->max_peer_reads;
	task_queue(qp_sched(qp), &stream->receiver);
}

bool stream_connect(struct qp *qp, struct tcp *tcp,
		    const struct tern_cmd_stream *body)
{
	struct rdmap_stream *stream = malloc(sizeof(*stream));

	if (!stream)
		return false;
	*stream = (struct rdmap_stream){ .qp = qp,
					 .tcp = tcp,
					 .receiver.run = stream_receive,
					 .waiter.task = &stream->receiver,
					 .timer.expire = time_out };
	if (!open_stream(stream, body)) {
		free(stream);
		return false;
	}
	start(stream, body);
	return true;
}
