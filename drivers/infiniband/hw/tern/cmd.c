// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <net/ipv6.h>

#include "cmd.h"

#define TERN_MAX_LOG_CQ_DEPTH 20
#define TERN_MAX_LOG_AHS 24
#define TERN_MAX_LOG_GIDS 8
#define TERN_MAX_LOG_MR_SIZE 48

static u64 tern_size(u64 log_size, u64 max_log_size)
{
	return BIT_ULL(min(log_size, max_log_size));
}

static void tern_decode_caps(struct tern_caps *caps, const u64 result[2])
{
	u32 blocks = min_t(u32, FIELD_GET(TERN_CAP1_BLOCKS, result[1]),
			   TERN_MAX_BLOCKS);
	u64 sizes = result[0];

	caps->max_qps = blocks * TERN_QPS_PER_BLOCK;
	caps->max_cqs = blocks * TERN_CQS_PER_BLOCK;
	caps->max_mrs = blocks * TERN_MRS_PER_BLOCK;
	caps->max_ahs =
		tern_size(FIELD_GET(TERN_CAP0_AHS, sizes), TERN_MAX_LOG_AHS);
	caps->max_gids =
		tern_size(FIELD_GET(TERN_CAP0_GIDS, sizes), TERN_MAX_LOG_GIDS);
	caps->max_cq_depth = tern_size(FIELD_GET(TERN_CAP0_CQ_DEPTH, sizes),
				       TERN_MAX_LOG_CQ_DEPTH);
	caps->max_rq_depth = tern_size(FIELD_GET(TERN_CAP0_RQ_DEPTH, sizes),
				       ilog2(TERN_MAX_QUEUE_DEPTH));
	caps->max_mr_size = tern_size(FIELD_GET(TERN_CAP0_MR_SIZE, sizes),
				      TERN_MAX_LOG_MR_SIZE);
	caps->atomics = sizes & TERN_CAP0_ATOMICS;
	caps->multi_level_mtt = sizes & TERN_CAP0_MULTI_LEVEL_MTT;
	caps->extended_db = sizes & TERN_CAP0_EXTENDED_DB;
	caps->dma_key = FIELD_GET(TERN_CAP1_DMA_KEY, result[1]);
	caps->congestion = FIELD_GET(TERN_CAP1_CONGESTION, result[1]);
	/* Only the multi-level format has room for a longer length. */
	if (!caps->multi_level_mtt)
		caps->max_mr_size = min_t(u64, caps->max_mr_size, U32_MAX);
}

int tern_cmd_query_device(struct tern_dev *dev, struct tern_caps *caps)
{
	struct tern_cmd cmd = {};
	u64 result[2];
	int err;

	err = tern_cmdq_run(dev, TERN_CMD_QUERY_DEVICE, &cmd, result);
	if (err)
		return err;
	tern_decode_caps(caps, result);
	if (!caps->max_qps)
		return -EPROTO;
	err = tern_cmdq_run(dev, TERN_CMD_QUERY_FIRMWARE, &cmd, result);
	if (!err)
		caps->firmware = lower_32_bits(result[0]);
	return err;
}

/* Any answer will do, and none fails the adapter. */
void tern_cmd_heartbeat(struct tern_dev *dev)
{
	struct tern_cmd cmd = {};

	tern_cmdq_run(dev, TERN_CMD_QUERY_FIRMWARE, &cmd, NULL);
}

int tern_cmd_configure(struct tern_dev *dev)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, TERN_CONFIGURE_PAGE_VALID | PAGE_SHIFT);
	return tern_cmdq_run(dev, TERN_CMD_CONFIGURE, &cmd, NULL);
}

int tern_cmd_set_mtu(struct tern_dev *dev, u32 mtu)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_SET_MTU, tern_cmd_word(&cmd, mtu),
			     NULL);
}

