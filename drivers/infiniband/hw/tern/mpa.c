// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Encoding, parsing and negotiating MPA frames. This file touches no socket. */
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "mpa.h"

#define TERN_MPA_MARKERS BIT(15)
#define TERN_MPA_CRC BIT(14)
#define TERN_MPA_REJECT BIT(13)
#define TERN_MPA_ENHANCED BIT(12)
#define TERN_MPA_RESERVED GENMASK(12, 8)
#define TERN_MPA_REVISION GENMASK(7, 0)

/*
 * The options of the adapter's own revision. The mainline driver knows only
 * the congestion control, and ignores the read limits that tern adds. Each kind
 * of frame announces them by its own bit, so an echo is never taken for them.
 */
#define TERN_MPA_CONGESTION GENMASK(3, 0)
#define TERN_MPA_OWN_ORD GENMASK(15, 8)
#define TERN_MPA_OWN_IRD GENMASK(23, 16)
#define TERN_MPA_OWN_HAS_LIMITS(kind) BIT(24 + (kind))

/* The first two flags share a word with the IRD, and the others with the ORD. */
#define TERN_MPA_PEER_TO_PEER BIT(15)
#define TERN_MPA_RTR_SEND BIT(14)
#define TERN_MPA_RTR_WRITE BIT(15)
#define TERN_MPA_RTR_READ BIT(14)
/* A limit of all ones leaves the negotiation to the consumers. */
#define TERN_MPA_READS GENMASK(13, 0)

#define TERN_MPA_ALL_RTRS GENMASK(TERN_RTR_SEND, TERN_RTR_WRITE)
#define TERN_MPA_OWN_MAX_PRIVATE 256

#define TERN_MPA_HEADER_SIZE offsetof(struct tern_mpa_bytes, body)
#define TERN_MPA_OWN_SIZE sizeof_field(struct tern_mpa_bytes, own)
#define TERN_MPA_ENHANCED_SIZE sizeof_field(struct tern_mpa_bytes, enhanced)

static_assert(TERN_MPA_HEADER_SIZE == 20);
static_assert(offsetof(struct tern_mpa_input, excess) ==
	      sizeof(struct tern_mpa_bytes));

static const char *const tern_mpa_keys[] = {
	[TERN_MPA_REQUEST] = "MPA ID Req Frame",
	[TERN_MPA_REPLY] = "MPA ID Rep Frame",
};

/* RFC 6581 calls a frame with read limits enhanced. */
static bool tern_mpa_is_enhanced(const struct tern_mpa_frame *frame)
{
	return frame->has_limits && tern_mpa_is_standard(frame);
}

static size_t tern_mpa_private_offset(const struct tern_mpa_frame *frame)
{
	if (frame->revision == TERN_MPA_OWN)
		return TERN_MPA_OWN_SIZE;
	return frame->has_limits ? TERN_MPA_ENHANCED_SIZE : 0;
}

/* Returns the size of the part of the body that the length field leaves out. */
static size_t tern_mpa_uncounted(u8 revision)
{
	return revision == TERN_MPA_OWN ? TERN_MPA_OWN_SIZE : 0;
}

/**
 * tern_mpa_size() - Work out how long a frame is on the wire.
 * @frame: the frame
 *
 * Return: its size in bytes.
 */
size_t tern_mpa_size(const struct tern_mpa_frame *frame)
{
	return TERN_MPA_HEADER_SIZE + tern_mpa_private_offset(frame) +
	       frame->private_length;
}

static void tern_mpa_encode_limits(struct tern_mpa_bytes *bytes,
				   const struct tern_mpa_frame *frame)
{
	u16 ird = frame->ird |
		  (frame->peer_to_peer ? TERN_MPA_PEER_TO_PEER : 0) |
		  (frame->rtrs & BIT(TERN_RTR_SEND) ? TERN_MPA_RTR_SEND : 0);
	u16 ord = frame->ord |
		  (frame->rtrs & BIT(TERN_RTR_WRITE) ? TERN_MPA_RTR_WRITE : 0) |
		  (frame->rtrs & BIT(TERN_RTR_READ) ? TERN_MPA_RTR_READ : 0);

	bytes->enhanced.ird = cpu_to_be16(ird);
	bytes->enhanced.ord = cpu_to_be16(ord);
}

