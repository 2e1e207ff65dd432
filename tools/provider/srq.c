// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Shared receive queues. */
#include "cq.h"
#include "domain.h"
#include "qp.h"
#include "srq.h"

#define KNOWN_ATTRS                                      \
	(IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD | \
	 IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ)

static void free_tags(struct tern_srq *srq, u32 first, u32 end)
{
	for (u32 tag = first; tag < end; tag++) {
		srq->wrs[tag] =
			(struct tern_srq_wr){ .next_free = srq->first_free };
		srq->first_free = tag;
	}
}

/**
 * tern_srq_retire() - Take a receive that has completed.
 * @srq: the SRQ, whose lock is not held
 * @tag: from a CQE, and so not trusted
 * @wc: receives the id of the receive
 *
 * Return: whether a receive with that tag was outstanding.
 */
bool tern_srq_retire(struct tern_srq *srq, u16 tag, struct ibv_wc *wc)
{
	bool posted;

	tern_lock(&srq->lock);
	posted = tag < srq->shape.max_wr && srq->wrs[tag].posted;
	if (posted) {
		wc->wr_id = srq->wrs[tag].wr_id;
		free_tags(srq, tag, tag + 1);
		srq->posted--;
	}
	tern_unlock(&srq->lock);
	return posted;
}

static int post_one(struct tern_srq *srq, const struct ibv_recv_wr *wr)
{
	struct tern_rqe *rqe =
		tern_entry(&srq->shape, srq->buffer.rings, srq->pi);
	u16 tag = srq->first_free;
	int err;

	if (srq->posted == srq->shape.max_wr)
		return ENOMEM;
	err = tern_write_rqe(&srq->shape, srq->buffer.rings, srq->number,
			     srq->pi, wr);
	if (err)
		return err;
	rqe->tag = htole32(tag);
	rqe->count = htole32(wr->num_sge);
	srq->first_free = srq->wrs[tag].next_free;
	srq->wrs[tag] = (struct tern_srq_wr){ wr->wr_id, .posted = true };
	srq->posted++;
	srq->pi++;
	return 0;
}

static int post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr,
			 struct ibv_recv_wr **bad_wr)
{
	struct tern_srq *srq = to_srq(ibsrq);
	int err = 0;

