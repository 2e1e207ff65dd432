// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A QP's multicast groups. RoCE ignores the LID, but ib_core takes one GID with
 * two LIDs for two attachments. The adapter knows only whether a QP is a
 * member, so the attachments are counted here.
 */
#include "ah.h"
#include "cmd.h"
#include "qp.h"
#include "verbs.h"

/**
 * struct tern_membership - A QP's membership of one group.
 * @link: is in the QP's list of groups
 * @gid: the group
 * @attachments: how often ib_core has attached the QP to it
 */
struct tern_membership {
	struct list_head link;
	union ib_gid gid;
	unsigned int attachments;
};

static struct tern_membership *tern_find_membership(struct tern_qp *qp,
						    const union ib_gid *gid)
{
	struct tern_membership *membership;

	lockdep_assert_held(&qp->state_lock);
	list_for_each_entry(membership, &qp->groups, link)
		if (!memcmp(&membership->gid, gid, sizeof(*gid)))
			return membership;
	return NULL;
}

static int tern_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	struct tern_membership *membership;
	int err;

	guard(mutex)(&qp->state_lock);
	membership = tern_find_membership(qp, gid);
	if (!membership) {
		membership = kzalloc_obj(*membership);
		if (!membership)
			return -ENOMEM;
		err = tern_cmd_set_membership(qp->dev, qp->qpn, gid, true);
		if (err) {
			kfree(membership);
			return err;
		}
		membership->gid = *gid;
		list_add(&membership->link, &qp->groups);
	}
	membership->attachments++;
	return 0;
}

/*
 * ib_core forgets a program's attachment whatever this returns, and after a
 * failure never destroys the QP. So the adapter's refusal is not passed on.
 * The QP then leaves the group when it is destroyed.
 */
static int tern_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct tern_qp *qp = to_tern_qp(ibqp);
	struct tern_membership *membership;
	int err;

	guard(mutex)(&qp->state_lock);
	membership = tern_find_membership(qp, gid);
	if (!membership)
		return -EINVAL;
	if (--membership->attachments)
		return 0;
	list_del(&membership->link);
	kfree(membership);
	err = tern_cmd_set_membership(qp->dev, qp->qpn, gid, false);
	if (err && err != -ENODEV)
		tern_warn(qp->dev, "QP %u could not leave the group %pI6c\n",
			  qp->qpn, gid);
	return 0;
}

const struct ib_device_ops tern_datagram_ops = {
	.attach_mcast = tern_attach_mcast,
	.create_user_ah = tern_create_ah,
	.detach_mcast = tern_detach_mcast,
};
