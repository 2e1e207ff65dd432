// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Encoding the commands that the base adapter has, and decoding their replies.
 */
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

/**
 * tern_cmd_query_device() - Ask the adapter for its limits and its
 *	firmware.
 * @dev: the adapter
 * @caps: receives them
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_configure() - Tell the adapter the page size, for its doorbell
 *	pages.
 * @dev: the adapter
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_configure(struct tern_dev *dev)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, TERN_CONFIGURE_PAGE_VALID | PAGE_SHIFT);
	return tern_cmdq_run(dev, TERN_CMD_CONFIGURE, &cmd, NULL);
}

/**
 * tern_cmd_set_attribute() - Set one of the adapter's attributes.
 * @dev: the adapter
 * @attribute: the attribute. The count of delayed acknowledgements is set to 0.
 * @on: whether any other attribute is turned on or off
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_set_attribute(struct tern_dev *dev, enum tern_attribute attribute,
			   bool on)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, attribute);
	cmd.attributes.on = on;
	return tern_cmdq_run(dev, TERN_CMD_SET_ATTRIBUTES, &cmd, NULL);
}

/**
 * tern_cmd_set_retransmissions() - Say how often the adapter repeats a segment.
 * @dev: the adapter
 * @limit: from 1 to %TERN_MAX_RETRANSMISSIONS
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_set_retransmissions(struct tern_dev *dev, u8 limit)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_SET_RETRANSMISSIONS,
			     tern_cmd_word(&cmd, limit), NULL);
}

/**
 * tern_cmd_set_mtu() - Tell the adapter the MTU of the paired netdev.
 * @dev: the adapter
 * @mtu: the MTU in bytes
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_set_mtu(struct tern_dev *dev, u32 mtu)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_SET_MTU, tern_cmd_word(&cmd, mtu),
			     NULL);
}

/**
 * tern_cmd_get_stats() - Read the adapter's statistics.
 * @dev: the adapter
 * @counters: receives them, by enum tern_stat
 *
 * Return: 0 or a negative errno.
 */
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
	cmd.query.buffer = cpu_to_le64(dma);
	cmd.query.length = cpu_to_le32(TERN_STATS_BUFFER_SIZE);
	err = tern_cmdq_run(dev, TERN_CMD_GET_STATS, &cmd, NULL);
	if (!err && le16_to_cpu(stats->signature) != TERN_STATS_SIGNATURE)
		err = -EPROTO;
	for (int i = 0; !err && i < TERN_STAT_COUNT; i++)
		counters[i] = le64_to_cpu(stats->counters[i]);
	dma_free_coherent(&dev->pdev->dev, TERN_STATS_BUFFER_SIZE, stats, dma);
	return err;
}

/**
 * tern_cmd_alloc_db() - Allocate the doorbell pages of a user context.
 * @dev: the adapter
 * @pages: receives them; the caller must check that they lie in the BAR
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_free_db() - Return the doorbell pages of a user context.
 * @dev: the adapter
 * @pages: the pages, which no process has mapped
 *
 * The pages are the adapter's own, so a refusal endangers no memory.
 */
void tern_cmd_free_db(struct tern_dev *dev, const struct tern_db_pages *pages)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, TERN_DB_WANT_ALL);
	cmd.db.sq_page = cpu_to_le16(pages->sq);
	cmd.db.rq_page = cpu_to_le16(pages->rq);
	cmd.db.cq_page = cpu_to_le16(pages->cq);
	tern_cmdq_run(dev, TERN_CMD_FREE_DB, &cmd, NULL);
}

static void tern_describe_eq(struct tern_cmd_eq *body, u8 eqn)
{
	body->vector = eqn;
	body->eqn = eqn;
	body->type = TERN_EQ_TYPE_COMPLETION;
}

