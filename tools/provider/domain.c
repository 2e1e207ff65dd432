// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Protection, parent and thread domains. */
#include "domain.h"

/**
 * struct tern_td - A thread domain, whose queues take no locks.
 * @td: libibverbs' part
 * @users: counts the parent domains that refer to it
 */
struct tern_td {
	struct ibv_td td;
	atomic_int users;
};

static struct tern_td *to_td(struct ibv_td *td)
{
	return container_of(td, struct tern_td, td);
}

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	struct tern_pd *pd = calloc(1, sizeof(*pd));
	struct ib_uverbs_alloc_pd_resp resp;
	struct ibv_alloc_pd cmd;
	int err;

	if (!pd)
		return NULL;
	err = ibv_cmd_alloc_pd(context, &pd->pd, &cmd, sizeof(cmd), &resp,
			       sizeof(resp));
	return err ? tern_discard(pd, err) : &pd->pd;
}

static struct ibv_pd *import_pd(struct ibv_context *context, u32 handle)
{
	struct tern_pd *pd = calloc(1, sizeof(*pd));

	if (!pd)
		return NULL;
	pd->pd = (struct ibv_pd){ context, handle };
	return &pd->pd;
}

static void count_parent(const struct ibv_parent_domain_init_attr *parent,
			 int change)
{
	if (parent->pd)
		to_pd(parent->pd)->users += change;
	if (parent->td)
		to_td(parent->td)->users += change;
}

static struct ibv_pd *
alloc_parent_domain(struct ibv_context *context,
		    struct ibv_parent_domain_init_attr *attr)
{
	bool allocates = attr->comp_mask &
			 IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS;
	struct tern_pd *pd;

	if (!attr->pd || (allocates && (!attr->alloc || !attr->free)) ||
	    attr->comp_mask & ~(IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
				IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT))
		return tern_fail(EINVAL);
	pd = calloc(1, sizeof(*pd));
	if (!pd)
		return NULL;
	ibv_initialize_parent_domain(&pd->pd, attr->pd);
	pd->parent.pd = attr->pd;
	pd->parent.td = attr->td;
	if (allocates) {
		pd->parent.alloc = attr->alloc;
		pd->parent.free = attr->free;
	}
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)
		pd->parent.pd_context = attr->pd_context;
	count_parent(&pd->parent, 1);
	return &pd->pd;
}

static void forget_pd(struct ibv_pd *pd)
{
	count_parent(&to_pd(pd)->parent, -1);
	free(to_pd(pd));
}

static int dealloc_pd(struct ibv_pd *pd)
{
	int err = 0;

	if (to_pd(pd)->users)
		return tern_result(EBUSY);
	if (!to_pd(pd)->parent.pd)
		err = tern_destroyed(ibv_cmd_dealloc_pd(pd));
	if (!err)
		forget_pd(pd);
	return err;
}

static struct ibv_td *alloc_td(struct ibv_context *context,
			       struct ibv_td_init_attr *attr)
{
	struct tern_td *td;

	if (attr->comp_mask)
		return tern_fail(EINVAL);
	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;
	td->td.context = context;
	return &td->td;
}

static int dealloc_td(struct ibv_td *td)
{
	if (to_td(td)->users)
		return tern_result(EBUSY);
	free(to_td(td));
	return 0;
}

const struct verbs_context_ops tern_domain_ops = {
	.alloc_parent_domain = alloc_parent_domain,
	.alloc_pd = alloc_pd,
	.alloc_td = alloc_td,
	.dealloc_pd = dealloc_pd,
	.dealloc_td = dealloc_td,
	.import_pd = import_pd,
	.unimport_pd = forget_pd,
};