static void tern_mpa_encode_own(struct tern_mpa_bytes *bytes,
				enum tern_mpa_kind kind,
				const struct tern_mpa_frame *frame)
{
	u32 options = frame->congestion;

	if (frame->has_limits)
		options |= TERN_MPA_OWN_HAS_LIMITS(kind) |
			   FIELD_PREP(TERN_MPA_OWN_IRD, frame->ird) |
			   FIELD_PREP(TERN_MPA_OWN_ORD, frame->ord);
	bytes->own.cookie = cpu_to_be32(frame->cookie);
	bytes->own.options = cpu_to_be32(options);
}

/**
 * tern_mpa_encode() - Write a frame as it is on the wire.
 * @bytes: receives tern_mpa_size() bytes
 * @kind: whether the frame is a request or a reply
 * @frame: the frame
 */
void tern_mpa_encode(struct tern_mpa_bytes *bytes, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame)
{
	u16 flags = (frame->crc ? TERN_MPA_CRC : 0) |
		    (frame->reject ? TERN_MPA_REJECT : 0) |
		    (tern_mpa_is_enhanced(frame) ? TERN_MPA_ENHANCED : 0) |
		    FIELD_PREP(TERN_MPA_RESERVED, frame->reserved) |
		    frame->revision;

	memcpy(bytes->key, tern_mpa_keys[kind], sizeof(bytes->key));
	bytes->flags = cpu_to_be16(flags);
	bytes->length =
		cpu_to_be16(tern_mpa_size(frame) - TERN_MPA_HEADER_SIZE -
			    tern_mpa_uncounted(frame->revision));
	if (frame->revision == TERN_MPA_OWN)
		tern_mpa_encode_own(bytes, kind, frame);
	else if (frame->has_limits)
		tern_mpa_encode_limits(bytes, frame);
	if (frame->private_length)
		memcpy(bytes->body + tern_mpa_private_offset(frame),
		       frame->private_data, frame->private_length);
}

static u8 tern_mpa_revision(const struct tern_mpa_bytes *bytes)
{
	return FIELD_GET(TERN_MPA_REVISION, be16_to_cpu(bytes->flags));
}

static size_t tern_mpa_claimed_size(const struct tern_mpa_bytes *bytes)
{
	return TERN_MPA_HEADER_SIZE + be16_to_cpu(bytes->length) +
	       tern_mpa_uncounted(tern_mpa_revision(bytes));
}

/**
 * tern_mpa_room() - Work out how many bytes to read next.
 * @input: what has arrived, which tern_mpa_parse() has not refused
 * @kind: the frame that is expected
 *
 * Only a standard reply may be followed by more bytes, and those belong to the
 * adapter. After any other frame there is room for one, which is then an error.
 *
 * Return: the number of bytes.
 */
size_t tern_mpa_room(const struct tern_mpa_input *input,
		     enum tern_mpa_kind kind)
{
	const struct tern_mpa_bytes *bytes = &input->bytes;

	if (input->received < TERN_MPA_HEADER_SIZE)
		return TERN_MPA_HEADER_SIZE - input->received;
	return tern_mpa_claimed_size(bytes) - input->received +
	       (kind == TERN_MPA_REQUEST ||
		tern_mpa_revision(bytes) == TERN_MPA_OWN);
}

static u16 tern_mpa_reads(u16 word)
{
	word &= TERN_MPA_READS;
	return word == TERN_MPA_READS ? TERN_MAX_READS : word;
}

static void tern_mpa_decode_limits(const struct tern_mpa_bytes *bytes,
				   struct tern_mpa_frame *frame)
{
	u16 ird = be16_to_cpu(bytes->enhanced.ird);
	u16 ord = be16_to_cpu(bytes->enhanced.ord);