int tern_cmd_get_stats(struct tern_dev *dev, u64 counters[TERN_STAT_COUNT])
{
	struct tern_cmd cmd = {};
	struct tern_stats *stats;
	dma_addr_t dma;
	int err;

	stats = dma_alloc_coherent(&dev->pdev->dev, TERN_STATS_BUFFER_SIZE,
				   &dma, GFP_KERNEL);
	if (!stats)
		return -ENOMEM;
	cmd.get_stats.buffer = cpu_to_le64(dma);
	cmd.get_stats.length = cpu_to_le32(TERN_STATS_BUFFER_SIZE);
	err = tern_cmdq_run(dev, TERN_CMD_GET_STATS, &cmd, NULL);
	if (!err && le16_to_cpu(stats->signature) != TERN_STATS_SIGNATURE)
		err = -EPROTO;
	for (int i = 0; !err && i < TERN_STAT_COUNT; i++)
		counters[i] = le64_to_cpu(stats->counters[i]);
	dma_free_coherent(&dev->pdev->dev, TERN_STATS_BUFFER_SIZE, stats, dma);
	return err;
}

int tern_cmd_alloc_db(struct tern_dev *dev, struct tern_db_pages *pages)
{
	struct tern_cmd cmd;
	u64 result[2];
	int err;

	err = tern_cmdq_run(dev, TERN_CMD_ALLOC_DB,
			    tern_cmd_word(&cmd, TERN_DB_WANT_ALL), result);
	if (err)
		return err;
	pages->sq = FIELD_GET(TERN_DB_SQ_PAGE, result[0]);
	pages->rq = FIELD_GET(TERN_DB_RQ_PAGE, result[0]);
	pages->cq = FIELD_GET(TERN_DB_CQ_PAGE, result[0]);
	return 0;
}

/* The pages are the adapter's own, so it may keep them if it refuses. */
void tern_cmd_free_db(struct tern_dev *dev, const struct tern_db_pages *pages)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, TERN_DB_WANT_ALL);
	cmd.db.sq_page = cpu_to_le16(pages->sq);
	cmd.db.rq_page = cpu_to_le16(pages->rq);
	cmd.db.cq_page = cpu_to_le16(pages->cq);
	tern_cmdq_run(dev, TERN_CMD_FREE_DB, &cmd, NULL);
}

static void tern_name_eq(struct tern_cmd_eq *body, u8 eqn)
{
	body->vector = eqn;
	body->eqn = eqn;
	body->type = TERN_EQ_TYPE_COMPLETION;
}

int tern_cmd_create_eq(struct tern_dev *dev, u8 eqn,
		       const struct tern_ring *ring)
{
	struct tern_cmd cmd = {};

	tern_name_eq(&cmd.eq, eqn);
	cmd.eq.ring = cpu_to_le64(ring->dma);
	cmd.eq.log_depth = ilog2(ring->depth);
	cmd.eq.record_low = cpu_to_le32(lower_32_bits(ring->record_dma));
	cmd.eq.record_high = cpu_to_le32(upper_32_bits(ring->record_dma));
	return tern_cmdq_run(dev, TERN_CMD_CREATE_EQ, &cmd, NULL);
}

/* The device is ending anyway, so a refusal stops the adapter at once. */
void tern_cmd_destroy_eq(struct tern_dev *dev, u8 eqn)
{
	struct tern_cmd cmd = {};

	tern_name_eq(&cmd.eq, eqn);
	if (tern_cmdq_run(dev, TERN_CMD_DESTROY_EQ, &cmd, NULL))
		tern_adapter_fail(dev, "an event queue could not be destroyed");
}

