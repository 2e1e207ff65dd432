// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * What a caller can do depends on the code that posts its work: this driver,
 * tern's provider, or the stock provider. So each is told its own limits.
 */
#include <rdma/uverbs_std_types.h>

#include "context.h"
#include "device.h"
#include "limits.h"
#include "mr.h"
#include "qp.h"
#include "wqe.h"

static void tern_base_limits(const struct tern_dev *dev,
			     struct ib_device_attr *attr)
{
	const struct tern_caps *caps = &dev->caps;
	struct ib_port_immutable port = {};

	attr->fw_ver = caps->firmware;
	attr->sys_image_guid = dev->ibdev.node_guid;
	attr->vendor_id = dev->pdev->vendor;
	attr->vendor_part_id = dev->pdev->device;
	attr->hw_ver = dev->pdev->revision;
	attr->device_cap_flags = IB_DEVICE_SYS_IMAGE_GUID;
	if (tern_has(dev, TERN_CAP_QP_POLICY))
		attr->device_cap_flags |= IB_DEVICE_RC_RNR_NAK_GEN;
	attr->atomic_cap = caps->atomics ? IB_ATOMIC_GLOB : IB_ATOMIC_NONE;

	attr->max_qp = caps->max_qps - (TERN_GSI_QPN + 1);
	attr->max_qp_wr = tern_max_qp_wr(dev);
	attr->max_send_sge = TERN_MAX_SEND_SGE;
	attr->max_recv_sge = TERN_MAX_RECV_SGE;
	attr->max_sge_rd = TERN_MAX_READ_SGE;
	attr->max_qp_rd_atom = TERN_MAX_READS;
	attr->max_qp_init_rd_atom = TERN_MAX_READS;
	attr->max_res_rd_atom = TERN_MAX_READS * attr->max_qp;
	attr->max_cq = caps->max_cqs - 1;
	attr->max_cqe = caps->max_cq_depth;
	attr->max_pd = TERN_MAX_PDS - 1;
	attr->max_mr = caps->max_mrs - 1;
	attr->page_size_cap = TERN_MR_PAGE_SIZES;
	dev->protocol->describe_port(dev, &port);
	attr->max_pkeys = port.pkey_tbl_len;
}

static u32 tern_max_ah(const struct tern_dev *dev)
{
	if (!(dev->protocol->qp_types & BIT(TERN_QP_UD)) && !dev->protocol->gsi)
		return 0;
	return dev->caps.max_ahs - 1;
}

#ifndef tern_offer_local_dma_lkey
static void tern_offer_local_dma_lkey(struct ib_device_attr *attr)
{
	attr->kernel_cap_flags |= IBK_LOCAL_DMA_LKEY;
}
#endif

/*
 * The kernel's verbs cannot post a flush. ib_core still needs that flag here,
 * before it lets any MR or connection take flushes from a peer.
 */
static void tern_kernel_limits(const struct tern_dev *dev,
			       struct ib_device_attr *attr)
{
	tern_base_limits(dev, attr);
	if (IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED))
		tern_add_extended_limits(dev->caps.extensions, attr);
	if (TERN_MASKED_ATOMICS && tern_has(dev, TERN_CAP_WIDE_QUEUES))
		attr->masked_atomic_cap = attr->atomic_cap;
	attr->device_cap_flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	tern_offer_local_dma_lkey(attr);
	attr->max_ah = tern_max_ah(dev);
	/* The ring of a kernel CQ is one allocation. */
	attr->max_cqe = min_t(u32, attr->max_cqe,
			      KMALLOC_MAX_SIZE / sizeof(struct tern_cqe));
	attr->max_mr_size = tern_max_fast_reg_size(dev);
	attr->max_fast_reg_page_list_len = TERN_MAX_FAST_REG_PAGES;
	/*
	 * This makes rdma_rw register a buffer that one read cannot take. With
	 * one SGE it would otherwise post more reads than nvmet can count.
	 */
	attr->max_sgl_rd = attr->max_sge_rd;
}

static int tern_program_limits(struct uverbs_attr_bundle *attrs,
			       struct ib_device_attr *attr)
{
	const struct tern_context *context;
	struct ib_ucontext *ibcontext;
	const struct tern_dev *dev;

	if (!IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS))
		return -EOPNOTSUPP;
	ibcontext = ib_uverbs_get_ucontext(attrs);
	if (IS_ERR(ibcontext))
		return PTR_ERR(ibcontext);
	context = to_tern_context(ibcontext);
	dev = to_tern_dev(ibcontext->device);

	tern_base_limits(dev, attr);
	attr->max_mr_size = tern_max_user_mr_size(dev);
	/* Before rdma-core 60 the stock provider cannot send an invalidation. */
	if (context->negotiated.flags & TERN_CONTEXT_OWN_PROVIDER)
		attr->device_cap_flags |= IB_DEVICE_MEM_MGT_EXTENSIONS;
	if (tern_includes(context->extensions, TERN_CAP_DATAGRAMS))
		attr->max_ah = tern_max_ah(dev);
	if (IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED))
		tern_add_program_limits(context->extensions, attr);
	return 0;
}

