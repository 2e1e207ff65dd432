// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Opening and querying a device. */
#include <ccan/array_size.h>
#include <infiniband/cmd_write.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "provider.h"

#define NSEC_PER_SEC 1000000000

static int query_device(struct ibv_context *context,
			const struct ibv_query_device_ex_input *input,
			struct ibv_device_attr_ex *attr, size_t attr_size)
{
	struct ib_uverbs_ex_query_device_resp resp;
	size_t resp_size = sizeof(resp);
	u32 version;
	int err;

	err = ibv_cmd_query_device_any(context, input, attr, attr_size, &resp,
				       &resp_size);
	if (err)
		return tern_result(err);
	version = resp.base.fw_ver;
	snprintf(attr->orig_attr.fw_ver, sizeof(attr->orig_attr.fw_ver),
		 "%u.%u.%u", version >> 16 & 0xff, version >> 8 & 0xff,
		 version & 0xff);
	return 0;
}

static int query_port(struct ibv_context *context, u8 port,
		      struct ibv_port_attr *attr)
{
	struct ibv_query_port cmd;

	return ibv_cmd_query_port(context, port, attr, &cmd, sizeof(cmd));
}

/* Reading a doorbell gives the clock of the completions' timestamps. */
static int query_clock(struct ibv_context *context,
		       struct ibv_values_ex *values)
{
	__le64 *clock = tern_doorbell(to_context(context), TERN_CQ_DOORBELL, 0);
	u64 now;

	if (values->comp_mask & ~IBV_VALUES_MASK_RAW_CLOCK)
		return tern_result(EINVAL);
	now = le64toh(__atomic_load_n(clock, __ATOMIC_RELAXED));
	values->raw_clock = (struct timespec){ (time_t)(now / NSEC_PER_SEC),
					       (long)(now % NSEC_PER_SEC) };
	return 0;
}

static void free_context(struct ibv_context *ibcontext)
{
	struct tern_context *context = to_context(ibcontext);

	for (int i = 0; i < TERN_DOORBELLS; i++)
		if (context->doorbells[i])
			munmap(context->doorbells[i], getpagesize());
	verbs_uninit_context(&context->verbs);
	free(context);
}

static int map_doorbells(struct tern_context *context,
			 const struct tern_context_resp *resp)
{
	const u64 offsets[] = { resp->sq_doorbell, resp->rq_doorbell,
				resp->cq_doorbell };

	for (int i = 0; i < TERN_DOORBELLS; i++) {
		void *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
				  MAP_SHARED, context->verbs.context.cmd_fd,
				  (off_t)offsets[i]);

		if (page == MAP_FAILED)
			return errno;
		context->doorbells[i] = page;
	}
	return 0;
}

/* libibverbs answers EOPNOTSUPP for the operations that are left out. */
static void set_ops(struct tern_context *context)
{
	static const struct verbs_context_ops own_ops = {
		.free_context = free_context,
		.query_device_ex = query_device,
		.query_port = query_port,
	}, clock_ops = { .query_rt_values = query_clock };
	const struct tern_caps *caps = &context->caps;
	const struct {
		const struct verbs_context_ops *ops;
		bool present;
	} groups[] = {
		{ &own_ops, true },
		{ &tern_domain_ops, true },
		{ &tern_mr_ops, true },
		{ &tern_cq_ops, true },
		{ &tern_qp_ops, true },
		{ &clock_ops, caps->clock },
		{ &tern_cq_modify_ops, caps->cq_modify },
		{ &tern_rereg_mr_ops, caps->rereg_mr },
		{ &tern_window_ops, caps->windows },
		{ &tern_srq_ops, caps->srq },
		{ &tern_xrc_ops, caps->xrc },
		{ &tern_datagram_ops, caps->datagrams },
	};

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (groups[i].present)
			verbs_set_ops(&context->verbs, groups[i].ops);
}

/* Only a CQ with spare entries has to know how long its ring may be. */
static int query_cq_limit(struct tern_context *context)
{
	struct ibv_device_attr limits;
	int err;

	if (context->caps.cq_format.publishes_ci)
		return 0;
	err = ibv_query_device(&context->verbs.context, &limits);
	if (!err)
		context->max_cqe = limits.max_cqe;
	return err;
}

static int get_context(struct tern_context *context,
		       struct tern_context_resp *agreed)
{
	struct {
		struct ibv_get_context core;
		struct tern_context_req own;
	} cmd = { .own = { TERN_CONTEXT_OWN_PROVIDER, TERN_FEATURE_WIDE } };
	struct {
		struct ib_uverbs_get_context_resp core;
		struct tern_context_resp own;
	} resp = {};
	int err = ibv_cmd_get_context(&context->verbs, &cmd.core, sizeof(cmd),
				      &resp.core, sizeof(resp));

	*agreed = resp.own;
	return err;
}

static int query_context(struct tern_context *context,
			 struct tern_context_resp *agreed)
{
	DECLARE_COMMAND_BUFFER(own, UVERBS_OBJECT_DEVICE,
			       UVERBS_METHOD_QUERY_CONTEXT, 1);

	fill_attr_out_ptr(own, TERN_ATTR_QUERY_CONTEXT_RESP, agreed);
	return ibv_cmd_query_context(&context->verbs.context, own);
}

static int set_up(struct tern_context *context, bool imported)
{
	const struct ibv_device *device = context->verbs.context.device;
	struct tern_context_resp agreed = {};
	int err = (imported ? query_context : get_context)(context, &agreed);

	if (err)
		return err;
	/* The kernel shapes queues for the provider that opened the context. */
	if (!(agreed.flags & TERN_CONTEXT_OWN_PROVIDER))
		return EOPNOTSUPP;
	pthread_mutex_init(&context->tables, NULL);
	context->caps = tern_decode_caps(&agreed, device->transport_type ==
							  IBV_TRANSPORT_IB);
	set_ops(context);
	return map_doorbells(context, &agreed) ?: query_cq_limit(context);
}

static struct verbs_context *open_context(struct ibv_device *device, int fd,
					  bool imported)
{
	struct tern_context *context;
	int err;

	context = verbs_init_and_alloc_context(device, fd, context, verbs,
					       RDMA_DRIVER_ERDMA);
	if (!context)
		return NULL;
	err = set_up(context, imported);
	if (err) {
		free_context(&context->verbs.context);
		return tern_fail(err);
	}
	return &context->verbs;
}

/**
 * tern_alloc_context() - Open a device, for libibverbs.
 * @device: the device
 * @fd: its uverbs file, which the context owns from now on
 * @private_data: not used
 *
 * Return: the context, or NULL with errno set.
 */
struct verbs_context *tern_alloc_context(struct ibv_device *device, int fd,
					 void *private_data)
{
	return open_context(device, fd, false);
}

/**
 * tern_import_context() - Join a context that another process has opened.
 * @device: the device
 * @fd: a copy of that process's uverbs file
 *
 * Return: the context, or NULL with errno set. It is EOPNOTSUPP if the stock
 * provider opened the context.
 */
struct verbs_context *tern_import_context(struct ibv_device *device, int fd)
{
	return open_context(device, fd, true);
}
