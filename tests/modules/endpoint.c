// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * An in-kernel RC endpoint that needs no connection manager.
 *
 * A buffer is at any time with its owner, in the backlog, or posted. Every
 * posted buffer is signalled, so it comes back through the CQ, if only as a
 * flush. That is all that teardown relies on.
 */
#include <linux/etherdevice.h>
#include <rdma/ib_cache.h>

#include "endpoint.h"

#define PORT 1
#define QUEUE_DEPTH 16
#define POLL_BUDGET 8
#define PSN_MASK 0xffffff

struct endpoint {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	const struct endpoint_ops *ops;
	void *context;
	u8 gid_index;
	u32 psn;

	struct work_struct poll_work;
	bool stop_polling;
	wait_queue_head_t drained;

	spinlock_t lock; /* guards the rest */
	struct list_head backlog; /* sends that the SQ has no room for */
	unsigned int sends, receives; /* posted */
	bool closed; /* nothing more is posted */
};

/* Buffers */

static int map_buffer(struct endpoint *ep, struct endpoint_buffer *buffer,
		      enum dma_data_direction direction)
{
	buffer->direction = direction;
	buffer->dma = ib_dma_map_single(ep->device, buffer->data,
					buffer->length, direction);
	return ib_dma_mapping_error(ep->device, buffer->dma) ? -ENOMEM : 0;
}

static void unmap_buffer(struct endpoint *ep, struct endpoint_buffer *buffer)
{
	ib_dma_unmap_single(ep->device, buffer->dma, buffer->length,
			    buffer->direction);
}

static void cancel_buffer(struct endpoint *ep, struct endpoint_buffer *buffer)
{
	unmap_buffer(ep, buffer);
	buffer->done(buffer, -ECANCELED);
}

static struct ib_sge buffer_sge(struct endpoint *ep,
				const struct endpoint_buffer *buffer)
{
	return (struct ib_sge){
		.addr = buffer->dma,
		.length = buffer->length,
		.lkey = ep->pd->local_dma_lkey,
	};
}

/* Sending */

/* What cannot be posted stays in the backlog, in order. */
static void post_backlog(struct endpoint *ep)
{
	struct endpoint_buffer *buffer, *next;

	lockdep_assert_held(&ep->lock);
	list_for_each_entry_safe(buffer, next, &ep->backlog, link) {
		struct ib_sge sge = buffer_sge(ep, buffer);
		struct ib_send_wr wr = {
			.wr_id = (uintptr_t)buffer,
			.opcode = IB_WR_SEND,
			.send_flags = IB_SEND_SIGNALED,
			.sg_list = &sge,
			.num_sge = 1,
		};

		if (ep->closed || ep->sends == QUEUE_DEPTH ||
		    ib_post_send(ep->qp, &wr, NULL))
			return;
		list_del(&buffer->link);
		ep->sends++;
	}
}

/**
 * endpoint_send() - Queue a message on a connected endpoint.
 * @ep: the endpoint
 * @buffer: the message, which is not empty
 *
 * Context: process context.
 * Return: 0, after which @buffer->done will be called; or a negative errno.
 */
int endpoint_send(struct endpoint *ep, struct endpoint_buffer *buffer)
{
	int err = map_buffer(ep, buffer, DMA_TO_DEVICE);

	if (err)
		return err;
	guard(spinlock)(&ep->lock);
	if (ep->closed) {
		unmap_buffer(ep, buffer);
		return -EPIPE;
	}
	list_add_tail(&buffer->link, &ep->backlog);
	post_backlog(ep);
	return 0;
}

/* Receiving */

static bool wants_receive(struct endpoint *ep)
{
	guard(spinlock)(&ep->lock);
	return !ep->closed && ep->receives < QUEUE_DEPTH;
}

static bool post_receive(struct endpoint *ep, struct endpoint_buffer *buffer)
{
	struct ib_sge sge = buffer_sge(ep, buffer);
	struct ib_recv_wr wr = {
		.wr_id = (uintptr_t)buffer,
		.sg_list = &sge,
		.num_sge = 1,
	};

	guard(spinlock)(&ep->lock);
	if (ep->closed || ib_post_recv(ep->qp, &wr, NULL))
		return false;
	ep->receives++;
	return true;
}

