/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The receive that a QP's next message goes to, from its RQ or from an SRQ. */
#ifndef TERND_VERBS_RECEIVE_H
#define TERND_VERBS_RECEIVE_H

#include "verbs/buffer.h"

struct srq;

/**
 * struct receive - A receive, which stays with its QP until it is completed.
 * @taken: The other members describe a receive.
 * @malformed: Its RQE cannot be decoded.
 * @tag: The RQ's counter, or the tag of an SRQ's RQE.
 * @srq: The SRQ that it came from, or NULL.
 * @memory: The memory that it names.
 * @link: Its place in the SRQ's list of receives that are being filled.
 */
struct receive {
	bool taken;
	bool malformed;
	u16 tag;
	struct srq *srq;
	struct buffer memory;

	LIST_ENTRY(receive) link;
};

/* Take one from @srq, or without an SRQ from the RQ. Return false if empty. */
bool receive_take(struct qp *qp, struct srq *srq);
/* @entry has the opcode's own fields. */
void receive_complete(struct qp *qp, u8 opcode, struct error error,
		      struct tern_cqe *entry, bool solicited);
void receive_fail(struct qp *qp, struct error error);
/* Flush a receive that was taken from an SRQ, and forget any other. */
void receive_give_up(struct qp *qp);
/* Flush the QP's RQ. */
void receive_flush(struct qp *qp);

static inline void receive_forget(struct receive *receive)
{
	if (receive->srq)
		LIST_REMOVE(receive, link);
	receive->srq = NULL;
	receive->taken = false;
}

#endif
