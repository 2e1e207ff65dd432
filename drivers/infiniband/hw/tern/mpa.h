/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The request and reply frames that open an iWARP connection. */
#ifndef TERN_MPA_H
#define TERN_MPA_H

#include <linux/types.h>

#include <tern/cmd.h>

#define TERN_MPA_MAX_BODY 512

/* The active side sends the request, and the passive side the reply. */
enum tern_mpa_kind {
	TERN_MPA_REQUEST,
	TERN_MPA_REPLY
};

enum tern_mpa_revision {
	TERN_MPA_1 = 1, /* RFC 5044 */
	TERN_MPA_2 = 2, /* RFC 6581 */
	TERN_MPA_OWN =
		129, /* The adapter's own revision pairs QPs by cookies. */
};

/**
 * struct tern_mpa_bytes - A frame as it is on the wire.
 * @key: the text that tells a request from a reply
 * @flags: the flags and the revision
 * @length: the length of the body; the adapter's own revision leaves @own out
 * @body: it ends with the consumer's private data
 * @own: the start of the body in the adapter's own revision
 * @own.cookie: names the sender's QP
 * @own.options: the congestion control and the read limits
 * @enhanced: the start of the body in an enhanced frame of revision 2
 * @enhanced.ird: the IRD, with the peer-to-peer flag and one RTR flag
 * @enhanced.ord: the ORD, with the other RTR flags
 */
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

/**
 * struct tern_mpa_frame - What a request or a reply says.
 * @revision: an enum tern_mpa_revision
 * @reject: this reply refuses the connection
 * @crc: the sender wants CRCs in the FPDUs
 * @unsupported: the sender wants something that tern cannot give, such as markers
 * @private_length: the length of @private_data
 * @private_data: the consumer's private data
 * @has_limits: the frame carries @ird and @ord. If a received frame does not,
 *	both are TERN_MAX_READS.
 * @ird: how many reads the sender can answer at a time
 * @ord: how many reads the sender may have outstanding
 * @reserved: own revision: the reserved flags, which a reply echoes
 * @cookie: own revision: names the sender's QP
 * @congestion: own revision: the congestion control. In a received frame this is
 *	the whole word of options.
 * @peer_to_peer: revision 2: the active side sends a ready-to-receive message
 * @rtrs: revision 2: a bit for each enum tern_rtr that the sender takes
 */
struct tern_mpa_frame {
	u8 revision;
	bool reject;
	bool crc;
	bool unsupported;
	u8 private_length;
	const void *private_data;

	bool has_limits;
	u16 ird, ord;

	u8 reserved;
	u32 cookie;
	u32 congestion;

	bool peer_to_peer;
	u8 rtrs;
};

/**
 * struct tern_mpa_terms - What a request and its reply mean for one side.
 * @crc: FPDUs carry CRCs
 * @rtr: the kind of ready-to-receive message, if there is one
 * @ird: how many reads this side answers at a time
 * @ord: how many reads this side may have outstanding
 */
struct tern_mpa_terms {
	bool crc;
	enum tern_rtr rtr;
	u8 ird, ord;
};

/**
 * struct tern_mpa_input - A frame that is still arriving.
 * @bytes: the frame
 * @excess: room for one more byte, so that a byte too many is noticed
 * @received: how many bytes have arrived
 */
struct tern_mpa_input {
	struct tern_mpa_bytes bytes;
	u8 excess;
	size_t received;
};

static inline bool tern_mpa_is_standard(const struct tern_mpa_frame *frame)
{
	return frame->revision != TERN_MPA_OWN;
}

size_t tern_mpa_size(const struct tern_mpa_frame *frame);
void tern_mpa_encode(struct tern_mpa_bytes *bytes, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame);
size_t tern_mpa_room(const struct tern_mpa_input *input,
		     enum tern_mpa_kind kind);
int tern_mpa_parse(const struct tern_mpa_input *input, enum tern_mpa_kind kind,
		   struct tern_mpa_frame *frame);

void tern_mpa_propose(struct tern_mpa_frame *request, u8 revision,
		      bool obeys_limits);
void tern_mpa_answer(struct tern_mpa_frame *reply,
		     const struct tern_mpa_frame *request, bool obeys_limits);
int tern_mpa_settle(enum tern_mpa_kind kind, const struct tern_mpa_frame *ours,
		    const struct tern_mpa_frame *theirs,
		    struct tern_mpa_terms *terms);
u8 tern_mpa_agree_congestion(u8 ours, const struct tern_mpa_frame *theirs);

#endif
