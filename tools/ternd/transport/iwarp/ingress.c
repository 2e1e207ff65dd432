// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "transport/iwarp/ingress.h"
#include "transport/iwarp/requester.h"
#include "transport/iwarp/responder.h"
#include "transport/iwarp/termination.h"
#include "verbs/qp_state.h"

#define INPUT_SIZE (FPDU_MAX_SIZE + (32U << 10))
/* A send that finds no receive for this long terminates the stream. */
#define RECEIVE_PATIENCE (10 * NSEC_PER_SEC)

/**
 * enum outcome - What has become of an FPDU.
 * @TAKEN: It has been consumed.
 * @WAITING: It stays in the input until there is a receive for it.
 * @STOPPED: The stream has ended, and has been freed.
 */
enum outcome {
	TAKEN,
	WAITING,
	STOPPED
};

static void wait_for_receive(struct rdmap_stream *stream)
{
	struct qp *qp = stream->qp;

	if (!stream->timer.armed)
		timer_start(qp_sched(qp), &stream->timer, RECEIVE_PATIENCE);
}

static enum outcome take_fpdu(struct qp *qp, const u8 *fpdu)
{
	struct segment segment;
	enum terminate_cause cause =
		fpdu_parse(fpdu, stream_of(qp)->crc, &segment);
	enum ddp_queue queue = cause ? DDP_TAGGED : rdmap_queue(segment.opcode);

	if (queue != DDP_TAGGED &&
	    segment.msn != stream_of(qp)->recv_msn[queue])
		cause = CAUSE_MSN;
	if (queue == DDP_TERMINATES) {
		stream_take_terminate(qp, segment.cause);
		return STOPPED;
	}
	if (cause) {
		stream_protocol_error(qp, cause, &segment);
		return STOPPED;
	}
	if (segment.message.kind == MESSAGE_NONE)
		stream_take_response(qp, &segment);
	else if (!stream_take_request(qp, &segment))
		return WAITING;
	if (!stream_of(qp))
		return STOPPED;
	if (queue != DDP_TAGGED)
		stream_of(qp)->recv_msn[queue] += segment.last;
	engine_count_received(qp->engine, 1, segment.payload_length);
	return TAKEN;
}

/* Return false if the rest has to wait, or the stream has ended. */
static bool take_whole_fpdus(struct qp *qp)
{
	struct rdmap_stream *stream = stream_of(qp);
	const u8 *fpdu = stream->input;
	enum outcome outcome = TAKEN;

	while (stream->held >= FPDU_LENGTH_SIZE &&
	       stream->held >= fpdu_size(fpdu)) {
		if (stream->muted || stream->reminders)
			timer_stop(qp_sched(qp), &stream->timer);
		stream->reminders = 0;
		stream->muted = false;
		outcome = take_fpdu(qp, fpdu);
		if (outcome == STOPPED)
			return false;
		if (outcome == WAITING)
			break;
		timer_stop(qp_sched(qp), &stream->timer);
		stream->held -= fpdu_size(fpdu);
		fpdu += fpdu_size(fpdu);
	}
	if (fpdu != stream->input)
		memmove(stream->input, fpdu, stream->held);
	if (outcome == WAITING)
		wait_for_receive(stream);
	return outcome == TAKEN;
}

void stream_receive(struct task *task)
{
	struct rdmap_stream *stream =
		container_of(task, struct rdmap_stream, receiver);
	struct qp *qp = stream->qp;
	ssize_t length = -1;

	qp_schedule(qp);
	if (!take_whole_fpdus(qp))
		return;
	stream->input = stream->input ?: malloc(INPUT_SIZE);
	if (stream->input)
		length = stream->tcp->read(stream->socket,
					   stream->input + stream->held,
					   INPUT_SIZE - stream->held);
	if (length < 0) {
		stream_hang_up(qp);
		qp_enter_error(qp);
	} else if (length) {
		stream->held += length;
		if (take_whole_fpdus(qp))
			task_queue(qp_sched(qp), task);
	} else if (!stream->held) {
		free(stream->input);
		stream->input = NULL;
	}
}
