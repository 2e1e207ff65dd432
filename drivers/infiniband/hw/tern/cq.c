// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Creating and destroying CQs.
 *
 * A CQ has no reference count. It is looked up only under the lock of an event
 * queue, so tern_destroy_cq() hides it and then waits for the two event queues
 * that can name it.
 */
#include <rdma/tern-abi.h>

#include <tern/overrun.h>

#include "context.h"
#include "cq.h"
#include "verbs.h"

static const struct tern_cq_format *tern_cq_format(struct tern_dev *dev,
						   struct ib_udata *udata)
{
	if (tern_caller_has(dev, udata, TERN_CAP_WIDE_QUEUES))
		return &tern_wide_cq_format;
	return &tern_base_cq_format;
}

/*
 * Returns the depth of the ring, and sets the capacity that the consumer sees.
 * A kernel CQ whose overruns the driver must detect gets spare entries for that.
 */
static u32 tern_cq_size(struct tern_cq *cq, u32 entries)
{
	u32 depth;

	if (cq->format->publishes_ci || cq->user) {
		cq->ibcq.cqe = roundup_pow_of_two(entries);
		return cq->ibcq.cqe;
	}
	depth = tern_base_cq_depth(entries, cq->ibcq.device->attrs.max_cqe);
	cq->ibcq.cqe = tern_base_cq_capacity(depth, entries);
	return depth;
}

static void tern_free_cq(struct ib_cq *ibcq)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);

	tern_release_object(dev, tern_cmd_destroy_cq(dev, cq->cqn), &dev->cqs,
			    cq->cqn, &cq->queue, NULL);
}

static int tern_create_cq(struct ib_cq *ibcq,
			  const struct ib_cq_init_attr *attr,
			  struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);
	const struct tern_cq_format *format = tern_cq_format(dev, udata);
	struct tern_cq_params params = {
		.format = format,
		.ignore_overrun = attr->flags &
				  IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN,
		/*
		 * Moderation lets one CQ's event overtake another's, which RDS
		 * cannot bear. So it is only for the CQs that ib_core polls
		 * itself, which get their handler after this call.
		 */
		.adaptive = format->moderated && !udata && !ibcq->comp_handler,
		.queue = &cq->queue,
		.db = tern_db_pages(dev, udata),
	};
	struct tern_create_cq_resp resp;
	u32 depth;
	int err;

	if (attr->flags & ~format->create_flags)
		return -EOPNOTSUPP;
	if (!attr->cqe || attr->cqe > dev->caps.max_cq_depth ||
	    attr->comp_vector >= dev->nr_ceqs ||
	    (udata && udata->outlen < sizeof(resp)))
		return -EINVAL;
	spin_lock_init(&cq->lock);
	xa_init_flags(&cq->qps, XA_FLAGS_LOCK_IRQ);
	INIT_LIST_HEAD(&cq->flushing);
	cq->eq = &dev->ceqs[attr->comp_vector];
	cq->format = format;
	cq->user = udata;
	params.eqn = cq->eq->vector;
	cq->watched = !format->publishes_ci && !tern_caller_is_stock(udata);
	depth = tern_cq_size(cq, attr->cqe);

	err = tern_id_reserve(&dev->cqs, &cq->cqn, GFP_KERNEL);
	if (err)
		return err;
	err = tern_queue_get(dev, &cq->queue,
			     cq->user && cq->watched ? &tern_watched_cq_kind :
						       &tern_cq_kind,
			     depth, sizeof(struct tern_cqe), udata);
	if (err)
		goto release_number;
	if (!udata && !format->publishes_ci)
		tern_ring_record(&cq->queue.ring,
				 TERN_DB_IDLE |
					 FIELD_PREP(TERN_DB_CQN, cq->cqn));
	resp = (struct tern_create_cq_resp){ cq->cqn, cq->queue.depth };
	if (udata)
		err = ib_respond_udata(udata, resp);
	if (!err)
		err = tern_cmd_create_cq(dev, cq->cqn, &params);
	if (err)
		goto free_memory;
	err = xa_insert_irq(&dev->vector_cqs[cq->eq->vector], cq->cqn, cq,
			    GFP_KERNEL);
	if (err) {
		tern_free_cq(ibcq);
		return err;
	}
	tern_id_publish(&dev->cqs, cq->cqn, cq);
	return 0;

free_memory:
	tern_queue_free(dev, &cq->queue);
release_number:
	tern_id_release(&dev->cqs, cq->cqn);
	return err;
}

/*
 * ib_free_cq() stops its own polling between this call and tern_free_cq(). No
 * event may start that polling again.
 */
static int tern_pre_destroy_cq(struct ib_cq *ibcq)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);

	tern_id_hide(&dev->cqs, cq->cqn);
	xa_erase_irq(&dev->vector_cqs[cq->eq->vector], cq->cqn);
	tern_eq_quiesce(cq->eq);
	tern_eq_quiesce(&dev->aeq);
	return 0;
}

static int tern_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	tern_pre_destroy_cq(ibcq);
	tern_free_cq(ibcq);
	return 0;
}

const struct ib_device_ops tern_cq_ops = {
	.create_cq = tern_create_cq,
	.destroy_cq = tern_destroy_cq,
	.poll_cq = tern_poll_cq,
	.post_destroy_cq = tern_free_cq,
	.pre_destroy_cq = tern_pre_destroy_cq,
	.req_notify_cq = tern_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, tern_cq, ibcq),
};
