// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands that only the extended adapter has. */
#include "cmd.h"

/**
 * tern_cmd_moderate_cq() - Set how long a CQ's events are held back.
 * @dev: the adapter
 * @cqn: the CQ's number
 * @count: the number of entries that an event waits for
 * @period_us: the longest wait, or 0 for no moderation
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_moderate_cq(struct tern_dev *dev, u32 cqn, u16 count,
			 u16 period_us)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, cqn);
	cmd.threshold.count = cpu_to_le32(count);
	cmd.threshold.period_us = cpu_to_le32(period_us);
	return tern_cmdq_run(dev, TERN_CMD_MODERATE_CQ, &cmd, NULL);
}

static struct tern_ring_layout tern_ring_layout(const struct tern_queue *queue)
{
	return (struct tern_ring_layout){
		.addr = cpu_to_le64(queue->mtt.root[0]),
		.record = cpu_to_le64(queue->record_dma),
		.offset = cpu_to_le32(queue->offset),
		.pages = cpu_to_le32(queue->mtt.nr_pages),
		.page_shift = queue->mtt.page_shift,
		.in_table = queue->mtt.level,
		.log_depth = ilog2(queue->depth),
		.log_stride = ilog2(queue->stride),
	};
}

/**
 * tern_cmd_resize() - Move a CQ or an SRQ to another ring.
 * @dev: the adapter
 * @code: TERN_CMD_RESIZE_CQ or TERN_CMD_RESIZE_SRQ
 * @number: the number of the CQ or SRQ
 * @queue: the new ring
 *
 * Return: 0 if the adapter has let go of the old ring, or a negative errno.
 */
int tern_cmd_resize(struct tern_dev *dev, enum tern_cmd_code code, u32 number,
		    const struct tern_queue *queue)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, number);
	cmd.queue.ring = tern_ring_layout(queue);
	return tern_cmdq_run(dev, code, &cmd, NULL);
}

/**
 * tern_cmd_create_srq() - Create an SRQ.
 * @dev: the adapter
 * @srqn: the SRQ's number
 * @srq: its description
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_create_srq(struct tern_dev *dev, u32 srqn,
			const struct tern_srq_params *srq)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, srqn);
	cmd.queue.pd = cpu_to_le32(srq->pd);
	cmd.queue.ring = tern_ring_layout(srq->queue);
	cmd.queue.xrc_domain = cpu_to_le32(srq->xrc_domain);
	cmd.queue.cqn = cpu_to_le32(srq->cqn);
	if (srq->db)
		cmd.queue.db_page = cpu_to_le16(srq->db->rq);
	return tern_cmdq_run(dev, TERN_CMD_CREATE_SRQ, &cmd, NULL);
}

/**
 * tern_cmd_destroy_srq() - Destroy an SRQ.
 * @dev: the adapter
 * @srqn: the SRQ's number
 *
 * Return: the result for tern_release_object().
 */
int tern_cmd_destroy_srq(struct tern_dev *dev, u32 srqn)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_DESTROY_SRQ,
			     tern_cmd_word(&cmd, srqn), NULL);
}

/**
 * tern_cmd_arm_srq() - Ask for an event when an SRQ runs low.
 * @dev: the adapter
 * @srqn: the SRQ's number
 * @limit: the event comes when fewer receives than this are left
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_arm_srq(struct tern_dev *dev, u32 srqn, u32 limit)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, srqn);
	cmd.threshold.count = cpu_to_le32(limit);
	return tern_cmdq_run(dev, TERN_CMD_ARM_SRQ, &cmd, NULL);
}

/**
 * tern_cmd_query_srq() - Ask for the limit of an SRQ.
 * @dev: the adapter
 * @srqn: the SRQ's number
 * @limit: receives the limit, which is 0 once its event has come
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_query_srq(struct tern_dev *dev, u32 srqn, u32 *limit)
{
	struct tern_cmd cmd;
	u64 result[2];
	int err;

	err = tern_cmdq_run(dev, TERN_CMD_QUERY_SRQ, tern_cmd_word(&cmd, srqn),
			    result);
	if (!err)
		*limit = lower_32_bits(result[0]);
	return err;
}

/**
 * tern_cmd_reregister_mr() - Replace the description of an MR.
 * @dev: the adapter
 * @mr: the new description, with the same key
 *
 * Return: 0 if the adapter has let go of the old pages, or a negative errno.
 */
int tern_cmd_reregister_mr(struct tern_dev *dev,
			   const struct tern_mr_params *mr)
{
	return tern_cmd_describe_mr(dev, TERN_CMD_REREGISTER_MR, mr);
}

/**
 * tern_cmd_alloc_window() - Create a memory window that is not bound.
 * @dev: the adapter
 * @key: the key
 * @pd: the number of the protection domain
 * @type_2: whether it is of type 2, and not of type 1
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_alloc_window(struct tern_dev *dev, u32 key, u32 pd, bool type_2)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, tern_mr_key_word(key));
	cmd.register_mr.rights = cpu_to_le32(FIELD_PREP(TERN_MR_PD, pd) |
					     (type_2 ? TERN_MR_WINDOW_2 : 0));
	return tern_cmdq_run(dev, TERN_CMD_ALLOC_WINDOW, &cmd, NULL);
}

/**
 * tern_cmd_set_membership() - Have a QP join or leave a multicast group.
 * @dev: the adapter
 * @qpn: the QP's number
 * @gid: the group
 * @member: whether the QP is to be a member
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_set_membership(struct tern_dev *dev, u32 qpn,
			    const union ib_gid *gid, bool member)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, qpn);
	memcpy(cmd.group.gid, gid->raw, sizeof(gid->raw));
	return tern_cmdq_run(dev,
			     member ? TERN_CMD_JOIN_GROUP :
				      TERN_CMD_LEAVE_GROUP,
			     &cmd, NULL);
}

/**
 * tern_cmd_set_iwarp_policy() - Set the rights and read limits of an iWARP
 *	QP.
 * @dev: the adapter
 * @policy: the QP's number and the new values
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_set_iwarp_policy(struct tern_dev *dev,
			      const struct tern_cmd_iwarp_policy *policy)
{
	struct tern_cmd cmd = {};

	cmd.iwarp_policy = *policy;
	return tern_cmdq_run(dev, TERN_CMD_SET_IWARP_POLICY, &cmd, NULL);
}

/**
 * tern_cmd_find_peer() - Ask which revisions of MPA can reach a peer.
 * @dev: the adapter
 * @mac: the MAC address of the next hop
 * @peer: receives the TERN_PEER_* flags
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_find_peer(struct tern_dev *dev, const u8 *mac, u32 *peer)
{
	struct tern_cmd cmd = {};
	u64 result[2];
	int err;

	memcpy(cmd.bytes, mac, ETH_ALEN);
	err = tern_cmdq_run(dev, TERN_CMD_FIND_PEER, &cmd, result);
	if (!err)
		*peer = lower_32_bits(result[0]);
	return err;
}