int tern_cmd_create_cq(struct tern_dev *dev, u32 cqn,
		       const struct tern_cq_params *cq)
{
	const struct tern_queue *queue = cq->queue;
	const struct tern_mtt *mtt = &queue->mtt;
	struct tern_cmd cmd = {};
	struct tern_cmd_create_cq *body = &cmd.create_cq;

	body->shape =
		cpu_to_le32(FIELD_PREP(TERN_CQ_LOG_DEPTH, ilog2(queue->depth)) |
			    FIELD_PREP(TERN_CQ_PAGE_SIZE,
				       mtt->page_shift - TERN_PAGE_SHIFT) |
			    FIELD_PREP(TERN_CQ_CQN, cqn));
	body->addr_low = cpu_to_le32(lower_32_bits(mtt->root[0]));
	body->addr_high = cpu_to_le32(upper_32_bits(mtt->root[0]));
	body->config = cpu_to_le32(FIELD_PREP(TERN_CQ_PAGES, mtt->nr_pages) |
				   (mtt->level ? TERN_CQ_IN_TABLE : 0) |
				   (cq->db ? TERN_CQ_EXTENDED_DB : 0) |
				   FIELD_PREP(TERN_CQ_EQN, cq->eqn));
	body->record = cpu_to_le64(queue->record_dma);
	body->offset = cpu_to_le32(queue->offset);
	if (cq->db)
		body->db_page = cpu_to_le16(cq->db->cq);
	if (cq->ignore_overrun)
		body->flags |= cpu_to_le16(TERN_CQ_IGNORE_OVERRUN);
	if (cq->adaptive)
		body->flags |= cpu_to_le16(TERN_CQ_ADAPTIVE);
	return tern_cmdq_run(dev, cq->format->create, &cmd, NULL);
}

int tern_cmd_destroy_cq(struct tern_dev *dev, u32 cqn)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_DESTROY_CQ, tern_cmd_word(&cmd, cqn),
			     NULL);
}

static void tern_describe_wq(struct tern_cmd_create_qp *body,
			     const struct tern_qp_params *qp,
			     enum tern_queue_type side, u32 number)
{
	const struct tern_queue *queue = qp->queues[side];
	const struct tern_mtt *mtt = &queue->mtt;

	body->shape[side] = le32_encode_bits(number, TERN_QP_NUMBER);
	body->config[side] = le32_encode_bits(qp->cqns[side], TERN_QP_CQN);
	if (!queue->depth)
		return;
	if (qp->format->strided)
		body->log_stride[side] = ilog2(queue->stride);
	body->shape[side] |=
		le32_encode_bits(ilog2(queue->depth), TERN_QP_LOG_DEPTH);
	body->config[side] |= le32_encode_bits(
		mtt->page_shift - TERN_PAGE_SHIFT, TERN_QP_PAGE_SIZE);
	body->layout[side] = cpu_to_le32(
		queue->offset | FIELD_PREP(TERN_QP_PAGES, mtt->nr_pages) |
		(mtt->level ? TERN_QP_IN_TABLE : 0));
	body->record[side] = cpu_to_le64(queue->record_dma);
	body->addr[side] = cpu_to_le64(mtt->root[0]);
	for (int i = 1; i < TERN_INLINE_PAGES; i++)
		body->more_pages[side][i - 1] = cpu_to_le64(mtt->root[i]);
}

int tern_cmd_create_qp(struct tern_dev *dev, const struct tern_qp_params *qp,
		       u32 *cookie)
{
	struct tern_cmd cmd = {};
	struct tern_cmd_create_qp *body = &cmd.create_qp;
	u64 result[2];
	int err;

	tern_describe_wq(body, qp, TERN_QUEUE_SEND, qp->qpn);
	tern_describe_wq(body, qp, TERN_QUEUE_RECV, qp->pd);
	body->type = cpu_to_le32(qp->type);
	if (qp->db) {
		body->config[TERN_QUEUE_SEND] |=
			cpu_to_le32(TERN_QP_EXTENDED_DB);
		body->sq_db_page = cpu_to_le16(qp->db->sq);
		body->rq_db_page = cpu_to_le16(qp->db->rq);
	}
	if (qp->format->explicit_privilege && qp->privileged)
		body->flags = cpu_to_le16(TERN_QP_PRIVILEGED);
	body->srqn = cpu_to_le32(qp->srqn);
	err = tern_cmdq_run(dev, qp->format->create, &cmd, result);
	if (!err)
		*cookie = lower_32_bits(result[0]);
	return err;
}

