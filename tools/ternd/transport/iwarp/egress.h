/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Sending the segments of a stream. */
#ifndef TERND_TRANSPORT_IWARP_EGRESS_H
#define TERND_TRANSPORT_IWARP_EGRESS_H

#include "transport/iwarp/state.h"

#define MAX_SENT_FPDU 16384

/*
 * Send the next segment of a payload of @length bytes, of which *@sent have
 * gone. This sets the length and the last flag of @segment, and returns a
 * violation of @memory.
 */
enum violation stream_send(struct rdmap_stream *stream, struct segment *segment,
			   const struct buffer *memory, u32 length, u32 *sent);
/* Send a segment that has no payload. */
void stream_send_headers(struct rdmap_stream *stream, struct segment segment);
/* Send the request of a read or an atomic. */
void stream_send_fetch(struct rdmap_stream *stream,
		       const struct message *message);
/* Send MPA's ready-to-receive message. */
void stream_send_ready(struct rdmap_stream *stream, enum tern_rtr kind);
/* Send that message again, unless it would interrupt another. */
void stream_remind(struct rdmap_stream *stream);

#endif
