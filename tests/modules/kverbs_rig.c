// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <linux/delay.h>

#include "kverbs_rig.h"

static const struct shape usual_shape = {
	.cap = { DEPTH, DEPTH, 6, 1, 96 },
	.cqe = 4 * DEPTH,
	.param = { .responder_resources = 4,
		   .initiator_depth = 4,
		   .retry_count = 7,
		   .rnr_retry_count = 7 },
};

static void record_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct end *end = container_of(wc->wr_cqe, struct end, cqe);

	end->wcs[end->completed % ARRAY_SIZE(end->wcs)] = *wc;
	/* Pairs with next_completion(). */
	smp_store_release(&end->completed, end->completed + 1);
}

const struct ib_wc *next_completion(struct end *end, unsigned long timeout)
{
	unsigned long deadline = jiffies + timeout;

	/* Pairs with record_completion(). */
	while (smp_load_acquire(&end->completed) == end->seen) {
		if (time_after(jiffies, deadline))
			return NULL;
		if (end->cq->poll_ctx == IB_POLL_DIRECT)
			ib_process_cq_direct(end->cq, -1);
		usleep_range(100, 200);
	}
	return &end->wcs[end->seen++ % ARRAY_SIZE(end->wcs)];
}

static int equip(struct rig *rig, struct end *end, const struct shape *shape)
{
	struct ib_device *device = end->id->device;
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap = shape->cap,
	};
	int err;

	end->cqe.done = record_completion;
	end->memory = dma_alloc_coherent(device->dma_device, MEMORY_SIZE,
					 &end->dma, GFP_KERNEL);
	if (!end->memory)
		return -ENOMEM;
	prandom_bytes_state(&rig->random, end->memory, MEMORY_SIZE);
	end->pd = ib_alloc_pd(device, 0);
	if (IS_ERR(end->pd))
		return PTR_ERR(end->pd);
	end->cq = ib_alloc_cq_any(device, NULL, shape->cqe, rig->context);
	if (IS_ERR(end->cq))
		return PTR_ERR(end->cq);
	if (end == &rig->b && shape->srq.max_wr) {
		attr.srq = ib_create_srq(end->pd, &(struct ib_srq_init_attr){
							  .attr = shape->srq });
		if (IS_ERR(attr.srq))
			return PTR_ERR(attr.srq);
		end->srq = attr.srq;
	}
	attr.send_cq = end->cq;
	attr.recv_cq = end->cq;
	err = rdma_create_qp(end->id, end->pd, &attr);
	end->qp = end->id->qp;
	end->cap = attr.cap;
	return err;
}

static int connection_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct end *end = id->context;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		if (end->id)
			return -EBUSY;
		end->id = id;
	}
	end->status = event->status ? -ECONNABORTED : 0;
	complete(&end->step);
	return 0;
}

static int await_step(struct end *end, int err)
{
	if (err)
		return err;
	if (!wait_for_completion_timeout(&end->step, PATIENCE))
		return -ETIMEDOUT;
	return end->status;
}

static int new_id(struct rdma_cm_id **id, struct end *end)
{
	init_completion(&end->step);
	*id = rdma_create_id(&init_net, connection_event, end, RDMA_PS_TCP,
			     IB_QPT_RC);
	return PTR_ERR_OR_ZERO(*id);
}

static int start_listening(struct rig *rig, __be32 address)
{
	/* Outside the range from which the host's TCP takes ports. */
	struct sockaddr_in local = { .sin_family = AF_INET,
				     .sin_port = htons(18510),
				     .sin_addr.s_addr = address };
	int err = new_id(&rig->listener, &rig->b);

	if (!err)
		err = rdma_set_reuseaddr(rig->listener, true);
	if (!err)
		err = rdma_bind_addr(rig->listener, (struct sockaddr *)&local);
	return err ?: rdma_listen(rig->listener, 1);
}

static int accept(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	int err;

	rdma_lock_handler(id);
	err = rdma_accept(id, param);
	rdma_unlock_handler(id);
	return err;
}

int rig_connect(struct rig *rig, __be32 address)
{
	const int timeout_ms = jiffies_to_msecs(PATIENCE);
	struct shape shape = usual_shape;
	struct end *a = &rig->a, *b = &rig->b;
	int err = start_listening(rig, address) ?: new_id(&a->id, a);

	if (!err)
		err = await_step(
			a, rdma_resolve_addr(a->id, NULL,
					     (struct sockaddr *)&rig->listener
						     ->route.addr.src_addr,
					     timeout_ms));
	if (!err)
		err = await_step(a, rdma_resolve_route(a->id, timeout_ms));
	if (!err && rig->reshape)
		rig->reshape(&a->id->device->attrs, &shape);
	if (!err)
		err = equip(rig, a, &shape);
	if (!err)
		err = await_step(b, rdma_connect(a->id, &shape.param));
	if (!err)
		err = equip(rig, b, &shape);
	if (!err)
		err = await_step(b, accept(b->id, &shape.param));
	return await_step(a, err);
}

static void destroy_end(struct end *end)
{
	if (IS_ERR_OR_NULL(end->id))
		return;
	if (end->id->qp)
		rdma_destroy_qp(end->id);
	if (end->srq)
		ib_destroy_srq(end->srq);
	if (!IS_ERR_OR_NULL(end->mr))
		ib_dereg_mr(end->mr);
	if (!IS_ERR_OR_NULL(end->cq))
		ib_free_cq(end->cq);
	if (!IS_ERR_OR_NULL(end->pd))
		ib_dealloc_pd(end->pd);
	if (end->memory)
		dma_free_coherent(end->id->device->dma_device, MEMORY_SIZE,
				  end->memory, end->dma);
	rdma_destroy_id(end->id);
}

void rig_destroy(struct rig *rig)
{
	if (!IS_ERR_OR_NULL(rig->listener))
		rdma_destroy_id(rig->listener);
	destroy_end(&rig->a);
	destroy_end(&rig->b);
}