	frame->ird = tern_mpa_reads(ird);
	frame->ord = tern_mpa_reads(ord);
	frame->peer_to_peer = ird & TERN_MPA_PEER_TO_PEER;
	frame->rtrs = (ird & TERN_MPA_RTR_SEND ? BIT(TERN_RTR_SEND) : 0) |
		      (ord & TERN_MPA_RTR_WRITE ? BIT(TERN_RTR_WRITE) : 0) |
		      (ord & TERN_MPA_RTR_READ ? BIT(TERN_RTR_READ) : 0);
}

static void tern_mpa_decode_own(const struct tern_mpa_bytes *bytes,
				enum tern_mpa_kind kind,
				struct tern_mpa_frame *frame)
{
	u32 options = be32_to_cpu(bytes->own.options);

	frame->cookie = be32_to_cpu(bytes->own.cookie);
	frame->congestion = options;
	frame->has_limits = options & TERN_MPA_OWN_HAS_LIMITS(kind);
	if (!frame->has_limits)
		return;
	frame->ird = FIELD_GET(TERN_MPA_OWN_IRD, options);
	frame->ord = FIELD_GET(TERN_MPA_OWN_ORD, options);
}

static void tern_mpa_decode(const struct tern_mpa_bytes *bytes,
			    enum tern_mpa_kind kind,
			    struct tern_mpa_frame *frame)
{
	u16 flags = be16_to_cpu(bytes->flags),
	    length = be16_to_cpu(bytes->length);

	*frame = (struct tern_mpa_frame){
		.revision = tern_mpa_revision(bytes),
		.reject = flags & TERN_MPA_REJECT,
		.unsupported = flags & TERN_MPA_MARKERS,
		.ird = TERN_MAX_READS,
		.ord = TERN_MAX_READS,
	};
	if (frame->revision == TERN_MPA_OWN) {
		frame->unsupported |= !!(flags & TERN_MPA_CRC);
		frame->reserved = FIELD_GET(TERN_MPA_RESERVED, flags);
		tern_mpa_decode_own(bytes, kind, frame);
	} else {
		frame->crc = flags & TERN_MPA_CRC;
		frame->has_limits = frame->revision == TERN_MPA_2 &&
				    flags & TERN_MPA_ENHANCED;
		if (frame->has_limits && length >= TERN_MPA_ENHANCED_SIZE) {
			tern_mpa_decode_limits(bytes, frame);
			length -= TERN_MPA_ENHANCED_SIZE;
		} else if (frame->has_limits) {
			frame->unsupported = true;
			length = 0;
		}
		frame->unsupported |= length > U8_MAX;
	}
	/* iw_cm cannot deliver a 256th byte. */
	frame->private_length = min_t(u16, length, U8_MAX);
	frame->private_data = bytes->body + tern_mpa_private_offset(frame);
}

/**
 * tern_mpa_parse() - Check what has arrived so far.
 * @input: the bytes
 * @kind: the frame that is expected
 * @frame: receives a complete frame, with a pointer into @input
 *
 * Return: 0, -EAGAIN if more must come, or -EPROTO as soon as the bytes
 * cannot be exactly one frame.
 */
int tern_mpa_parse(const struct tern_mpa_input *input, enum tern_mpa_kind kind,
		   struct tern_mpa_frame *frame)
{
	const struct tern_mpa_bytes *bytes = &input->bytes;
	u8 revision;

	if (memcmp(bytes->key, tern_mpa_keys[kind],
		   min(input->received, sizeof(bytes->key))))
		return -EPROTO;
	if (input->received < TERN_MPA_HEADER_SIZE)
		return -EAGAIN;
	revision = tern_mpa_revision(bytes);
	if ((revision != TERN_MPA_1 && revision != TERN_MPA_2 &&
	     revision != TERN_MPA_OWN) ||
	    be16_to_cpu(bytes->length) > (revision == TERN_MPA_OWN ?
						  TERN_MPA_OWN_MAX_PRIVATE :
						  TERN_MPA_MAX_BODY) ||
	    input->received > tern_mpa_claimed_size(bytes))
		return -EPROTO;
	if (input->received < tern_mpa_claimed_size(bytes))
		return -EAGAIN;
	tern_mpa_decode(bytes, kind, frame);
	return 0;
}