static void refill_receives(struct endpoint *ep)
{
	while (wants_receive(ep)) {
		struct endpoint_buffer *buffer =
			ep->ops->get_receive_buffer(ep->context);

		if (!buffer)
			return;
		if (map_buffer(ep, buffer, DMA_FROM_DEVICE)) {
			buffer->done(buffer, -ENOMEM);
			return;
		}
		if (!post_receive(ep, buffer)) {
			cancel_buffer(ep, buffer);
			return;
		}
	}
}

/* Completions */

/* A failed completion has no valid opcode, so the buffer tells its kind. */
static void complete_buffer(struct endpoint *ep, const struct ib_wc *wc)
{
	struct endpoint_buffer *buffer = (void *)(uintptr_t)wc->wr_id;
	bool sent = buffer->direction == DMA_TO_DEVICE;

	unmap_buffer(ep, buffer);
	if (!sent && wc->status == IB_WC_SUCCESS)
		buffer->length = wc->byte_len;
	buffer->done(buffer, wc->status == IB_WC_SUCCESS ? 0 : -ECANCELED);

	guard(spinlock)(&ep->lock);
	if (sent)
		ep->sends--;
	else
		ep->receives--;
	if (wc->status != IB_WC_SUCCESS)
		ep->closed = true;
	post_backlog(ep);
}

static void poll_completions(struct work_struct *work)
{
	struct endpoint *ep = container_of(work, struct endpoint, poll_work);
	struct ib_wc wcs[POLL_BUDGET];
	int polled;

	if (READ_ONCE(ep->stop_polling))
		return;
	polled = ib_poll_cq(ep->cq, POLL_BUDGET, wcs);
	for (int i = 0; i < polled; i++)
		complete_buffer(ep, &wcs[i]);
	refill_receives(ep);
	wake_up(&ep->drained);

	/*
	 * With the budget spent, let other work run first. Otherwise rearm,
	 * and come back for any entry that slipped in before the arm.
	 */
	if (polled == POLL_BUDGET ||
	    ib_req_notify_cq(ep->cq,
			     IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0)
		schedule_work(work);
}

static void completion_event(struct ib_cq *cq, void *context)
{
	struct endpoint *ep = context;

	schedule_work(&ep->poll_work);
}

/* The QP's states */

static int move_to_init(struct endpoint *ep)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .port_num = PORT };

	return ib_modify_qp(ep->qp, &attr,
			    IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT |
				    IB_QP_ACCESS_FLAGS);
}

static int move_to_rtr(struct endpoint *ep, const struct endpoint_address *peer)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_RTR,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = peer->qpn,
		.rq_psn = peer->psn,
		.min_rnr_timer = IB_RNR_TIMER_000_64,
		.ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE,
	};
	union ib_gid gid = peer->gid;

	rdma_ah_set_port_num(&attr.ah_attr, PORT);
	rdma_ah_set_grh(&attr.ah_attr, &gid, 0, ep->gid_index, 64, 0);
	ether_addr_copy(attr.ah_attr.roce.dmac, peer->mac);
	return ib_modify_qp(ep->qp, &attr,
			    IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU |
				    IB_QP_DEST_QPN | IB_QP_RQ_PSN |
				    IB_QP_MAX_DEST_RD_ATOMIC |
				    IB_QP_MIN_RNR_TIMER);
}

static int move_to_rts(struct endpoint *ep)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_RTS,
		.sq_psn = ep->psn,
		.timeout = 16, /* 268 ms */
		.retry_cnt = 7,
		.rnr_retry = 7, /* without end */
	};

	return ib_modify_qp(ep->qp, &attr,
			    IB_QP_STATE | IB_QP_SQ_PSN | IB_QP_TIMEOUT |
				    IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
				    IB_QP_MAX_QP_RD_ATOMIC);
}

int endpoint_connect(struct endpoint *ep, const struct endpoint_address *peer)
{
	int err = move_to_init(ep);

	if (err)
		return err;
	/* The first poll fills the RQ and arms the CQ. */
	schedule_work(&ep->poll_work);
	return move_to_rtr(ep, peer) ?: move_to_rts(ep);
}

