/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Multicast groups, and the QPs of one adapter that are in them. */
#ifndef TERND_VERBS_MULTICAST_H
#define TERND_VERBS_MULTICAST_H

#include <netinet/in.h>

#include <tern/cmd.h>

struct engine;
struct qp;

/**
 * struct group - A multicast group.
 * @gid: Its address.
 * @count: Its members. A free entry has none.
 * @qpns: The numbers of the members.
 */
struct group {
	struct in6_addr gid;
	u32 count;
	u32 qpns[TERN_MAX_GROUP_MEMBERS];
};

enum tern_cmd_status group_join(struct qp *qp, const void *gid);
enum tern_cmd_status group_leave(struct qp *qp, const void *gid);
/* Return NULL if no QP is in the group. */
struct group *group_find(const struct engine *engine, const void *gid);
void groups_leave_all(struct qp *qp);

#endif
