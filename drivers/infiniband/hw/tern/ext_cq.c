// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Resizing and moderating CQs, on the extended adapter. */
#include <rdma/uverbs_ioctl.h>

#include "cmd.h"
#include "cq.h"
#include "verbs.h"

/* The adapter moves the entries, and refuses if they do not fit. */
static int tern_resize_cq(struct ib_cq *ibcq, unsigned int entries,
			  struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);
	struct tern_queue queue = {};
	int err;

	if (!cq->format->resizable)
		return -EOPNOTSUPP;
	if (entries > dev->caps.max_cq_depth)
		return -EINVAL;
	err = ib_respond_empty_udata(udata);
	if (err)
		return err;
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

const struct ib_device_ops tern_cq_modify_ops = {
	.modify_cq = tern_modify_cq,
	.resize_user_cq = tern_resize_cq,
};
