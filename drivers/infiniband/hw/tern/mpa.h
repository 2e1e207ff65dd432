/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The request and reply frames that open an iWARP connection. */
#ifndef TERN_MPA_H
#define TERN_MPA_H

#include <linux/types.h>

#define TERN_MPA_MAX_PRIVATE 256

enum tern_mpa_kind {
	TERN_MPA_REQUEST,
	TERN_MPA_REPLY
};

/* A frame as it is on the wire. */
struct tern_mpa_bytes {
	char key[16];
	__be16 flags;
	__be16 private_length;
	__be32 cookie;
	__be32 congestion;
	u8 private_data[TERN_MPA_MAX_PRIVATE];
};

struct tern_mpa_frame {
	bool reject;
	bool unsupported; /* the sender wants markers or a CRC */
	u8 reserved; /* a reply echoes these bits */
	u32 cookie;
	u32 congestion;
	u8 private_length;
	const void *private_data;
};

/* A frame that is still arriving. */
struct tern_mpa_input {
	struct tern_mpa_bytes bytes;
	u8 excess; /* room to notice a byte too many */
	size_t received;
};

#define TERN_MPA_INPUT_ROOM offsetofend(struct tern_mpa_input, excess)

size_t tern_mpa_size(const struct tern_mpa_frame *frame);
void tern_mpa_encode(struct tern_mpa_bytes *bytes, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame);
int tern_mpa_parse(const struct tern_mpa_input *input, enum tern_mpa_kind kind,
		   struct tern_mpa_frame *frame);
u8 tern_mpa_agree_congestion(u8 ours, const struct tern_mpa_frame *theirs);

#endif
