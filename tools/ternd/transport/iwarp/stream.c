// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A stream's start and end, and the turns of its two directions. */
#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "transport/endnode.h"
#include "transport/iwarp/stream.h"
#include "transport/roce/wire.h"
#include "verbs/responder.h"

#define MAX_SENT_FPDU 16384
/* An FPDU leaves room for them all, so that it always fits one segment. */
#define MAX_TCP_OPTIONS 40
#define INPUT_SIZE (FPDU_MAX_SIZE + (32U << 10))
#define RECEIVE_PATIENCE (10 * NSEC_PER_SEC)
#define START_PERIOD (200 * NSEC_PER_MSEC)
#define REMINDERS 5

#define CAUSE_KIND GENMASK(15, 8)

/*
 * siw overlooks a ready-to-receive message that follows its reply too closely,
 * and crashes if the stream then ends. Any later segment wakes it.
 */
static void remind(struct iwarp *iwarp)
{
	if (!iwarp->requester.sent && !iwarp->requester.immediate_due &&
	    iwarp->tcp->has_room(iwarp->stream))
		iwarp_send_ready(iwarp, TERN_RTR_WRITE);
}

/* The end */

void iwarp_close(struct qp *qp)
{
	struct iwarp *iwarp = qp->iwarp;

	if (!iwarp)
		return;
	if (iwarp->reminders)
		remind(iwarp);
	qp->iwarp = NULL;
	iwarp->tcp->close(iwarp->stream);
	task_cancel(&iwarp->receiver);
	waiter_leave(&iwarp->waiter);
	timer_stop(qp_sched(qp), &iwarp->timer);
	free(iwarp->responder.responses);
	free(iwarp->input);
	free(iwarp);
}

/* The host's socket hears nothing any more, so an event tells the host. */
static void hang_up(struct qp *qp)
{
	iwarp_close(qp);
	qp_post_event(qp, QP_EVENT_CLOSED, TERN_EVENT_CLOSED);
}

static void terminate(struct qp *qp, enum terminate_cause cause,
		      const struct segment *culprit)
{
	struct iwarp *iwarp = qp->iwarp;
	u8 fpdu[FPDU_MIN_ROOM];

	qp->engine->counters[COUNT_TERMINATES_SENT]++;
	iwarp->reminders = 0;
	iwarp->tcp->write(iwarp->stream, fpdu,
			  fpdu_terminate(fpdu, cause, culprit, iwarp->crc));
	hang_up(qp);
}

void iwarp_stop(struct qp *qp)
{
	if (qp->iwarp)
		terminate(qp, CAUSE_LOCAL, NULL);
}

void iwarp_refuse(struct qp *qp, enum terminate_cause cause,
		  const struct segment *culprit, struct error error)
{
	terminate(qp, cause, culprit);
	responder_refuse(qp, error);
}

static void take_terminate(struct qp *qp, u16 cause)
{
	u16 kind = cause & CAUSE_KIND;
	bool access = kind == (CAUSE_STAG & CAUSE_KIND) ||
		      kind == (CAUSE_TAGGED_STAG & CAUSE_KIND);

	qp->engine->counters[COUNT_TERMINATES_RECEIVED]++;
	hang_up(qp);
	qp_fail(qp, access ? TERN_EVENT_QP_ACCESS : TERN_EVENT_QP_FATAL);
}

/* Sending */

enum violation iwarp_send(struct iwarp *iwarp, struct segment *segment,
			  const struct buffer *memory, u32 length, u32 *sent)
{
	enum ddp_queue queue = rdmap_queue(segment->opcode);
	u32 room = fpdu_room(segment->opcode, iwarp->fpdu_size);
	u64 *stats = iwarp->qp->engine->stats;
	u8 fpdu[MAX_SENT_FPDU];
	struct buffer payload;
	enum violation violation;

	/* No word is cut between two segments. */
	segment->payload_length = MIN(length - *sent, room - room % WORD_SIZE);
	segment->last = *sent + segment->payload_length == length;
	segment->offset += *sent;
	if (queue != DDP_TAGGED)
		segment->msn = iwarp->send_msn[queue];
	buffer_wrap(&payload, fpdu_start(fpdu, segment),
		    segment->payload_length);
	violation =
		buffer_copy(&payload, 0, memory, *sent, payload.length).source;
	if (violation)
		return violation;
	iwarp->tcp->write(iwarp->stream, fpdu, fpdu_finish(fpdu, iwarp->crc));

	stats[TERN_STAT_TX_PACKETS]++;
	stats[TERN_STAT_TX_BYTES] += payload.length;
	*sent = segment->last ? 0 : *sent + payload.length;
	if (queue != DDP_TAGGED)
		iwarp->send_msn[queue] += segment->last;
	return VIOLATION_NONE;
}

