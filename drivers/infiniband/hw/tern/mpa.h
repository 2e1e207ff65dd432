/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The request and reply frames that open an iWARP connection. */
#ifndef TERN_MPA_H
#define TERN_MPA_H

#include <linux/types.h>

#include <tern/cmd.h>

#define TERN_MPA_MAX_BODY 512

enum tern_mpa_kind {
	TERN_MPA_REQUEST,
	TERN_MPA_REPLY
};

enum tern_mpa_revision {
	TERN_MPA_1 = 1, /* RFC 5044 */
	TERN_MPA_2 = 2, /* RFC 6581 */
	TERN_MPA_OWN = 129, /* the adapter's, which pairs QPs by cookies */
};

/* A frame as it is on the wire. Private data is the end of its body. */
struct tern_mpa_bytes {
	char key[16];
	__be16 flags;
	__be16 length;
	union {
		u8 body[TERN_MPA_MAX_BODY];
		struct {
			__be32 cookie;
			__be32 options;
		} own;
		struct {
			__be16 ird;
			__be16 ord;
		} enhanced;
	};
};

struct tern_mpa_frame {
	u8 revision;
	bool reject;
	bool crc;
	bool unsupported; /* the sender wants what we cannot give */
	u8 private_length;
	const void *private_data;

	/* A frame that arrives without read limits gets the highest. */
	bool has_limits;
	u16 ird, ord; /* reads that the sender answers, and makes */

	/* The adapter's own revision */
	u8 reserved; /* a reply echoes these bits */
	u32 cookie;
	u32 congestion; /* if received, with the other bits of its word */

	/* Revision 2 sends these along with its read limits. */
	bool peer_to_peer;
	u8 rtrs; /* a bit for each enum tern_rtr that the sender takes */
};

/* What a request and its reply come to, for the sender of one */
struct tern_mpa_terms {
	bool crc;
	enum tern_rtr rtr;
	u8 ird, ord;
};

/* A frame that is still arriving. */
struct tern_mpa_input {
	struct tern_mpa_bytes bytes;
	u8 excess; /* room to notice a byte too many */
	size_t received;
};

size_t tern_mpa_size(const struct tern_mpa_frame *frame);
void tern_mpa_encode(struct tern_mpa_bytes *bytes, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame);
size_t tern_mpa_room(const struct tern_mpa_input *input,
		     enum tern_mpa_kind kind);
int tern_mpa_parse(const struct tern_mpa_input *input, enum tern_mpa_kind kind,
		   struct tern_mpa_frame *frame);

void tern_mpa_propose(struct tern_mpa_frame *request, u8 revision,
		      bool keeps_limits);
void tern_mpa_answer(struct tern_mpa_frame *reply,
		     const struct tern_mpa_frame *request, bool keeps_limits);
int tern_mpa_settle(enum tern_mpa_kind kind, const struct tern_mpa_frame *ours,
		    const struct tern_mpa_frame *theirs,
		    struct tern_mpa_terms *terms);
u8 tern_mpa_agree_congestion(u8 ours, const struct tern_mpa_frame *theirs);

#endif
