// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Creating, arming, resizing and destroying CQs. */
#include <tern/overrun.h>

#include "cq.h"
#include "domain.h"

/* The base adapter is not known to take a smaller CQ. */
#define MIN_BASE_DEPTH 64
#define MAX_DEPTH (TERN_DB_CI + 1)

static int check_attr(const struct tern_context *context,
		      const struct ibv_cq_init_attr_ex *attr, u32 flags)
{
	u64 fields = IBV_WC_STANDARD_FLAGS;
	u32 known = IBV_CREATE_CQ_ATTR_SINGLE_THREADED;

	if (context->caps.cq_format.timestamps)
		fields |= IBV_WC_EX_WITH_COMPLETION_TIMESTAMP;
	if (context->caps.cq_format.publishes_ci)
		known |= IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN;
	if (attr->wc_flags & ~fields || flags & ~known)
		return EOPNOTSUPP;
	return attr->cqe && attr->cqe <= MAX_DEPTH ? 0 : EINVAL;
}

static int create_in_kernel(struct ibv_context *context, struct tern_cq *cq,
			    struct ibv_cq_init_attr_ex *attr)
{
	struct {
		struct ibv_create_cq_ex core;
		struct tern_create_queue_req own;
	} cmd = { .own = tern_buffer_request(&cq->buffer) };
	struct {
		struct ib_uverbs_ex_create_cq_resp core;
		struct tern_create_cq_resp own;
	} resp = {};
	u32 asked = attr->cqe;
	int err;

	attr->cqe = cq->depth;
	err = ibv_cmd_create_cq_ex(context, attr, &cq->verbs, &cmd.core,
				   sizeof(cmd), &resp.core, sizeof(resp), 0);
	attr->cqe = asked;
	cq->cqn = resp.own.cqn;
	return err;
}

static u32 choose_depth(const struct tern_context *context, u32 entries)
{
	u32 depth;

	if (context->caps.cq_format.publishes_ci)
		return tern_power_of_two(entries);
	depth = tern_base_cq_depth(entries, context->max_cqe);
	return depth < MIN_BASE_DEPTH ? MIN_BASE_DEPTH : depth;
}

/* Set a base CQ up so that an overrun shows. */
static void watch_for_overrun(struct tern_cq *cq, u32 entries)
{
	u32 capacity = tern_base_cq_capacity(cq->depth, entries);

	cq->verbs.cq.cqe = (int)capacity;
	cq->progress = (struct tern_cq_progress *)(cq->buffer.records + 1);
	cq->progress->flags = TERN_PROGRESS_VALID |
			      (capacity < cq->depth ? TERN_PROGRESS_SPARE : 0);
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context,
				      struct ibv_cq_init_attr_ex *attr)
{
	u32 flags =
		attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
	struct ibv_pd *pd = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD ?
				    attr->parent_domain :
				    NULL;
	int err = check_attr(to_context(context), attr, flags);
	struct tern_cq *cq;

	if (err)
		return tern_fail(err);
	cq = calloc(1, sizeof(*cq));
	if (!cq)
		return NULL;
	cq->lock = flags & IBV_CREATE_CQ_ATTR_SINGLE_THREADED ?
			   tern_new_lock(false) :
			   tern_lock_for(pd);
	cq->arm_lock = tern_new_lock(true);
	cq->format = to_context(context)->caps.cq_format;
	cq->depth = choose_depth(to_context(context), attr->cqe);
	err = tern_buffer_alloc(&cq->buffer, pd, TERN_RESOURCE_CQ,
				cq->depth * sizeof(struct tern_cqe));
	if (err)
		return tern_discard(cq, err);
	err = create_in_kernel(context, cq, attr);
	if (err) {
		tern_buffer_free(&cq->buffer);
		return tern_discard(cq, err);
	}
	if (!cq->format.publishes_ci) {
		*cq->buffer.records = htole64(TERN_DB_IDLE |
					      FIELD_PREP(TERN_DB_CQN, cq->cqn));
		watch_for_overrun(cq, attr->cqe);
	}
	tern_set_poll_ops(&cq->verbs.cq_ex);
	return &cq->verbs.cq_ex;
}

static struct ibv_cq *create_cq(struct ibv_context *context, int entries,
				struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = entries,
					    .channel = channel,
					    .comp_vector = vector };

	return ibv_cq_ex_to_cq(create_cq_ex(context, &attr));
}

