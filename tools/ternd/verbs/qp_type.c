// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <tern/queue.h>

#include "verbs/qp_type.h"

static const struct qp_traits traits[] = {
	{
		.name = "RC",
		.type = TERN_QP_RC,
		.peer_type = TERN_QP_RC,
		.operations = OPERATIONS_SEND | OPERATIONS_CONNECTED |
			      OPERATIONS_RELIABLE | OPERATIONS_MASKED,
		.send_payload = TERN_SQE_RC_SEND_PAYLOAD,
		.base = true,
		.reliable = true,
		.own_receives = true,
	},
	{
		.name = "UD",
		.type = TERN_QP_UD,
		.peer_type = TERN_QP_UD,
		.operations = OPERATIONS_SEND,
		.send_payload = TERN_SQE_PAYLOAD,
		.base = true,
		.datagram = true,
		.own_receives = true,
	},
	{
		.name = "UC",
		.type = TERN_QP_UC,
		.peer_type = TERN_QP_UC,
		.operations = OPERATIONS_SEND | OPERATIONS_CONNECTED,
		.send_payload = TERN_SQE_RC_SEND_PAYLOAD,
		.own_receives = true,
	},
	{
		.name = "XRC_SEND",
		.type = TERN_QP_XRC_SEND,
		.peer_type = TERN_QP_XRC_RECV,
		.operations = OPERATIONS_SEND | OPERATIONS_CONNECTED |
			      OPERATIONS_RELIABLE,
		.send_payload = TERN_SQE_PAYLOAD,
		.reliable = true,
	},
	{
		.name = "XRC_RECV",
		.type = TERN_QP_XRC_RECV,
		.peer_type = TERN_QP_XRC_SEND,
		.reliable = true,
		.message_names_srq = true,
	},
};

const struct qp_traits *qp_traits_of(u32 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(traits); i++)
		if (traits[i].type == type)
			return &traits[i];
	return NULL;
}
