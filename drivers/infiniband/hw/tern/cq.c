// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A CQ is looked up only by event handlers, and destruction waits for those:
 * tern_destroy_cq() quiesces both EQs that can name it.
 */
#include <rdma/tern-abi.h>

#include "context.h"
#include "cq.h"

#define TERN_WIDE_CQ_FLAGS                         \
	(IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION | \
	 IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)

bool tern_cq_notify(struct tern_eq *eq, u32 cqn)
{
	struct tern_cq *cq = xa_load(&eq->cqs, cqn);

	lockdep_assert_held(&eq->lock);
	if (!cq)
		return false;
	/* A direct poller must not be called, whatever the adapter says. */
	if (!cq->user && !xchg(&cq->armed, false))
		return true;
	WRITE_ONCE(cq->events, cq->events + 1);
	if (cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	return true;
}

bool tern_cq_error(struct tern_dev *dev, u32 cqn)
{
	struct tern_cq *cq = xa_load(&dev->cqs.table, cqn);
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_CQ_ERR };

	if (!cq)
		return false;
	event.element.cq = &cq->ibcq;
	if (cq->ibcq.event_handler)
		cq->ibcq.event_handler(&event, cq->ibcq.cq_context);
	/* Its QPs would never drain, and ib_core keeps CQs in a pool for good. */
	if (!cq->user)
		tern_adapter_fail_soon(dev, "a CQ of the kernel has failed");
	return true;
}

static int tern_create_cq(struct ib_cq *ibcq,
			  const struct ib_cq_init_attr *attr,
			  struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);
	struct tern_cq_params params = {
		.wide = tern_wants_wide(dev, udata),
		.ignore_overrun = attr->flags &
				  IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN,
		.user = udata,
		.queue = &cq->queue,
		.db = tern_db_pages(dev, udata),
	};
	struct tern_create_cq_resp resp;
	int err;

	if (attr->flags & ~(params.wide ? TERN_WIDE_CQ_FLAGS : 0))
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > dev->caps.max_cq_depth ||
	    attr->comp_vector >= dev->nr_ceqs ||
	    (udata && udata->outlen < sizeof(resp)))
		return -EINVAL;
	spin_lock_init(&cq->lock);
	xa_init_flags(&cq->qps, XA_FLAGS_LOCK_IRQ);
	INIT_LIST_HEAD(&cq->flushing);
	cq->eq = &dev->ceqs[attr->comp_vector];
	cq->wide = params.wide;
	cq->user = params.user;
	params.eqn = cq->eq->vector;
	ibcq->cqe = roundup_pow_of_two(attr->cqe);

	err = tern_id_reserve(&dev->cqs, &cq->cqn, GFP_KERNEL);
	if (err)
		return err;
	err = tern_queue_get(dev, &cq->queue, &tern_cq_kind, ibcq->cqe,
			     sizeof(struct tern_cqe), udata);
	if (err)
		goto release_number;
	resp = (struct tern_create_cq_resp){ cq->cqn, cq->queue.depth };
	if (udata)
		err = ib_respond_udata(udata, resp);
	if (!err)
		err = tern_cmd_create_cq(dev, cq->cqn, &params);
	if (err)
		goto free_memory;
	err = xa_insert_irq(&cq->eq->cqs, cq->cqn, cq, GFP_KERNEL);
	if (err)
		goto destroy;
	tern_id_publish(&dev->cqs, cq->cqn, cq);
	return 0;

destroy:
	tern_cmd_destroy_cq(dev, cq->cqn);
free_memory:
	tern_queue_free(dev, &cq->queue);
release_number:
	tern_id_release(&dev->cqs, cq->cqn);
	return err;
}

/*
 * ib_free_cq() stops its own polling between this and the rest. No event may
 * start that polling again.
 */
static int tern_silence_cq(struct ib_cq *ibcq)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);

	tern_id_hide(&dev->cqs, cq->cqn);
	xa_erase_irq(&cq->eq->cqs, cq->cqn);
	tern_eq_quiesce(cq->eq);
	tern_eq_quiesce(&dev->aeq);
	return 0;
}

static void tern_free_cq(struct ib_cq *ibcq)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);

	tern_cmd_destroy_cq(dev, cq->cqn);
	tern_queue_free(dev, &cq->queue);
	tern_id_release(&dev->cqs, cq->cqn);
}

static int tern_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	tern_silence_cq(ibcq);
	tern_free_cq(ibcq);
	return 0;
}

const struct ib_device_ops tern_cq_ops = {
	.create_cq = tern_create_cq,
	.destroy_cq = tern_destroy_cq,
	.poll_cq = tern_poll_cq,
	.post_destroy_cq = tern_free_cq,
	.pre_destroy_cq = tern_silence_cq,
	.req_notify_cq = tern_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, tern_cq, ibcq),
};

/* The adapter moves the entries, and refuses if they do not fit. */
static int tern_resize_cq(struct ib_cq *ibcq, unsigned int entries,
			  struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);
	struct tern_queue queue = {};
	int err;

	if (!cq->wide)
		return -EOPNOTSUPP;
	if (entries > dev->caps.max_cq_depth)
		return -EINVAL;
	err = tern_queue_get(dev, &queue, &tern_cq_kind,
			     roundup_pow_of_two(entries),
			     sizeof(struct tern_cqe), udata);
	if (err)
		return err;
	scoped_guard(mutex, &dev->resize_lock) {
		err = tern_cmd_resize(dev, TERN_CMD_RESIZE_CQ, cq->cqn, &queue);
		if (!err) {
			swap(cq->queue, queue);
			ibcq->cqe = cq->queue.depth;
		}
	}
	tern_queue_free(dev, &queue);
	return err == -EIO ? -EINVAL : err;
}

static int tern_modify_cq(struct ib_cq *ibcq, u16 count, u16 period_us)
{
	return tern_cmd_moderate_cq(to_tern_dev(ibcq->device),
				    to_tern_cq(ibcq)->cqn, count, period_us);
}

const struct ib_device_ops tern_wide_cq_ops = {
	.modify_cq = tern_modify_cq,
	.resize_user_cq = tern_resize_cq,
};
