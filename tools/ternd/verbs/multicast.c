// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "device/adapter.h"
#include "verbs/qp.h"

struct group *group_find(const struct adapter *adapter, const void *gid)
{
	struct group *group = adapter->objects->groups;

	for (int i = 0; i < TERN_MAX_GROUPS; i++, group++)
		if (group->count &&
		    !memcmp(&group->gid, gid, sizeof(group->gid)))
			return group;
	return NULL;
}

static struct group *unused_group(const struct adapter *adapter)
{
	for (int i = 0; i < TERN_MAX_GROUPS; i++)
		if (!adapter->objects->groups[i].count)
			return &adapter->objects->groups[i];
	return NULL;
}

static u32 *find_member(struct group *group, const struct qp *qp)
{
	for (u32 i = 0; i < group->count; i++)
		if (group->qpns[i] == qp->qpn)
			return &group->qpns[i];
	return NULL;
}

static bool remove_member(struct group *group, struct qp *qp)
{
	u32 *member = find_member(group, qp);

	if (member) {
		*member = group->qpns[--group->count];
		qp->groups--;
	}
	return member;
}

enum tern_cmd_status group_join(struct adapter *adapter,
				struct command *command)
{
	const struct tern_cmd_group *body = &command->request.group;
	struct group *group = group_find(adapter, body->gid) ?:
				      unused_group(adapter);
	struct qp *qp = qp_find(adapter, le32toh(body->qpn));

	if (!qp || !qp->traits->datagram)
		return TERN_CMD_INVALID;
	if (group && find_member(group, qp))
		return TERN_CMD_OK;
	if (!group || group->count == TERN_MAX_GROUP_MEMBERS)
		return TERN_CMD_NO_ROOM;
	memcpy(&group->gid, body->gid, sizeof(group->gid));
	group->qpns[group->count++] = qp->qpn;
	qp->groups++;
	return TERN_CMD_OK;
}

enum tern_cmd_status group_leave(struct adapter *adapter,
				 struct command *command)
{
	const struct tern_cmd_group *body = &command->request.group;
	struct group *group = group_find(adapter, body->gid);
	struct qp *qp = qp_find(adapter, le32toh(body->qpn));

	return group && qp && remove_member(group, qp) ? TERN_CMD_OK :
							 TERN_CMD_INVALID;
}

void groups_leave_all(struct qp *qp)
{
	for (struct group *group = qp->adapter->objects->groups; qp->groups;
	     group++)
		remove_member(group, qp);
}
