// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include <tern/cmd.h>

#include "mpa.h"

#define TERN_MPA_MARKERS BIT(15)
#define TERN_MPA_CRC BIT(14)
#define TERN_MPA_REJECT BIT(13)
#define TERN_MPA_RESERVED GENMASK(12, 8)
#define TERN_MPA_REVISION GENMASK(7, 0)
#define TERN_MPA_CONGESTION GENMASK(3, 0)

/* The adapter's own revision, which adds the cookie and congestion control. */
#define TERN_MPA_OUR_REVISION 129

#define TERN_MPA_HEADER_SIZE offsetof(struct tern_mpa_bytes, private_data)

static_assert(TERN_MPA_HEADER_SIZE == 28);
static_assert(offsetof(struct tern_mpa_input, excess) ==
	      sizeof(struct tern_mpa_bytes));

static const char *const tern_mpa_keys[] = {
	[TERN_MPA_REQUEST] = "MPA ID Req Frame",
	[TERN_MPA_REPLY] = "MPA ID Rep Frame",
};

size_t tern_mpa_size(const struct tern_mpa_frame *frame)
{
	return TERN_MPA_HEADER_SIZE + frame->private_length;
}

void tern_mpa_encode(struct tern_mpa_bytes *bytes, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame)
{
	memcpy(bytes->key, tern_mpa_keys[kind], sizeof(bytes->key));
	bytes->flags =
		cpu_to_be16((frame->reject ? TERN_MPA_REJECT : 0) |
			    FIELD_PREP(TERN_MPA_RESERVED, frame->reserved) |
			    TERN_MPA_OUR_REVISION);
	bytes->private_length = cpu_to_be16(frame->private_length);
	bytes->cookie = cpu_to_be32(frame->cookie);
	bytes->congestion = cpu_to_be32(frame->congestion);
	if (frame->private_length)
		memcpy(bytes->private_data, frame->private_data,
		       frame->private_length);
}

/**
 * tern_mpa_parse() - Judge what has arrived so far.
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
	u16 flags, length;

	if (memcmp(bytes->key, tern_mpa_keys[kind],
		   min(input->received, sizeof(bytes->key))))
		return -EPROTO;
	if (input->received < offsetof(struct tern_mpa_bytes, cookie))
		return -EAGAIN;
	flags = be16_to_cpu(bytes->flags);
	length = be16_to_cpu(bytes->private_length);
	if (FIELD_GET(TERN_MPA_REVISION, flags) != TERN_MPA_OUR_REVISION ||
	    length > TERN_MPA_MAX_PRIVATE ||
	    input->received > TERN_MPA_HEADER_SIZE + length)
		return -EPROTO;
	if (input->received < TERN_MPA_HEADER_SIZE + length)
		return -EAGAIN;

	*frame = (struct tern_mpa_frame){
		.reject = flags & TERN_MPA_REJECT,
		.unsupported = flags & (TERN_MPA_MARKERS | TERN_MPA_CRC),
		.reserved = FIELD_GET(TERN_MPA_RESERVED, flags),
		.cookie = be32_to_cpu(bytes->cookie),
		.congestion = be32_to_cpu(bytes->congestion),
		/* iw_cm cannot deliver a 256th byte. */
		.private_length = min(length, U8_MAX),
		.private_data = bytes->private_data,
	};
	return 0;
}

u8 tern_mpa_agree_congestion(u8 ours, const struct tern_mpa_frame *theirs)
{
	if (FIELD_GET(TERN_MPA_CONGESTION, theirs->congestion) != ours)
		return TERN_CONGESTION_CUBIC;
	return ours;
}