int tern_cmd_destroy_qp(struct tern_dev *dev, u32 qpn)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_DESTROY_QP, tern_cmd_word(&cmd, qpn),
			     NULL);
}

/* @params may be NULL. */
int tern_cmd_modify_roce(struct tern_dev *dev, u32 qpn,
			 enum tern_roce_state state,
			 const struct tern_roce_params *params)
{
	struct tern_cmd cmd;
	struct tern_cmd_modify_roce *body = &cmd.modify_roce;

	tern_cmd_word(&cmd, FIELD_PREP(TERN_MODIFY_STATE, state) | qpn);
	body->mask = cpu_to_le32(TERN_SET_STATE);
	if (params) {
		body->mask |= cpu_to_le32(params->mask);
		body->dest_qpn = cpu_to_le32(params->dest_qpn);
		body->qkey = cpu_to_le32(params->qkey);
		body->recv_psn = cpu_to_le32(params->recv_psn);
		body->send_psn = cpu_to_le32(params->send_psn);
		body->av = params->av;
	}
	if (!params || !tern_has(dev, TERN_CAP_QP_POLICY))
		return tern_cmdq_run(dev, TERN_CMD_MODIFY_QP, &cmd, NULL);
	body->policy = params->policy;
	return tern_cmdq_run(dev, TERN_CMD_MODIFY_QP_POLICY, &cmd, NULL);
}

/* For any state but RTS */
int tern_cmd_modify_iwarp(struct tern_dev *dev, u32 qpn,
			  enum tern_iwarp_state state)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, FIELD_PREP(TERN_MODIFY_STATE, state) | qpn);
	return tern_cmdq_run(dev, TERN_CMD_MODIFY_QP, &cmd, NULL);
}

int tern_cmd_connect(struct tern_dev *dev, u32 qpn,
		     const struct tern_iwarp_params *params)
{
	struct tern_cmd cmd = {};

	if (params->standard) {
		cmd.stream = params->stream;
		return tern_cmdq_run(dev, TERN_CMD_TAKE_STREAM, &cmd, NULL);
	}
	cmd.modify_iwarp.target = cpu_to_le32(
		FIELD_PREP(TERN_MODIFY_STATE, TERN_IWARP_RTS) |
		FIELD_PREP(TERN_MODIFY_CONGESTION, params->congestion) | qpn);
	cmd.modify_iwarp.connection = params->connection;
	return tern_cmdq_run(dev, TERN_CMD_MODIFY_QP, &cmd, NULL);
}

int tern_cmd_query_qp(struct tern_dev *dev, u32 qpn,
		      enum tern_roce_state *state, bool *draining)
{
	struct tern_cmd cmd;
	u64 result[2];
	int err;

	err = tern_cmdq_run(dev, TERN_CMD_QUERY_QP, tern_cmd_word(&cmd, qpn),
			    result);
	if (err)
		return err;
	if (FIELD_GET(TERN_QUERY_STATE, result[0]) > TERN_ROCE_ERROR) {
		tern_count(dev, TERN_BAD_COMMAND_REPLIES);
		return -EPROTO;
	}
	*state = FIELD_GET(TERN_QUERY_STATE, result[0]);
	*draining = result[0] & TERN_QUERY_DRAINING;
	return 0;
}

int tern_cmd_reflush(struct tern_dev *dev, u32 qpn, u16 sq_pi, u16 rq_pi)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, qpn);
	cmd.reflush.sq_pi = cpu_to_le32(sq_pi);
	cmd.reflush.rq_pi = cpu_to_le32(rq_pi);
	return tern_cmdq_run(dev, TERN_CMD_REFLUSH, &cmd, NULL);
}

