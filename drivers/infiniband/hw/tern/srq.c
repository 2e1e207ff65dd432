// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Shared receive queues.
 *
 * An SRQ has no reference count. Only the AEQ's handler looks it up, and
 * destruction waits for that handler.
 */
#include <rdma/tern-abi.h>

#include "context.h"
#include "cq.h"
#include "pd.h"
#include "srq.h"
#include "verbs.h"
#include "wqe.h"

/**
 * tern_srq_limit_reached() - Tell an SRQ's consumer that it has run low.
 * @dev: the adapter
 * @srqn: the SRQ's number, which is not trusted
 *
 * Context: the AEQ's lock is held.
 * Return: whether there is such an SRQ.
 */
bool tern_srq_limit_reached(struct tern_dev *dev, u32 srqn)
{
	struct tern_srq *srq = xa_load(&dev->srqs.table, srqn);
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_SRQ_LIMIT_REACHED };

	if (srq && srq->ibsrq.event_handler) {
		event.element.srq = &srq->ibsrq;
		srq->ibsrq.event_handler(&event, srq->ibsrq.srq_context);
	}
	return srq;
}

static void tern_srq_free_tag(struct tern_srq *srq, u16 tag)
{
	srq->wrs[tag] = (struct tern_srq_wr){ .next_free = srq->first_free };
	srq->first_free = tag;
}

/**
 * tern_srq_retire() - Take back a receive of a kernel SRQ.
 * @srq: the SRQ
 * @tag: from a CQE, so not trusted
 * @wr: receives what was posted
 *
 * Context: any.
 * Return: false if no such receive is posted.
 */
bool tern_srq_retire(struct tern_srq *srq, u32 tag, struct tern_srq_wr *wr)
{
	guard(spinlock_irqsave)(&srq->lock);
	if (!srq->wrs || tag >= srq->shape.max_wr || !srq->wrs[tag].posted)
		return false;
	*wr = srq->wrs[tag];
	tern_srq_free_tag(srq, tag);
	srq->posted--;
	return true;
}

static u64 tern_srq_doorbell(const struct tern_srq *srq)
{
	return TERN_DB_SHARED | FIELD_PREP(TERN_DB_QPN, srq->srqn) | srq->pi;
}

static int tern_srq_post_one(struct tern_srq *srq, const struct ib_recv_wr *wr)
{
	u16 tag = srq->first_free;
	struct tern_rqe rqe;
	u32 length;
	int slots;

	if (srq->posted == srq->shape.max_wr)
		return -ENOMEM;
	slots = tern_encode_rqe(true, srq->srqn, srq->pi, srq->shape.max_sge,
				wr, &rqe, &length);
	if (slots < 0)
		return slots;
	rqe.tag = cpu_to_le32(tag);
	srq->first_free = srq->wrs[tag].next_free;
	srq->wrs[tag] =
		(struct tern_srq_wr){ wr->wr_id, length, .posted = true };
	srq->posted++;
	tern_ring_write(&srq->queue.ring, srq->pi, &rqe, slots);
	if (srq->next_ring)
		tern_ring_write(srq->next_ring, srq->pi, &rqe, slots);
	srq->pi++;
	return 0;
}