/**
 * tern_query_device() - Report the limits that apply to the caller.
 * @ibdev: the device
 * @attr: receives them
 * @udata: the driver data of the verb, or NULL for a caller in the kernel
 *
 * ib_core asks once on behalf of the kernel's users, and then for each extended
 * query of a program.
 *
 * Return: 0 or a negative errno.
 */
int tern_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
		      struct ib_udata *udata)
{
	struct uverbs_attr_bundle *attrs;

	if (attr == &ibdev->attrs) {
		tern_kernel_limits(to_tern_dev(ibdev), attr);
		return 0;
	}
	attrs = container_of(udata, struct uverbs_attr_bundle, driver_udata);
	return ib_no_udata_io(udata) ?: tern_program_limits(attrs, attr);
}

static void tern_encode_limits(const struct ib_device_attr *attr,
			       struct ib_uverbs_query_device_resp *resp)
{
	resp->fw_ver = attr->fw_ver;
	resp->node_guid = attr->sys_image_guid;
	resp->sys_image_guid = attr->sys_image_guid;
	resp->vendor_id = attr->vendor_id;
	resp->vendor_part_id = attr->vendor_part_id;
	resp->hw_ver = attr->hw_ver;
	resp->device_cap_flags = lower_32_bits(attr->device_cap_flags);
	resp->atomic_cap = attr->atomic_cap;
	resp->phys_port_cnt = 1;
	resp->max_pkeys = attr->max_pkeys;

	resp->max_qp = attr->max_qp;
	resp->max_qp_wr = attr->max_qp_wr;
	resp->max_sge = min(attr->max_send_sge, attr->max_recv_sge);
	resp->max_sge_rd = attr->max_sge_rd;
	resp->max_qp_rd_atom = attr->max_qp_rd_atom;
	resp->max_qp_init_rd_atom = attr->max_qp_init_rd_atom;
	resp->max_res_rd_atom = attr->max_res_rd_atom;
	resp->max_cq = attr->max_cq;
	resp->max_cqe = attr->max_cqe;
	resp->max_srq = attr->max_srq;
	resp->max_srq_wr = attr->max_srq_wr;
	resp->max_srq_sge = attr->max_srq_sge;

	resp->max_pd = attr->max_pd;
	resp->max_mr = attr->max_mr;
	resp->max_mw = attr->max_mw;
	resp->max_mr_size = attr->max_mr_size;
	resp->page_size_cap = attr->page_size_cap;

	resp->max_ah = attr->max_ah;
	resp->max_mcast_grp = attr->max_mcast_grp;
	resp->max_mcast_qp_attach = attr->max_mcast_qp_attach;
	resp->max_total_mcast_qp_attach = attr->max_total_mcast_qp_attach;
}

/*
 * ibv_query_device() sends the older command, which ib_core would answer with
 * the limits of the kernel's users, without asking the driver. The stock
 * provider would then promise reads into more SGEs than it posts.
 */
static int tern_query_device_command(struct uverbs_attr_bundle *attrs)
{
	struct ib_uverbs_query_device_resp resp = {};
	struct ib_device_attr attr = {};
	int err = tern_program_limits(attrs, &attr);

	if (err)
		return err;
	tern_encode_limits(&attr, &resp);
	/* The command comes inside an ioctl, or through write(). */
	if (uverbs_attr_is_valid(attrs, UVERBS_ATTR_CORE_OUT))
		return uverbs_copy_to_struct_or_zero(attrs,
						     UVERBS_ATTR_CORE_OUT,
						     &resp, sizeof(resp));
	if (clear_user(attrs->ucore.outbuf, attrs->ucore.outlen))
		return -EFAULT;
	return ib_copy_to_udata(&attrs->ucore, &resp,
				min(sizeof(resp), attrs->ucore.outlen));
}

/* A driver's definition of a command takes the place of ib_core's. */
const struct uapi_definition tern_limits_uapi[] = {
	DECLARE_UVERBS_OBJECT(UVERBS_OBJECT_DEVICE),
	{
		.kind = UAPI_DEF_WRITE,
		.scope = UAPI_SCOPE_OBJECT,
		.write = {
			.command_num = IB_USER_VERBS_CMD_QUERY_DEVICE,
			.has_resp = true,
			.req_size = sizeof(struct ib_uverbs_query_device),
			.resp_size = sizeof(struct ib_uverbs_query_device_resp),
		},
		.func_write = tern_query_device_command,
	},
	{}
};