int tern_cmd_describe_mr(struct tern_dev *dev, enum tern_cmd_code code,
			 const struct tern_mr_params *mr)
{
	const struct tern_mtt *mtt = mr->mtt;
	u32 key = tern_mr_key_word(mr->key);
	u32 layout = FIELD_PREP(TERN_MR_PAGE_SHIFT, mtt->page_shift) |
		     FIELD_PREP(TERN_MR_LEVEL, mtt->level) |
		     (mtt->nr_pages & TERN_MR_PAGES);
	struct tern_cmd cmd = {};
	struct tern_cmd_register_mr *body = &cmd.register_mr;

	for (int i = 0; i < TERN_INLINE_PAGES; i++)
		body->pages[i] = cpu_to_le64(mtt->root[i]);
	if (mr->type == TERN_MR_NORMAL)
		key |= TERN_MR_VALID;
	if (mtt->level > 1) {
		key |= TERN_MR_LARGE;
		layout |= FIELD_PREP(TERN_MR_TABLE_PAGE_SIZE,
				     PAGE_SHIFT - TERN_PAGE_SHIFT);
		body->length_high = cpu_to_le32(upper_32_bits(mr->length));
		body->pages_high =
			cpu_to_le32(mtt->nr_pages >> TERN_MR_PAGES_BITS);
	}
	body->key = cpu_to_le32(key);
	body->rights =
		cpu_to_le32(FIELD_PREP(TERN_MR_PD, mr->pd) |
			    FIELD_PREP(TERN_MR_TYPE, mr->type) | mr->access);
	body->start = cpu_to_le64(mr->start);
	body->length = cpu_to_le32(lower_32_bits(mr->length));
	body->layout = cpu_to_le32(layout);
	return tern_cmdq_run(dev, code, &cmd, NULL);
}

int tern_cmd_register_mr(struct tern_dev *dev, const struct tern_mr_params *mr)
{
	return tern_cmd_describe_mr(dev, TERN_CMD_REGISTER_MR, mr);
}

/* Also for windows. The only failure is -EBUSY, and only if @may_be_bound. */
int tern_cmd_deregister_mr(struct tern_dev *dev, u32 key, bool may_be_bound)
{
	struct tern_cmd cmd;
	int err;

	err = tern_cmdq_run(dev, TERN_CMD_DEREGISTER_MR,
			    tern_cmd_word(&cmd, tern_mr_key_word(key)), NULL);
	if (err == -EBUSY && may_be_bound)
		return err;
	if (err)
		tern_adapter_fail(dev, "a key could not be destroyed");
	return 0;
}

/* With no @gid, the entry is deleted. */
int tern_cmd_set_gid(struct tern_dev *dev, u16 index, const union ib_gid *gid)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, index | (gid ? 0 : TERN_GID_DELETE));
	if (gid) {
		memcpy(cmd.set_gid.gid, gid->raw, sizeof(gid->raw));
		if (!ipv6_addr_v4mapped((const struct in6_addr *)gid))
			cmd.set_gid.entry |= cpu_to_le32(TERN_GID_IPV6);
	}
	return tern_cmdq_run(dev, TERN_CMD_SET_GID, &cmd, NULL);
}

int tern_cmd_create_ah(struct tern_dev *dev, u32 number, u32 pd,
		       const struct tern_av *av, bool may_sleep)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, pd);
	cmd.ah.number = cpu_to_le32(number);
	cmd.ah.av = *av;
	if (may_sleep)
		return tern_cmdq_run(dev, TERN_CMD_CREATE_AH, &cmd, NULL);
	return tern_cmdq_run_atomic(dev, TERN_CMD_CREATE_AH, &cmd);
}

int tern_cmd_destroy_ah(struct tern_dev *dev, u32 number, u32 pd)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, pd);
	cmd.ah.number = cpu_to_le32(number);
	return tern_cmdq_run(dev, TERN_CMD_DESTROY_AH, &cmd, NULL);
}