	tern_lock(&srq->lock);
	for (; wr; wr = wr->next) {
		err = post_one(srq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	tern_ring(tern_doorbell(to_context(ibsrq->context), TERN_RQ_DOORBELL,
				srq->number),
		  srq->buffer.records,
		  TERN_DB_SHARED | FIELD_PREP(TERN_DB_QPN, srq->number) |
			  srq->pi);
	tern_unlock(&srq->lock);
	return tern_result(err);
}

/* The table of receives only ever grows, so a failure leaves it usable. */
static int get_memory(struct tern_srq *srq, struct ibv_pd *pd,
		      const struct tern_wq_shape *shape,
		      struct tern_buffer *buffer)
{
	struct tern_srq_wr *wrs =
		reallocarray(srq->wrs, shape->max_wr, sizeof(*wrs));

	if (!wrs)
		return ENOMEM;
	srq->wrs = wrs;
	return tern_buffer_alloc(buffer, pd, TERN_RESOURCE_SRQ,
				 (size_t)shape->depth * shape->stride);
}

static int create_in_kernel(struct ibv_context *context, struct tern_srq *srq,
			    struct ibv_srq_init_attr_ex *attr)
{
	struct {
		struct ibv_create_xsrq core;
		struct tern_create_queue_req own;
	} cmd = { .own = tern_buffer_request(&srq->buffer) };
	struct {
		struct ib_uverbs_create_srq_resp core;
		struct tern_number_resp own;
	} resp = {};
	int err = ibv_cmd_create_srq_ex(context, &srq->verbs, attr, &cmd.core,
					sizeof(cmd), &resp.core, sizeof(resp));

	if (err)
		tern_buffer_free(&srq->buffer);
	srq->number = resp.own.number;
	return err;
}

static struct ibv_srq *create_srq_ex(struct ibv_context *ibcontext,
				     struct ibv_srq_init_attr_ex *attr)
{
	struct tern_context *context = to_context(ibcontext);
	struct tern_srq *srq;
	int err;

	if (attr->comp_mask & ~KNOWN_ATTRS)
		return tern_fail(EOPNOTSUPP);
	if (!(attr->comp_mask & IBV_SRQ_INIT_ATTR_PD) || !attr->attr.max_wr ||
	    attr->attr.max_wr > TERN_MAX_QUEUE_DEPTH ||
	    attr->attr.max_sge > TERN_WIDE_MAX_SGE)
		return tern_fail(EINVAL);
	srq = calloc(1, sizeof(*srq));
	if (!srq)
		return NULL;
	srq->lock = tern_lock_for(attr->pd);
	srq->shape = tern_rq_shape(attr->attr.max_wr, attr->attr.max_sge);
	err = get_memory(srq, attr->pd, &srq->shape, &srq->buffer) ?:
		      create_in_kernel(ibcontext, srq, attr);
	if (err) {
		free(srq->wrs);
		return tern_discard(srq, err);
	}
	free_tags(srq, 0, srq->shape.max_wr);
	srq->verbs.srq.pd = attr->pd;
	srq->verbs.srq.srq_context = attr->srq_context;
	pthread_mutex_lock(&context->tables);
	context->srqs[srq->number] = srq;
	pthread_mutex_unlock(&context->tables);
	return &srq->verbs.srq;
}

static struct ibv_srq *create_srq(struct ibv_pd *pd,
				  struct ibv_srq_init_attr *attr)
{
	struct ibv_srq_init_attr_ex ex = {
		.srq_context = attr->srq_context,
		.attr = attr->attr,
		.comp_mask = IBV_SRQ_INIT_ATTR_PD,
		.pd = pd,
	};
	struct ibv_srq *srq = create_srq_ex(pd->context, &ex);

	if (srq)
		attr->attr = ex.attr;
	return srq;
}

static int destroy_srq(struct ibv_srq *ibsrq)
{
	struct tern_context *context = to_context(ibsrq->context);
	struct tern_srq *srq = to_srq(ibsrq);
	int err = tern_destroyed(ibv_cmd_destroy_srq(ibsrq));

	if (err)
		return err;
	if (srq->verbs.srq_type == IBV_SRQT_XRC)
		tern_cq_purge(srq->verbs.cq, srq->number, true);
	/* Another thread may have been given the number by now. */
	pthread_mutex_lock(&context->tables);
	if (context->srqs[srq->number] == srq)
		context->srqs[srq->number] = NULL;
	pthread_mutex_unlock(&context->tables);
	tern_buffer_free(&srq->buffer);
	free(srq->wrs);
	free(srq);
	return 0;
}

/* The adapter goes on in the new ring where it stood in the old one. */
static int grow(struct tern_srq *srq, struct ibv_srq_attr *attr)
{
	struct tern_wq_shape shape =
		tern_rq_shape(attr->max_wr, srq->shape.max_sge);
	struct {
		struct ibv_modify_srq core;
		struct tern_create_queue_req own;
	} cmd = {};
	struct tern_buffer buffer;
	int err = get_memory(srq, srq->buffer.pd, &shape, &buffer);

	if (err)
		return err;
	for (u32 age = 1; age <= srq->posted; age++)
		memcpy(tern_entry(&shape, buffer.rings, srq->pi - age),
		       tern_entry(&srq->shape, srq->buffer.rings,
				  srq->pi - age),
		       shape.stride);
	*buffer.records = *srq->buffer.records;
	cmd.own = tern_buffer_request(&buffer);
	err = ibv_cmd_modify_srq(&srq->verbs.srq, attr, IBV_SRQ_MAX_WR,
				 &cmd.core, sizeof(cmd));
	tern_buffer_free(err ? &buffer : &srq->buffer);
	if (err)
		return err;
	free_tags(srq, srq->shape.max_wr, shape.max_wr);
	srq->buffer = buffer;
	srq->shape = shape;
	return 0;
}

static int modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr,
		      int mask)
{
	struct tern_srq *srq = to_srq(ibsrq);
	u32 max_wr = mask & IBV_SRQ_MAX_WR ? attr->max_wr : 0;
	struct ibv_modify_srq cmd;
	int err = 0;

	tern_lock(&srq->lock);
	if (mask & ~(IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT) ||
	    max_wr > TERN_MAX_QUEUE_DEPTH ||
	    (mask & IBV_SRQ_MAX_WR && max_wr < srq->posted) ||
	    (mask & IBV_SRQ_LIMIT && attr->srq_limit > max_wr &&
	     attr->srq_limit > srq->shape.max_wr))
		err = EINVAL;
	else if (max_wr > srq->shape.max_wr)
		err = grow(srq, attr);
	if (!err && mask & IBV_SRQ_MAX_WR)
		attr->max_wr = srq->shape.max_wr;
	tern_unlock(&srq->lock);
	if (!err && mask & IBV_SRQ_LIMIT)
		err = ibv_cmd_modify_srq(ibsrq, attr, IBV_SRQ_LIMIT, &cmd,
					 sizeof(cmd));
	return tern_result(err);
}

static int query_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr)
{
	struct ibv_query_srq cmd;

	return ibv_cmd_query_srq(srq, attr, &cmd, sizeof(cmd));
}

static int get_srq_num(struct ibv_srq *srq, u32 *number)
{
	if (to_srq(srq)->verbs.srq_type != IBV_SRQT_XRC)
		return tern_result(EOPNOTSUPP);
	*number = to_srq(srq)->number;
	return 0;
}

const struct verbs_context_ops tern_srq_ops = {
	.create_srq = create_srq,
	.create_srq_ex = create_srq_ex,
	.destroy_srq = destroy_srq,
	.get_srq_num = get_srq_num,
	.modify_srq = modify_srq,
	.post_srq_recv = post_srq_recv,
	.query_srq = query_srq,
};