void iwarp_send_headers(struct iwarp *iwarp, struct segment segment)
{
	iwarp_send(iwarp, &segment, &(struct buffer){}, 0, &(u32){ 0 });
}

/* Requests and responses alternate, and no message interrupts another. */
static bool send_segment(struct qp *qp)
{
	struct iwarp *iwarp = qp->iwarp;
	bool may_respond = iwarp->responder.count && !iwarp->requester.sent &&
			   !iwarp->requester.immediate_due;

	if (may_respond && (iwarp->responder.sent || !iwarp->requester_due)) {
		iwarp->requester_due = true;
		iwarp_respond(qp);
		return true;
	}
	iwarp->requester_due = false;
	return iwarp_send_request(qp) || may_respond;
}

void iwarp_take_turn(struct qp *qp)
{
	for (int i = 0; i < WIRE_TURN_PACKETS; i++) {
		struct iwarp *iwarp = qp->iwarp;

		if (!iwarp || iwarp->muted ||
		    !iwarp->tcp->has_room(iwarp->stream) || !send_segment(qp))
			return;
	}
	task_queue(qp_sched(qp), &qp->task);
}

/* Receiving */

static void wait_for_receive(struct iwarp *iwarp)
{
	struct qp *qp = iwarp->qp;

	if (!iwarp->timer.armed)
		timer_start(qp_sched(qp), &iwarp->timer, RECEIVE_PATIENCE);
}

enum outcome {
	TAKEN,
	WAITING,
	STOPPED
};

static enum outcome take_fpdu(struct qp *qp, const u8 *fpdu)
{
	struct segment segment;
	enum terminate_cause cause = fpdu_parse(fpdu, qp->iwarp->crc, &segment);
	enum ddp_queue queue = cause ? DDP_TAGGED : rdmap_queue(segment.opcode);

	if (queue != DDP_TAGGED && segment.msn != qp->iwarp->recv_msn[queue])
		cause = CAUSE_MSN;
	if (queue == DDP_TERMINATES) {
		take_terminate(qp, segment.cause);
		return STOPPED;
	}
	if (cause) {
		iwarp_protest(qp, cause, &segment);
		return STOPPED;
	}
	if (segment.message.kind == MESSAGE_NONE)
		iwarp_take_response(qp, &segment);
	else if (!iwarp_take_request(qp, &segment))
		return WAITING;
	if (!qp->iwarp)
		return STOPPED;
	if (queue != DDP_TAGGED)
		qp->iwarp->recv_msn[queue] += segment.last;
	qp->engine->stats[TERN_STAT_RX_PACKETS]++;
	qp->engine->stats[TERN_STAT_RX_BYTES] += segment.payload_length;
	return TAKEN;
}

/* Returns false if the rest has to wait, or the stream has ended. */
static bool take_whole_fpdus(struct qp *qp)
{
	struct iwarp *iwarp = qp->iwarp;
	const u8 *fpdu = iwarp->input;
	enum outcome outcome = TAKEN;

	while (iwarp->held >= FPDU_LENGTH_SIZE &&
	       iwarp->held >= fpdu_size(fpdu)) {
		if (iwarp->muted || iwarp->reminders)
			timer_stop(qp_sched(qp), &iwarp->timer);
		iwarp->reminders = 0;
		iwarp->muted = false;
		outcome = take_fpdu(qp, fpdu);
		if (outcome == STOPPED)
			return false;
		if (outcome == WAITING)
			break;
		timer_stop(qp_sched(qp), &iwarp->timer);
		iwarp->held -= fpdu_size(fpdu);
		fpdu += fpdu_size(fpdu);
	}
	if (fpdu != iwarp->input)
		memmove(iwarp->input, fpdu, iwarp->held);
	if (outcome == WAITING)
		wait_for_receive(iwarp);
	return outcome == TAKEN;
}