/**
 * tern_mpa_propose() - Make a request ask for all that a revision offers.
 * @request: the request, which has the consumer's read limits
 * @revision: an enum tern_mpa_revision
 * @obeys_limits: whether the adapter obeys read limits in its own revision too
 */
void tern_mpa_propose(struct tern_mpa_frame *request, u8 revision,
		      bool obeys_limits)
{
	request->revision = revision;
	request->crc = revision != TERN_MPA_OWN;
	request->has_limits = revision == TERN_MPA_OWN ? obeys_limits :
							 revision == TERN_MPA_2;
	request->peer_to_peer = tern_mpa_is_enhanced(request);
	request->rtrs = TERN_MPA_ALL_RTRS;
}

/* Of the ready-to-receive messages, a write costs the least and a send the most. */
static enum tern_rtr tern_mpa_best_rtr(u8 rtrs)
{
	return rtrs ? __ffs(rtrs) : TERN_RTR_NONE;
}

/**
 * tern_mpa_answer() - Fit a reply to its request.
 * @reply: the reply, which has the consumer's read limits
 * @request: the peer's request
 * @obeys_limits: as for tern_mpa_propose()
 */
void tern_mpa_answer(struct tern_mpa_frame *reply,
		     const struct tern_mpa_frame *request, bool obeys_limits)
{
	reply->revision = request->revision;
	reply->reserved = request->reserved;
	reply->crc = request->crc;
	reply->has_limits = request->has_limits &&
			    (obeys_limits || tern_mpa_is_standard(request));
	reply->peer_to_peer = request->peer_to_peer;
	if (!reply->has_limits)
		return;
	reply->rtrs = reply->peer_to_peer ?
			      BIT(tern_mpa_best_rtr(request->rtrs) ?:
					  TERN_RTR_WRITE) :
			      0;
	reply->ord = min(reply->ord, request->ird);
	if (reply->rtrs & BIT(TERN_RTR_READ))
		reply->ird = reply->ird ?: 1;
}

/**
 * tern_mpa_settle() - Work out the terms of a connection.
 * @kind: which of the two frames is ours
 * @ours: the frame that this side sends
 * @theirs: the peer's frame
 * @terms: receives the result
 *
 * The reply has the last word on the read limits, so the active side fits its
 * own to the reply's. In the adapter's own revision, a peer that names no limit
 * obeys none, and is served as many reads as the adapter can take.
 *
 * Return: 0, or -EPROTO if the two frames do not go together.
 */
int tern_mpa_settle(enum tern_mpa_kind kind, const struct tern_mpa_frame *ours,
		    const struct tern_mpa_frame *theirs,
		    struct tern_mpa_terms *terms)
{
	*terms = (struct tern_mpa_terms){ .crc = ours->crc || theirs->crc,
					  .ird = ours->ird,
					  .ord = ours->ord };
	if (!theirs->has_limits) {
		if (ours->revision == TERN_MPA_OWN)
			terms->ird = TERN_MAX_READS;
		return 0;
	}
	terms->ord = min(ours->ord, theirs->ird);
	if (kind == TERN_MPA_REQUEST) {
		if (theirs->ord > TERN_MAX_READS)
			return -EPROTO;
		terms->ird = max(ours->ird, theirs->ord);
	}
	if (!theirs->peer_to_peer)
		return 0;
	terms->rtr = tern_mpa_best_rtr(ours->rtrs & theirs->rtrs);
	return ours->peer_to_peer && terms->rtr ? 0 : -EPROTO;
}

/**
 * tern_mpa_agree_congestion() - Choose a connection's congestion control.
 * @ours: the algorithm that this adapter prefers
 * @theirs: the peer's frame
 *
 * Return: that algorithm if the peer prefers it too, and otherwise CUBIC.
 */
u8 tern_mpa_agree_congestion(u8 ours, const struct tern_mpa_frame *theirs)
{
	if (FIELD_GET(TERN_MPA_CONGESTION, theirs->congestion) != ours)
		return TERN_CONGESTION_CUBIC;
	return ours;
}
