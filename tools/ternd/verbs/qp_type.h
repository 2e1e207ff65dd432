/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What differs between the types of QP. Other code asks for a trait. */
#ifndef TERND_VERBS_QP_TYPE_H
#define TERND_VERBS_QP_TYPE_H

#include <tern/cmd.h>

#include "base/util.h"

/* Each opcode belongs to one of these groups. */
enum operations {
	OPERATIONS_SEND = BIT(0),
	/* These are writes and local operations. */
	OPERATIONS_CONNECTED = BIT(1),
	/* These depend on an answer. */
	OPERATIONS_RELIABLE = BIT(2),
	OPERATIONS_MASKED = BIT(3),
};

/**
 * struct qp_traits - One type of QP.
 * @name: The name that ternctl shows.
 * @type: The type's number in the interface.
 * @peer_type: The type of the QPs that take its requests.
 * @operations: The groups of opcodes that its SQ takes. Without any, it has no SQ.
 * @send_payload: The offset of the payload in the SQE of a send.
 * @base: The base interface has this type too.
 * @reliable: Its requests are acknowledged, and an error stops both its queues.
 * @datagram: Each request names its destination, and it can join multicast groups.
 * @own_receives: It may have an RQ or an SRQ.
 * @message_names_srq: Each message that arrives names the SRQ that serves it.
 */
struct qp_traits {
	const char *name;
	enum tern_qp_type type, peer_type;
	u8 operations;
	u8 send_payload;
	bool base;
	bool reliable;
	bool datagram;
	bool own_receives;
	bool message_names_srq;
};

/* Return NULL if there is no such type. */
const struct qp_traits *qp_traits_of(u32 type);

#endif