static int destroy_cq(struct ibv_cq *ibcq)
{
	struct tern_cq *cq = to_cq(ibcq);
	int err = tern_destroyed(ibv_cmd_destroy_cq(ibcq));

	if (err)
		return err;
	tern_buffer_free(&cq->buffer);
	free(cq);
	return 0;
}

static u64 next_arm(struct tern_cq *cq, bool solicited_only)
{
	return FIELD_PREP(TERN_DB_ARM_COUNT, cq->arms++) |
	       FIELD_PREP(TERN_DB_CQN, cq->cqn) | TERN_DB_ARM |
	       (solicited_only ? TERN_DB_SOLICITED : 0) |
	       FIELD_PREP(TERN_DB_EVENT_COUNT, cq->events) |
	       (__atomic_load_n(&cq->ci, __ATOMIC_RELAXED) & TERN_DB_CI);
}

/*
 * This cannot take the CQ's own lock, because a program may arm in the middle of
 * a poll. A base CQ has a lock for arms alone, so that its record ends up with
 * the arm that reached the adapter last.
 */
static int arm_cq(struct ibv_cq *ibcq, int solicited_only)
{
	struct tern_cq *cq = to_cq(ibcq);
	__le64 *doorbell = tern_doorbell(to_context(ibcq->context),
					 TERN_CQ_DOORBELL, cq->cqn);

	if (cq->format.publishes_ci) {
		tern_write_doorbell(doorbell, next_arm(cq, solicited_only));
		return 0;
	}
	tern_lock(&cq->arm_lock);
	atomic_store_explicit(&cq->solicited_only, solicited_only,
			      memory_order_relaxed);
	tern_ring(doorbell, cq->buffer.records, next_arm(cq, solicited_only));
	tern_unlock(&cq->arm_lock);
	return 0;
}

/**
 * tern_cq_rearm() - Arm a CQ again after an event that the program did not get.
 * @cq: the CQ, which gets the same kind of arm as the last time
 */
void tern_cq_rearm(struct tern_cq *cq)
{
	cq->events++;
	arm_cq(&cq->verbs.cq, cq->solicited_only);
}

static void count_event(struct ibv_cq *cq)
{
	to_cq(cq)->events++;
}

const struct verbs_context_ops tern_cq_ops = {
	.cq_event = count_event,
	.create_cq = create_cq,
	.create_cq_ex = create_cq_ex,
	.destroy_cq = destroy_cq,
	.poll_cq = tern_poll_cq,
	.req_notify_cq = arm_cq,
};

/* The adapter moves the unpolled entries to the start of the new ring. */
static int resize_cq(struct ibv_cq *ibcq, int entries)
{
	struct tern_cq *cq = to_cq(ibcq);
	struct {
		struct ibv_resize_cq core;
		struct tern_create_queue_req own;
	} cmd = {};
	struct ib_uverbs_resize_cq_resp resp;
	struct tern_buffer buffer, old;
	u32 depth;
	int err;

	if (entries < 1 || (u32)entries > MAX_DEPTH)
		return tern_result(EINVAL);
	depth = tern_power_of_two(entries);
	err = tern_buffer_alloc(&buffer, cq->buffer.pd, TERN_RESOURCE_CQ,
				depth * sizeof(struct tern_cqe));
	if (err)
		return tern_result(err);
	cmd.own = tern_buffer_request(&buffer);

	tern_lock(&cq->lock);
	old = cq->buffer;
	err = ibv_cmd_resize_cq(ibcq, entries, &cmd.core, sizeof(cmd), &resp,
				sizeof(resp));
	if (!err) {
		cq->buffer = buffer;
		cq->depth = depth;
		cq->ci = 0;
	}
	tern_unlock(&cq->lock);
	tern_buffer_free(err ? &buffer : &old);
	return tern_result(err);
}

static int modify_cq(struct ibv_cq *cq, struct ibv_modify_cq_attr *attr)
{
	struct ibv_modify_cq cmd = {};

	return tern_result(ibv_cmd_modify_cq(cq, attr, &cmd, sizeof(cmd)));
}

const struct verbs_context_ops tern_cq_modify_ops = {
	.modify_cq = modify_cq,
	.resize_cq = resize_cq,
};
