// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The linker prefers these commands to those of libibverbs. */
#include <infiniband/cmd_ioctl.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fake_driver.h"

struct fake_driver driver;

/* The doorbell pages are those of a file in memory. */
static struct verbs_context *alloc_context(struct ibv_device *device,
					   int no_file, void *private_data)
{
	int fd = memfd_create("doorbells", 0);

	if (ftruncate(fd, (off_t)TERN_DOORBELLS * getpagesize()))
		abort();
	return tern_alloc_context(device, fd, private_data);
}

struct ibv_context *fake_open(void)
{
	static const struct verbs_device_ops ops = { .alloc_context =
							     alloc_context };
	static struct verbs_device device = { .ops = &ops, .refcount = 1 };

	device.device.transport_type = driver.iwarp ? IBV_TRANSPORT_IWARP :
						      IBV_TRANSPORT_IB;
	return ibv_open_device(&device.device);
}

/* A command's driver data follows the part that libibverbs defines. */
static void answer(void *end_of_core, const void *data, size_t size)
{
	memcpy(end_of_core, data, size);
}

int ibv_cmd_get_context(struct verbs_context *context,
			struct ibv_get_context *cmd, size_t cmd_size,
			struct ib_uverbs_get_context_resp *resp,
			size_t resp_size)
{
	const struct tern_context_resp own = {
		.rq_doorbell = getpagesize(),
		.cq_doorbell = 2UL * getpagesize(),
		.flags = driver.flags,
		.features = driver.features,
	};

	answer(resp + 1, &own, sizeof(own));
	return 0;
}

int ibv_cmd_query_device_any(struct ibv_context *context,
			     const struct ibv_query_device_ex_input *input,
			     struct ibv_device_attr_ex *attr, size_t attr_size,
			     struct ib_uverbs_ex_query_device_resp *resp,
			     size_t *resp_size)
{
	driver.queries++;
	memset(resp, 0, *resp_size);
	memset(attr, 0, attr_size);
	attr->orig_attr.max_cqe = (int)driver.max_cqe;
	return driver.query_error;
}

int ibv_cmd_alloc_pd(struct ibv_context *context, struct ibv_pd *pd,
		     struct ibv_alloc_pd *cmd, size_t cmd_size,
		     struct ib_uverbs_alloc_pd_resp *resp, size_t resp_size)
{
	pd->context = context;
	return 0;
}

int ibv_cmd_dealloc_pd(struct ibv_pd *pd)
{
	return 0;
}

int ibv_cmd_create_cq_ex(struct ibv_context *context,
			 const struct ibv_cq_init_attr_ex *attr,
			 struct verbs_cq *cq, struct ibv_create_cq_ex *cmd,
			 size_t cmd_size,
			 struct ib_uverbs_ex_create_cq_resp *resp,
			 size_t resp_size, uint32_t cmd_flags)
{
	const struct tern_create_cq_resp own = { driver.next_number++,
						 attr->cqe };

	cq->cq.context = context;
	cq->cq.cqe = (int)attr->cqe;
	answer(resp + 1, &own, sizeof(own));
	return driver.error;
}

int ibv_cmd_destroy_cq(struct ibv_cq *cq)
{
	return driver.error;
}

int ibv_cmd_create_qp_ex2(struct ibv_context *context, struct verbs_qp *qp,
			  struct ibv_qp_init_attr_ex *attr,
			  struct ibv_create_qp_ex *cmd, size_t cmd_size,
			  struct ib_uverbs_ex_create_qp_resp *resp,
			  size_t resp_size)
{
	qp->qp = (struct ibv_qp){
		.context = context,
		.pd = attr->pd,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.qp_num = driver.next_qpn++,
		.qp_type = attr->qp_type,
	};
	return driver.error;
}

int ibv_cmd_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		      struct ibv_modify_qp *cmd, size_t cmd_size)
{
	return 0;
}

int ibv_cmd_destroy_qp(struct ibv_qp *qp)
{
	if (driver.on_destroy_qp)
		driver.on_destroy_qp();
	return driver.error;
}

int ibv_cmd_create_srq_ex(struct ibv_context *context, struct verbs_srq *srq,
			  struct ibv_srq_init_attr_ex *attr,
			  struct ibv_create_xsrq *cmd, size_t cmd_size,
			  struct ib_uverbs_create_srq_resp *resp,
			  size_t resp_size)
{
	const struct tern_number_resp own = { driver.next_number++ };

	srq->srq.context = context;
	if (attr->comp_mask & IBV_SRQ_INIT_ATTR_TYPE)
		srq->srq_type = attr->srq_type;
	if (attr->comp_mask & IBV_SRQ_INIT_ATTR_CQ)
		srq->cq = attr->cq;
	answer(resp + 1, &own, sizeof(own));
	return driver.error;
}

int ibv_cmd_modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask,
		       struct ibv_modify_srq *cmd, size_t cmd_size)
{
	return driver.error;
}

int ibv_cmd_destroy_srq(struct ibv_srq *srq)
{
	return driver.error;
}

int ibv_cmd_create_ah(struct ibv_pd *pd, struct ibv_ah *ah,
		      struct ibv_ah_attr *attr,
		      struct ib_uverbs_create_ah_resp *resp, size_t resp_size)
{
	const struct tern_number_resp own = { driver.next_number++ };

	ah->context = pd->context;
	answer(resp + 1, &own, sizeof(own));
	return 0;
}

int ibv_cmd_destroy_ah(struct ibv_ah *ah)
{
	return 0;
}

int execute_ioctl(struct ibv_context *context, struct ibv_command_buffer *cmd)
{
	if (cmd->hdr.object_id == UVERBS_OBJECT_QP) {
		driver.reflushes++;
	} else if (cmd->hdr.method_id == TERN_METHOD_CQ_HOLD_EVENTS) {
		driver.holds++;
	} else if (cmd->hdr.method_id == TERN_METHOD_CQ_RELEASE_EVENTS) {
		driver.holds--;
		*(u32 *)(uintptr_t)cmd->hdr.attrs[1].data = driver.event_held;
	} else if (cmd->hdr.method_id == TERN_METHOD_CQ_DELIVER_EVENT) {
		driver.deliveries++;
	} else {
		/* libibverbs itself tries an ioctl when it opens a device. */
		return tern_result(ENOTTY);
	}
	return 0;
}
