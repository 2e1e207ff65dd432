/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The iWARP path: a QP's messages as FPDUs on a TCP stream. */
#ifndef TERND_TRANSPORT_IWARP_STREAM_H
#define TERND_TRANSPORT_IWARP_STREAM_H

#include "proto/fpdu.h"
#include "transport/iwarp/tcp.h"
#include "verbs/requester.h"

struct iwarp_requester {
	u32 sent; /* bytes of the request that is being transmitted */
	bool immediate_due; /* its write is sent */
	u32 fetched; /* bytes of the oldest read */
	bool ready_read; /* the ready-to-receive message is a read, in flight */
};

struct iwarp_responder {
	u32 received; /* of the send under way */
	u32 writing, written; /* of the write under way, and of the last one */
	bool ready_send; /* the next send is the ready-to-receive message */
	struct iwarp_response *responses; /* allocated by the first request */
	unsigned int first, count;
	u32 sent; /* of the oldest response */
};

/*
 * It goes when the QP stops. So whoever completes a request or takes a segment
 * must look at qp->iwarp again afterwards.
 */
struct iwarp {
	struct qp *qp;
	struct tcp *tcp;
	struct stream *stream;
	bool crc;
	u32 fpdu_size; /* the largest that is sent */
	u32 send_msn[DDP_QUEUES], recv_msn[DDP_QUEUES];

	struct task receiver;
	struct waiter waiter; /* of @receiver, for an SRQ */
	struct timer timer; /* while it is muted, reminds, or lacks a receive */
	u8 *input; /* allocated while it holds something */
	u32 held;
	bool muted; /* the active side may not be ready */
	bool reply_arrived;
	u8 reminders; /* that are left, until the peer says something */
	bool requester_due;

	struct iwarp_requester requester;
	struct iwarp_responder responder;
};

/* iwarp.c */
bool iwarp_connect_stream(struct qp *qp, struct tcp *tcp,
			  const struct tern_cmd_stream *body);
void iwarp_take_turn(struct qp *qp);
/* This and the next do nothing without a stream. The host has ended it. */
void iwarp_close(struct qp *qp);
/* The QP has failed by itself. */
void iwarp_stop(struct qp *qp);
/* Terminate the stream, and act on the error. */
void iwarp_refuse(struct qp *qp, enum terminate_cause cause,
		  const struct segment *culprit, struct error error);
/*
 * Send the next segment of a payload of @length bytes, of which *@sent have
 * gone. It sets @segment's length and its last flag. Returns a violation of @memory.
 */
enum violation iwarp_send(struct iwarp *iwarp, struct segment *segment,
			  const struct buffer *memory, u32 length, u32 *sent);
/* A segment without payload */
void iwarp_send_headers(struct iwarp *iwarp, struct segment segment);

/* iwarp_requester.c */
void iwarp_send_ready(struct iwarp *iwarp, enum tern_rtr kind);
/* Send one segment. Returns false if there is none, or it has to wait. */
bool iwarp_send_request(struct qp *qp);
void iwarp_take_response(struct qp *qp, const struct segment *segment);

/* iwarp_responder.c */
/* Returns false if the segment has to wait for a receive. */
bool iwarp_take_request(struct qp *qp, const struct segment *segment);
/* Send one segment of the oldest response. */
void iwarp_respond(struct qp *qp);

static inline void iwarp_protest(struct qp *qp, enum terminate_cause cause,
				 const struct segment *culprit)
{
	iwarp_refuse(qp, cause, culprit, error_of(REASON_STREAM_PROTOCOL));
}

#endif
