/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The receive that a QP's next message goes to, from its RQ or from an SRQ. */
#ifndef TERND_VERBS_RECEIVE_H
#define TERND_VERBS_RECEIVE_H

#include "verbs/buffer.h"

struct srq;

/* Once taken, it stays with its QP until it is completed. */
struct receive {
	bool taken;
	bool malformed;
	u16 tag; /* the RQ's counter, or the tag of an SRQ's RQE */
	struct srq *srq;
	struct buffer memory;

	LIST_ENTRY(receive) link;
};

/* From @srq, or without one from the QP's RQ. False if that is empty. */
bool receive_take(struct qp *qp, struct srq *srq);
/* @entry has the opcode's own fields. */
void receive_complete(struct qp *qp, u8 opcode, struct error error,
		      struct tern_cqe *entry, bool solicited);
void receive_fail(struct qp *qp, struct error error);
void receive_forget(struct receive *receive);
/* Flush a receive that was taken from an SRQ; forget any other. */
void receive_give_up(struct qp *qp);
/* Flush the QP's RQ. */
void receive_flush(struct qp *qp);

#endif