/**
 * tern_cmd_create_eq() - Create a completion EQ.
 * @dev: the adapter
 * @eqn: its number, which is also its vector
 * @ring: its ring
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_create_eq(struct tern_dev *dev, u8 eqn,
		       const struct tern_ring *ring)
{
	struct tern_cmd cmd = {};

	tern_describe_eq(&cmd.eq, eqn);
	cmd.eq.ring = cpu_to_le64(ring->dma);
	cmd.eq.log_depth = ilog2(ring->depth);
	cmd.eq.record_low = cpu_to_le32(lower_32_bits(ring->record_dma));
	cmd.eq.record_high = cpu_to_le32(upper_32_bits(ring->record_dma));
	return tern_cmdq_run(dev, TERN_CMD_CREATE_EQ, &cmd, NULL);
}

/**
 * tern_cmd_destroy_eq() - Destroy a completion EQ.
 * @dev: the adapter
 * @eqn: its number
 *
 * The device is being removed anyway, so a refusal stops the adapter at once.
 */
void tern_cmd_destroy_eq(struct tern_dev *dev, u8 eqn)
{
	struct tern_cmd cmd = {};

	tern_describe_eq(&cmd.eq, eqn);
	if (tern_cmdq_run(dev, TERN_CMD_DESTROY_EQ, &cmd, NULL))
		tern_adapter_fail(dev, "an event queue could not be destroyed");
}

/**
 * tern_cmd_create_cq() - Create a CQ.
 * @dev: the adapter
 * @cqn: the CQ's number
 * @cq: its description
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_destroy_cq() - Destroy a CQ.
 * @dev: the adapter
 * @cqn: the CQ's number
 *
 * Return: the result for tern_release_object().
 */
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
	u32 page_size = mtt->page_shift - TERN_PAGE_SHIFT;

	body->shape[side] = le32_encode_bits(number, TERN_QP_NUMBER);
	body->config[side] = le32_encode_bits(qp->cqns[side], TERN_QP_CQN);
	if (!queue->depth)
		return;
	if (qp->format->strided)
		body->log_stride[side] = ilog2(queue->stride);
	body->shape[side] |=
		le32_encode_bits(ilog2(queue->depth), TERN_QP_LOG_DEPTH);
	body->config[side] |= le32_encode_bits(page_size, TERN_QP_PAGE_SIZE);
	body->layout[side] = cpu_to_le32(queue->offset) |
			     le32_encode_bits(mtt->nr_pages, TERN_QP_PAGES);
	if (mtt->level)
		body->layout[side] |= cpu_to_le32(TERN_QP_IN_TABLE);
	body->record[side] = cpu_to_le64(queue->record_dma);
	body->addr[side] = cpu_to_le64(mtt->root[0]);
	for (int i = 1; i < TERN_INLINE_PAGES; i++)
		body->more_pages[side][i - 1] = cpu_to_le64(mtt->root[i]);
}

/**
 * tern_cmd_create_qp() - Create a QP.
 * @dev: the adapter
 * @qp: its description
 * @cookie: receives the value by which an iWARP peer's adapter knows the QP
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_destroy_qp() - Destroy a QP.
 * @dev: the adapter
 * @qpn: the QP's number
 *
 * Return: the result for tern_release_object().
 */
int tern_cmd_destroy_qp(struct tern_dev *dev, u32 qpn)
{
	struct tern_cmd cmd;

	return tern_cmdq_run(dev, TERN_CMD_DESTROY_QP, tern_cmd_word(&cmd, qpn),
			     NULL);
}

