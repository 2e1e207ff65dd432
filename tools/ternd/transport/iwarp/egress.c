// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "base/words.h"
#include "transport/iwarp/egress.h"

/* An empty message names no memory, but some adapters mind an STag of 0. */
#define READY_STAG 1

enum violation stream_send(struct rdmap_stream *stream, struct segment *segment,
			   const struct buffer *memory, u32 length, u32 *sent)
{
	enum ddp_queue queue = rdmap_queue(segment->opcode);
	u32 room = fpdu_room(segment->opcode, stream->fpdu_size);
	u8 fpdu[MAX_SENT_FPDU];
	struct buffer payload;
	enum violation violation;

	/* No word is cut between two segments. */
	segment->payload_length = MIN(length - *sent, room - room % WORD_SIZE);
	segment->last = *sent + segment->payload_length == length;
	segment->offset += *sent;
	if (queue != DDP_TAGGED)
		segment->msn = stream->send_msn[queue];
	buffer_wrap(&payload, fpdu_start(fpdu, segment),
		    segment->payload_length);
	violation =
		buffer_copy(&payload, 0, memory, *sent, payload.length).source;
	if (violation)
		return violation;
	stream->tcp->write(stream->socket, fpdu,
			   fpdu_finish(fpdu, stream->crc));

	engine_count_sent(stream->qp->engine, 1, payload.length);
	*sent = segment->last ? 0 : *sent + payload.length;
	if (queue != DDP_TAGGED)
		stream->send_msn[queue] += segment->last;
	return VIOLATION_NONE;
}

void stream_send_headers(struct rdmap_stream *stream, struct segment segment)
{
	stream_send(stream, &segment, &(struct buffer){}, 0, &(u32){ 0 });
}

/* The sink's STag is the request's MSN, so no local key reaches the peer. */
void stream_send_fetch(struct rdmap_stream *stream,
		       const struct message *message)
{
	stream_send_headers(
		stream, (struct segment){
				.opcode = message->kind == MESSAGE_READ ?
						  RDMAP_READ_REQUEST :
						  RDMAP_ATOMIC_REQUEST,
				.message = *message,
				.request_id = stream->send_msn[DDP_REQUESTS],
			});
}

void stream_send_ready(struct rdmap_stream *stream, enum tern_rtr kind)
{
	stream->requester.ready_read = kind == TERN_RTR_READ;
	if (kind == TERN_RTR_READ)
		stream_send_fetch(stream,
				  &(struct message){ .kind = MESSAGE_READ,
						     .key = READY_STAG });
	else if (kind == TERN_RTR_WRITE)
		stream_send_headers(stream,
				    (struct segment){ .opcode = RDMAP_WRITE,
						      .stag = READY_STAG });
	else if (kind == TERN_RTR_SEND)
		stream_send_headers(stream,
				    (struct segment){ .opcode = RDMAP_SEND });
}

/*
 * siw overlooks a ready-to-receive message that follows its reply too closely,
 * and crashes if the stream then ends. Any later segment wakes it.
 */
void stream_remind(struct rdmap_stream *stream)
{
	if (!stream->requester.sent && !stream->requester.immediate_due &&
	    stream->tcp->has_room(stream->socket))
		stream_send_ready(stream, TERN_RTR_WRITE);
}
