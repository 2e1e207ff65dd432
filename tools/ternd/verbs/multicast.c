// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "verbs/engine.h"
#include "verbs/qp.h"

struct group *group_find(const struct engine *engine, const void *gid)
{
	struct group *group = engine->objects->groups;

	for (int i = 0; i < TERN_MAX_GROUPS; i++, group++)
		if (group->count &&
		    !memcmp(&group->gid, gid, sizeof(group->gid)))
			return group;
	return NULL;
}

static struct group *unused_group(const struct engine *engine)
{
	for (int i = 0; i < TERN_MAX_GROUPS; i++)
		if (!engine->objects->groups[i].count)
			return &engine->objects->groups[i];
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

enum tern_cmd_status group_join(struct qp *qp, const void *gid)
{
	struct group *group = group_find(qp->engine, gid) ?:
				      unused_group(qp->engine);

	if (!qp->traits->datagram)
		return TERN_CMD_INVALID;
	if (group && find_member(group, qp))
		return TERN_CMD_OK;
	if (!group || group->count == TERN_MAX_GROUP_MEMBERS)
		return TERN_CMD_NO_ROOM;
	memcpy(&group->gid, gid, sizeof(group->gid));
	group->qpns[group->count++] = qp->qpn;
	qp->groups++;
	return TERN_CMD_OK;
}

enum tern_cmd_status group_leave(struct qp *qp, const void *gid)
{
	struct group *group = group_find(qp->engine, gid);

	return group && remove_member(group, qp) ? TERN_CMD_OK :
						   TERN_CMD_INVALID;
}

void groups_leave_all(struct qp *qp)
{
	for (struct group *group = qp->engine->objects->groups; qp->groups;
	     group++)
		remove_member(group, qp);
}
