// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands that only the extended adapter has. */
#include "cmd.h"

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

/* Of a CQ or an SRQ. On success the adapter has let go of the old ring. */
int tern_cmd_resize(struct tern_dev *dev, enum tern_cmd_code code, u32 number,
		    const struct tern_queue *queue)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, number);
	cmd.queue.ring = tern_ring_layout(queue);
	return tern_cmdq_run(dev, code, &cmd, NULL);
}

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

int tern_cmd_destroy_srq(struct tern_dev *dev, u32 srqn)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_DESTROY_SRQ,
			     tern_cmd_word(&cmd, srqn), NULL);
}

int tern_cmd_arm_srq(struct tern_dev *dev, u32 srqn, u32 limit)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, srqn);
	cmd.threshold.count = cpu_to_le32(limit);
	return tern_cmdq_run(dev, TERN_CMD_ARM_SRQ, &cmd, NULL);
}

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

/* On success the adapter has let go of the old pages. */
int tern_cmd_reregister_mr(struct tern_dev *dev,
			   const struct tern_mr_params *mr)
{
	return tern_cmd_describe_mr(dev, TERN_CMD_REREGISTER_MR, mr);
}

int tern_cmd_alloc_window(struct tern_dev *dev, u32 key, u32 pd, bool type_2)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, tern_mr_key_word(key));
	cmd.register_mr.rights = cpu_to_le32(FIELD_PREP(TERN_MR_PD, pd) |
					     (type_2 ? TERN_MR_WINDOW_2 : 0));
	return tern_cmdq_run(dev, TERN_CMD_ALLOC_WINDOW, &cmd, NULL);
}

int tern_cmd_set_membership(struct tern_dev *dev, u32 qpn,
			    const union ib_gid *gid, bool member)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, qpn);
	memcpy(cmd.group.gid, gid->raw, sizeof(gid->raw));
	return tern_cmdq_run(
		dev, member ? TERN_CMD_JOIN_GROUP : TERN_CMD_LEAVE_GROUP, &cmd,
		NULL);
}

int tern_cmd_set_iwarp_policy(struct tern_dev *dev,
			      const struct tern_cmd_iwarp_policy *policy)
{
	struct tern_cmd cmd = {};

	cmd.iwarp_policy = *policy;
	return tern_cmdq_run(dev, TERN_CMD_SET_IWARP_POLICY, &cmd, NULL);
}

/* @peer receives TERN_PEER_* flags. */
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
