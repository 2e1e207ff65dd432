/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the reason for an error means to the queues of the two QPs. */
#ifndef TERND_VERBS_STATUS_H
#define TERND_VERBS_STATUS_H

#include <tern/wide.h>

#include "base/reason.h"

/* The specification's three classes of errors that a responder reports. */
enum refusal {
	REFUSAL_NONE, /* The reason is not a responder's, or is not fatal. */
	REFUSAL_INVALID_REQUEST,
	REFUSAL_REMOTE_ACCESS,
	REFUSAL_REMOTE_OPERATION,
};

enum refusal refusal_of(enum reason reason);
/* Return whether a receive that the message has taken reports the error. */
bool reason_fails_receive(enum reason reason, bool wide);
/* Return the status bits of the header of a CQE for this queue. */
u32 status_encode(struct error error, enum tern_queue_type queue, bool wide);

#endif
