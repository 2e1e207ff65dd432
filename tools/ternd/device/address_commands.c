// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands for GIDs, address handles and multicast groups. */
#include "device/adapter.h"
#include "device/commands.h"

enum tern_cmd_status cmd_set_gid(struct adapter *adapter,
				 struct command *command)
{
	const struct tern_cmd_set_gid *body = &command->request.set_gid;
	u32 entry = le32toh(body->entry);

	return gid_set(engine_of(adapter), FIELD_GET(TERN_GID_INDEX, entry),
		       entry & TERN_GID_DELETE ? NULL : body->gid);
}

enum tern_cmd_status cmd_create_ah(struct adapter *adapter,
				   struct command *command)
{
	const struct tern_cmd_ah *body = &command->request.ah;

	return ah_create(engine_of(adapter), le32toh(body->number),
			 le32toh(body->pd), &body->av);
}

enum tern_cmd_status cmd_destroy_ah(struct adapter *adapter,
				    struct command *command)
{
	return ah_destroy(engine_of(adapter),
			  le32toh(command->request.ah.number));
}

enum tern_cmd_status cmd_join_group(struct adapter *adapter,
				    struct command *command)
{
	const struct tern_cmd_group *body = &command->request.group;
	struct qp *qp = qp_find(engine_of(adapter), le32toh(body->qpn));

	return qp ? group_join(qp, body->gid) : TERN_CMD_INVALID;
}

enum tern_cmd_status cmd_leave_group(struct adapter *adapter,
				     struct command *command)
{
	const struct tern_cmd_group *body = &command->request.group;
	struct qp *qp = qp_find(engine_of(adapter), le32toh(body->qpn));

	return qp ? group_leave(qp, body->gid) : TERN_CMD_INVALID;
}