/* Creation and teardown */

static int read_address(struct ib_device *device, u8 gid_index,
			struct endpoint_address *address)
{
	const struct ib_gid_attr *entry =
		rdma_get_gid_attr(device, PORT, gid_index);
	int err;

	if (IS_ERR(entry))
		return PTR_ERR(entry);
	address->gid = entry->gid;
	err = rdma_read_gid_l2_fields(entry, NULL, address->mac);
	rdma_put_gid_attr(entry);
	return err;
}

static int create_queues(struct endpoint *ep)
{
	const struct ib_cq_init_attr cq_attr = { .cqe = 2 * QUEUE_DEPTH };
	struct ib_qp_init_attr qp_attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap.max_send_wr = QUEUE_DEPTH,
		.cap.max_recv_wr = QUEUE_DEPTH,
		.cap.max_send_sge = 1,
		.cap.max_recv_sge = 1,
	};

	ep->cq = ib_create_cq(ep->device, completion_event, NULL, ep, &cq_attr);
	if (IS_ERR(ep->cq))
		return PTR_ERR(ep->cq);
	qp_attr.send_cq = ep->cq;
	qp_attr.recv_cq = ep->cq;
	ep->qp = ib_create_qp(ep->pd, &qp_attr);
	if (IS_ERR(ep->qp)) {
		ib_destroy_cq(ep->cq);
		return PTR_ERR(ep->qp);
	}
	return 0;
}

/**
 * endpoint_create() - Make an endpoint that is not yet connected.
 * @device: a RoCE device, which must stay registered
 * @gid_index: which of its addresses to use
 * @psn: of its first packet; outside tests it should be unpredictable
 * @ops: the owner's part
 * @context: for @ops
 * @address: receives what the peer must know
 *
 * Return: the endpoint, or an ERR_PTR().
 */
struct endpoint *endpoint_create(struct ib_device *device, u8 gid_index,
				 u32 psn, const struct endpoint_ops *ops,
				 void *context,
				 struct endpoint_address *address)
{
	struct endpoint *ep;
	int err;

	err = read_address(device, gid_index, address);
	if (err)
		return ERR_PTR(err);
	ep = kzalloc_obj(*ep);
	if (!ep)
		return ERR_PTR(-ENOMEM);
	ep->device = device;
	ep->ops = ops;
	ep->context = context;
	ep->gid_index = gid_index;
	ep->psn = psn & PSN_MASK;
	INIT_WORK(&ep->poll_work, poll_completions);
	init_waitqueue_head(&ep->drained);
	spin_lock_init(&ep->lock);
	INIT_LIST_HEAD(&ep->backlog);

	ep->pd = ib_alloc_pd(device, 0);
	if (IS_ERR(ep->pd)) {
		err = PTR_ERR(ep->pd);
		goto free_endpoint;
	}
	err = create_queues(ep);
	if (err)
		goto free_pd;
	address->qpn = ep->qp->qp_num;
	address->psn = ep->psn;
	return ep;

free_pd:
	ib_dealloc_pd(ep->pd);
free_endpoint:
	kfree(ep);
	return ERR_PTR(err);
}

static bool is_drained(struct endpoint *ep)
{
	guard(spinlock)(&ep->lock);
	return !ep->sends && !ep->receives;
}

/* Hands back every buffer before it returns. */
void endpoint_destroy(struct endpoint *ep)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };
	struct endpoint_buffer *buffer, *next;

	scoped_guard(spinlock, &ep->lock)
		ep->closed = true;
	/* This is refused only in RESET, where nothing is posted. */
	ib_modify_qp(ep->qp, &attr, IB_QP_STATE);
	wait_event(ep->drained, is_drained(ep));
	WRITE_ONCE(ep->stop_polling, true);
	cancel_work_sync(&ep->poll_work);

	list_for_each_entry_safe(buffer, next, &ep->backlog, link)
		cancel_buffer(ep, buffer);
	ib_destroy_qp(ep->qp);
	ib_destroy_cq(ep->cq);
	/* An event may have queued the work again until the CQ was gone. */
	cancel_work_sync(&ep->poll_work);
	ib_dealloc_pd(ep->pd);
	kfree(ep);
}
