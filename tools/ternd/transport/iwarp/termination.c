// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "transport/iwarp/egress.h"
#include "transport/iwarp/shortcut.h"
#include "transport/iwarp/termination.h"
#include "verbs/qp_report.h"
#include "verbs/qp_state.h"
#include "verbs/responder.h"

#define CAUSE_KIND GENMASK(15, 8)

void stream_close(struct qp *qp)
{
	struct rdmap_stream *stream = stream_of(qp);

	if (stream->reminders)
		stream_remind(stream);
	iwarp_of(qp)->stream = NULL;
	qp->transport = &iwarp_shortcut;
	stream->tcp->close(stream->socket);
	task_cancel(&stream->receiver);
	waiter_leave(&stream->waiter);
	timer_stop(qp_sched(qp), &stream->timer);
	free(stream->responder.responses);
	free(stream->input);
	free(stream);
}

/* The host's socket hears nothing any more, so an event tells the host. */
void stream_hang_up(struct qp *qp)
{
	stream_close(qp);
	qp_post_event(qp, QP_EVENT_CLOSED, TERN_EVENT_CLOSED);
}

void stream_terminate(struct qp *qp, enum terminate_cause cause,
		      const struct segment *culprit)
{
	struct rdmap_stream *stream = stream_of(qp);
	u8 fpdu[FPDU_MIN_ROOM];

	qp->engine->counters[COUNT_TERMINATES_SENT]++;
	stream->reminders = 0;
	stream->tcp->write(stream->socket, fpdu,
			   fpdu_terminate(fpdu, cause, culprit, stream->crc));
	stream_hang_up(qp);
}

void stream_refuse(struct qp *qp, enum terminate_cause cause,
		   const struct segment *culprit, struct error error)
{
	stream_terminate(qp, cause, culprit);
	responder_refuse(qp, error);
}

void stream_take_terminate(struct qp *qp, u16 cause)
{
	u16 kind = cause & CAUSE_KIND;
	bool access = kind == (CAUSE_STAG & CAUSE_KIND) ||
		      kind == (CAUSE_TAGGED_STAG & CAUSE_KIND);

	qp->engine->counters[COUNT_TERMINATES_RECEIVED]++;
	stream_hang_up(qp);
	qp_fail(qp, access ? TERN_EVENT_QP_ACCESS : TERN_EVENT_QP_FATAL);
}