static void receive(struct task *task)
{
	struct iwarp *iwarp = container_of(task, struct iwarp, receiver);
	struct qp *qp = iwarp->qp;
	ssize_t length = -1;

	task_queue(qp_sched(qp), &qp->task);
	if (!take_whole_fpdus(qp))
		return;
	iwarp->input = iwarp->input ?: malloc(INPUT_SIZE);
	if (iwarp->input)
		length = iwarp->tcp->read(iwarp->stream,
					  iwarp->input + iwarp->held,
					  INPUT_SIZE - iwarp->held);
	if (length < 0) {
		hang_up(qp);
		qp_set_state(qp, TERN_ROCE_ERROR);
	} else if (length) {
		iwarp->held += length;
		if (take_whole_fpdus(qp))
			task_queue(qp_sched(qp), task);
	} else if (!iwarp->held) {
		free(iwarp->input);
		iwarp->input = NULL;
	}
}

/*
 * Without a ready-to-receive message, MPA has the passive side wait for the
 * first FPDU. Programs whose server speaks first would wait for ever, so it is
 * enough that the peer has had the reply for a whole period.
 */
static void time_out(struct timer *timer)
{
	struct iwarp *iwarp = container_of(timer, struct iwarp, timer);
	struct qp *qp = iwarp->qp;
	struct segment segment;

	if (iwarp->reminders) {
		remind(iwarp);
		if (--iwarp->reminders)
			timer_start(qp_sched(qp), timer,
				    START_PERIOD
					    << (REMINDERS - iwarp->reminders));
	} else if (!iwarp->muted) {
		fpdu_parse(iwarp->input, false, &segment);
		iwarp_protest(qp, CAUSE_NO_BUFFER, &segment);
	} else if (iwarp->reply_arrived) {
		iwarp->muted = false;
		task_queue(qp_sched(qp), &qp->task);
	} else {
		iwarp->reply_arrived =
			iwarp->tcp->is_acknowledged(iwarp->stream);
		timer_start(qp_sched(qp), timer, START_PERIOD);
	}
}

/* The start */

static bool open_stream(struct iwarp *iwarp, const struct tern_cmd_stream *body)
{

	size_t size = le16toh(body->unsent) + le32toh(body->unread);
	u8 *bytes = malloc(size + 1);

	if (bytes && dma_read(iwarp->qp->engine->space, le64toh(body->bytes),
			      bytes, size))
		iwarp->stream = iwarp->tcp->open(iwarp->tcp, port_of(iwarp->qp),
						 body, bytes, &iwarp->receiver);
	free(bytes);
	return iwarp->stream;
}

static void start(struct iwarp *iwarp, const struct tern_cmd_stream *body)
{
	u32 flags = le32toh(body->flags);
	enum tern_rtr rtr = FIELD_GET(TERN_STREAM_RTR, flags);
	int room = (le16toh(body->mss) - MAX_TCP_OPTIONS) / 4 * 4;
	struct qp *qp = iwarp->qp;

	iwarp->crc = flags & TERN_STREAM_CRC;
	iwarp->fpdu_size = MIN(MAX(room, FPDU_MIN_ROOM), MAX_SENT_FPDU);
	for (int queue = 0; queue < DDP_QUEUES; queue++) {
		iwarp->send_msn[queue] = 1;
		iwarp->recv_msn[queue] = 1;
	}
	iwarp->muted = flags & TERN_STREAM_PASSIVE;
	iwarp->responder.ready_send = iwarp->muted && rtr == TERN_RTR_SEND;
	if (!iwarp->muted)
		iwarp_send_ready(iwarp, rtr);
	if (!iwarp->muted && rtr == TERN_RTR_WRITE)
		iwarp->reminders = REMINDERS;
	if (iwarp->reminders || (iwarp->muted && !rtr))
		timer_start(qp_sched(qp), &iwarp->timer, START_PERIOD);

	qp->iwarp = iwarp;
	qp_connect_iwarp(qp, &(struct tern_connection){});
	qp->policy.max_reads = body->max_reads;
	qp->policy.max_peer_reads = body->max_peer_reads;
	task_queue(qp_sched(qp), &iwarp->receiver);
}

bool iwarp_connect_stream(struct qp *qp, struct tcp *tcp,
			  const struct tern_cmd_stream *body)
{
	struct iwarp *iwarp = malloc(sizeof(*iwarp));

	if (!iwarp)
		return false;
	*iwarp = (struct iwarp){ .qp = qp,
				 .tcp = tcp,
				 .receiver.run = receive,
				 .waiter.task = &iwarp->receiver,
				 .timer.expire = time_out };
	if (!open_stream(iwarp, body)) {
		free(iwarp);
		return false;
	}
	start(iwarp, body);
	return true;
}
