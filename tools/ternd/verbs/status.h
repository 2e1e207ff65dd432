/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* How a request stands, and how a CQE reports that. */
#ifndef TERND_VERBS_STATUS_H
#define TERND_VERBS_STATUS_H

#include <tern/wide.h>

/* A status is an enum tern_wc_status, or one of these, which that lacks. */
enum {
	STATUS_REMOTE_INVALID = 0x80,
	STATUS_REMOTE_OPERATION,
	STATUS_NOT_READY, /* the responder has no receive */
	STATUS_BAD_RESPONSE,
	STATUS_SEND_LENGTH,
	STATUS_RECV_LENGTH,
	STATUS_FOREIGN_AH,
	STATUS_IMMEDIATE_ACCESS, /* a receive's write was refused */
	STATUS_INVALIDATION, /* a receive's send named a bad key */
};

/* The status bits of a CQE's header. */
u32 status_encode(enum tern_queue_type queue, u8 opcode, u8 status, bool wide);

#endif