static int tern_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	struct tern_srq *srq = to_tern_srq(ibsrq);
	int err = 0;

	guard(spinlock_irqsave)(&srq->lock);
	for (; wr; wr = wr->next) {
		err = tern_srq_post_one(srq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	if (srq->next_ring)
		tern_ring_wq_doorbell(srq->next_ring, tern_srq_doorbell(srq));
	tern_ring_wq_doorbell(&srq->queue.ring, tern_srq_doorbell(srq));
	return err;
}

/* A kernel SRQ also gets its table of receives. */
static int tern_srq_get_memory(struct tern_dev *dev, struct tern_queue *queue,
			       struct tern_srq_wr **wrs,
			       const struct tern_wq_shape *shape,
			       struct ib_udata *udata)
{
	int err;

	if (!udata) {
		*wrs = kvzalloc_objs(**wrs, shape->max_wr);
		if (!*wrs)
			return -ENOMEM;
	}
	err = tern_queue_get(dev, queue, &tern_srq_kind, shape->depth,
			     shape->stride, udata);
	if (err)
		kvfree(*wrs);
	return err;
}

static int tern_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			   struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibsrq->device);
	struct tern_srq *srq = to_tern_srq(ibsrq);
	struct tern_srq_params params = {
		.pd = to_tern_pd(ibsrq->pd)->number,
		.queue = &srq->queue,
		.db = tern_db_pages(dev, udata),
	};
	struct tern_number_resp resp = {};
	int err;

	if (init->srq_type == IB_SRQT_XRC && udata && init->ext.xrc.xrcd) {
		params.xrc_domain = to_tern_xrcd(init->ext.xrc.xrcd)->number;
		params.cqn = to_tern_cq(init->ext.cq)->cqn;
	} else if (init->srq_type != IB_SRQT_BASIC) {
		return -EOPNOTSUPP;
	}
	if (!tern_caller_has(dev, udata, TERN_CAP_SRQ))
		return -EOPNOTSUPP;
	if (!init->attr.max_wr || init->attr.max_wr > TERN_MAX_QUEUE_DEPTH ||
	    init->attr.max_sge > TERN_WIDE_MAX_SGE ||
	    (udata && udata->outlen < sizeof(resp)))
		return -EINVAL;
	spin_lock_init(&srq->lock);
	srq->shape = tern_rq_shape(init->attr.max_wr, init->attr.max_sge);

	err = tern_id_reserve(&dev->srqs, &srq->srqn, GFP_KERNEL);
	if (err)
		return err;
	err = tern_srq_get_memory(dev, &srq->queue, &srq->wrs, &srq->shape,
				  udata);
	if (err)
		goto release_number;
	for (u32 tag = 0; srq->wrs && tag < srq->shape.max_wr; tag++)
		tern_srq_free_tag(srq, tag);
	resp.number = srq->srqn;
	if (udata)
		err = ib_respond_udata(udata, resp);
	if (!err)
		err = tern_cmd_create_srq(dev, srq->srqn, &params);
	if (err)
		goto free_memory;

	ibsrq->ext.xrc.srq_num = srq->srqn;
	init->attr.max_wr = srq->shape.max_wr;
	init->attr.max_sge = srq->shape.max_sge;
	tern_id_publish(&dev->srqs, srq->srqn, srq);
	return 0;

free_memory:
	tern_queue_free(dev, &srq->queue);
	kvfree(srq->wrs);
release_number:
	tern_id_release(&dev->srqs, srq->srqn);
	return err;
}

static int tern_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibsrq->device);
	struct tern_srq *srq = to_tern_srq(ibsrq);
	int err;

	err = ib_no_udata_io(udata);
	if (err)
		return err;
	tern_id_hide(&dev->srqs, srq->srqn);
	tern_eq_quiesce(&dev->aeq);
	err = tern_cmd_destroy_srq(dev, srq->srqn);
	/* Peers name an XRC SRQ by its number, so its receives would stay in reach. */
	if (err && ibsrq->srq_type == IB_SRQT_XRC) {
		tern_adapter_fail(dev, "an XRC SRQ could not be destroyed");
		err = 0;
	}
	kvfree(srq->wrs);
	tern_release_object(dev, err, &dev->srqs, srq->srqn, &srq->queue, NULL);
	return 0;
}

/* Posting goes on while the adapter changes rings, so both must be current. */
static void tern_srq_mirror(struct tern_srq *srq, struct tern_ring *next_ring)
{
	const struct tern_ring *ring = &srq->queue.ring;

	guard(spinlock_irqsave)(&srq->lock);
	srq->next_ring = next_ring;
	if (!next_ring)
		return;
	for (u32 age = 1; age <= srq->posted; age++)
		memcpy(tern_ring_entry(next_ring, srq->pi - age),
		       tern_ring_entry(ring, srq->pi - age), ring->entry_size);
	tern_ring_wq_doorbell(next_ring, tern_srq_doorbell(srq));
}