/**
 * tern_cmd_modify_roce() - Change the state of a RoCEv2 QP.
 * @dev: the adapter
 * @qpn: the QP's number
 * @state: the new state
 * @params: the attributes to set, or NULL
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_modify_iwarp() - Change the state of an iWARP QP.
 * @dev: the adapter
 * @qpn: the QP's number
 * @state: any state but RTS, for which there is tern_cmd_connect()
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_modify_iwarp(struct tern_dev *dev, u32 qpn,
			  enum tern_iwarp_state state)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, FIELD_PREP(TERN_MODIFY_STATE, state) | qpn);
	return tern_cmdq_run(dev, TERN_CMD_MODIFY_QP, &cmd, NULL);
}

/**
 * tern_cmd_connect() - Give an iWARP QP its connection, and move it to RTS.
 * @dev: the adapter
 * @qpn: the QP's number
 * @params: the connection
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_connect(struct tern_dev *dev, u32 qpn,
		     const struct tern_iwarp_params *params)
{
	struct tern_cmd cmd = {};

	if (params->standard) {
		cmd.stream = params->stream;
		return tern_cmdq_run(dev, TERN_CMD_TAKE_STREAM, &cmd, NULL);
	}
	cmd.modify_iwarp.target =
		le32_encode_bits(TERN_IWARP_RTS, TERN_MODIFY_STATE) |
		le32_encode_bits(params->congestion, TERN_MODIFY_CONGESTION) |
		cpu_to_le32(qpn);
	cmd.modify_iwarp.connection = params->connection;
	return tern_cmdq_run(dev, TERN_CMD_MODIFY_QP, &cmd, NULL);
}

/**
 * tern_cmd_query_qp() - Ask the adapter for the state of a RoCEv2 QP.
 * @dev: the adapter
 * @qpn: the QP's number
 * @state: receives the state, which has been checked
 * @draining: receives whether the send queue is still draining
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_reflush() - Have the adapter flush what a stopped base QP holds.
 * @dev: the adapter
 * @qpn: the QP's number
 * @sq_pi: the producer index of its send queue
 * @rq_pi: the producer index of its receive queue
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_reflush(struct tern_dev *dev, u32 qpn, u16 sq_pi, u16 rq_pi)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, qpn);
	cmd.reflush.sq_pi = cpu_to_le32(sq_pi);
	cmd.reflush.rq_pi = cpu_to_le32(rq_pi);
	return tern_cmdq_run(dev, TERN_CMD_REFLUSH, &cmd, NULL);
}

/**
 * tern_cmd_describe_mr() - Send a command whose body describes an MR.
 * @dev: the adapter
 * @code: the command
 * @mr: the description
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_register_mr() - Register an MR.
 * @dev: the adapter
 * @mr: its description
 *
 * Return: 0 or a negative errno.
 */
int tern_cmd_register_mr(struct tern_dev *dev, const struct tern_mr_params *mr)
{
	return tern_cmd_describe_mr(dev, TERN_CMD_REGISTER_MR, mr);
}

/**
 * tern_cmd_deregister_mr() - Destroy the key of an MR or of a window.
 * @dev: the adapter
 * @key: the key
 * @may_be_bound: whether a window can be bound to it
 *
 * A key that lives on would keep its memory in a peer's reach, so any other
 * refusal stops the adapter.
 *
 * Return: 0, or -EBUSY if @may_be_bound and a window is bound.
 */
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

/**
 * tern_cmd_set_gid() - Set or delete an entry of the GID table.
 * @dev: the adapter
 * @index: the entry
 * @gid: the GID, or NULL to delete the entry
 *
 * Return: 0 or a negative errno.
 */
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

/**
 * tern_cmd_create_ah() - Create an address handle.
 * @dev: the adapter
 * @number: the AH's number
 * @pd: the number of the protection domain
 * @av: the way to the peer
 * @may_sleep: whether the caller can sleep
 *
 * Context: any, unless @may_sleep.
 * Return: 0 or a negative errno. After -ETIMEDOUT the AH may still come to
 * exist.
 */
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

/**
 * tern_cmd_destroy_ah() - Destroy an address handle.
 * @dev: the adapter
 * @number: the AH's number
 * @pd: the number of the protection domain
 *
 * Return: the result for tern_release_object().
 */
int tern_cmd_destroy_ah(struct tern_dev *dev, u32 number, u32 pd)
{
	struct tern_cmd cmd;

	tern_cmd_word(&cmd, pd);
	cmd.ah.number = cpu_to_le32(number);
	return tern_cmdq_run(dev, TERN_CMD_DESTROY_AH, &cmd, NULL);
}