/* Switch to the new memory, and leave the old memory in @queue and @wrs. */
static void tern_srq_move(struct tern_srq *srq, struct tern_queue *queue,
			  struct tern_srq_wr **wrs,
			  const struct tern_wq_shape *shape)
{
	guard(spinlock_irqsave)(&srq->lock);
	srq->next_ring = NULL;
	swap(srq->queue, *queue);
	swap(srq->wrs, *wrs);
	if (srq->wrs) {
		memcpy(srq->wrs, *wrs, srq->shape.max_wr * sizeof(**wrs));
		for (u32 tag = srq->shape.max_wr; tag < shape->max_wr; tag++)
			tern_srq_free_tag(srq, tag);
	}
	srq->shape = *shape;
}

/* An SRQ that is large enough already stays as it is. */
static int tern_srq_grow(struct tern_srq *srq, u32 max_wr,
			 struct ib_udata *udata)
{
	struct tern_wq_shape shape = tern_rq_shape(max_wr, srq->shape.max_sge);
	struct tern_dev *dev = to_tern_dev(srq->ibsrq.device);
	struct tern_srq_wr *wrs = NULL;
	struct tern_queue queue = {};
	int err;

	lockdep_assert_held(&dev->resize_lock);
	if (max_wr <= srq->shape.max_wr)
		return 0;
	err = tern_srq_get_memory(dev, &queue, &wrs, &shape, udata);
	if (err)
		return err;
	if (!udata)
		tern_srq_mirror(srq, &queue.ring);
	err = tern_cmd_resize(dev, TERN_CMD_RESIZE_SRQ, srq->srqn, &queue);
	if (err)
		tern_srq_mirror(srq, NULL);
	else
		tern_srq_move(srq, &queue, &wrs, &shape);
	tern_queue_free(dev, &queue);
	kvfree(wrs);
	return err;
}

/* Only a resize describes a ring, and it need not if the SRQ is large enough. */
static int tern_check_modify_udata(struct ib_udata *udata,
				   enum ib_srq_attr_mask mask)
{
	struct tern_create_queue_req req;

	if (!udata || !udata->inlen || !(mask & IB_SRQ_MAX_WR))
		return ib_no_udata_io(udata);
	return tern_queue_request(udata, &req) ?: ib_respond_empty_udata(udata);
}

static int tern_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			   enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibsrq->device);
	struct tern_srq *srq = to_tern_srq(ibsrq);
	u32 max_wr = mask & IB_SRQ_MAX_WR ? attr->max_wr : 0;
	int err;

	err = tern_check_modify_udata(udata, mask);
	if (err)
		return err;
	guard(mutex)(&dev->resize_lock);
	if (mask & ~(IB_SRQ_MAX_WR | IB_SRQ_LIMIT) ||
	    max_wr > TERN_MAX_QUEUE_DEPTH ||
	    (mask & IB_SRQ_LIMIT &&
	     attr->srq_limit > max(max_wr, srq->shape.max_wr)))
		return -EINVAL;
	if (mask & IB_SRQ_MAX_WR) {
		err = tern_srq_grow(srq, max_wr, udata);
		attr->max_wr = srq->shape.max_wr;
	}
	if (!err && mask & IB_SRQ_LIMIT)
		err = tern_cmd_arm_srq(dev, srq->srqn, attr->srq_limit);
	return err;
}

static int tern_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct tern_srq *srq = to_tern_srq(ibsrq);

	attr->max_wr = READ_ONCE(srq->shape.max_wr);
	attr->max_sge = srq->shape.max_sge;
	return tern_cmd_query_srq(to_tern_dev(ibsrq->device), srq->srqn,
				  &attr->srq_limit);
}

const struct ib_device_ops tern_srq_ops = {
	.create_srq = tern_create_srq,
	.destroy_srq = tern_destroy_srq,
	.modify_srq = tern_modify_srq,
	.post_srq_recv = tern_post_srq_recv,
	.query_srq = tern_query_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, tern_srq, ibsrq),
};
