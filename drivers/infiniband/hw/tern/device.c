// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The ib_device: registration, and what it says of itself and its port. */
#include <net/addrconf.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_mad.h>

#include "context.h"
#include "function.h"
#include "mr.h"
#include "qp.h"

#define TERN_MAX_MESSAGE BIT(31)

/* A stock context sees these too, and is refused what it cannot drive. */
static void tern_add_wide_limits(const struct tern_dev *dev,
				 struct ib_device_attr *attr)
{
	attr->device_cap_flags |=
		IB_DEVICE_MEM_WINDOW | IB_DEVICE_MEM_WINDOW_TYPE_2B |
		IB_DEVICE_SRQ_RESIZE | IB_DEVICE_FLUSH_GLOBAL |
		IB_DEVICE_ATOMIC_WRITE;
	attr->masked_atomic_cap = attr->atomic_cap;
	attr->max_send_sge = TERN_WIDE_MAX_SGE;
	attr->max_recv_sge = TERN_WIDE_MAX_SGE;
	attr->max_sge_rd = TERN_WIDE_MAX_SGE;
	attr->max_mw = attr->max_mr;
	attr->max_srq = TERN_MAX_SRQS - 1;
	attr->max_srq_wr = TERN_MAX_QUEUE_DEPTH;
	attr->max_srq_sge = TERN_WIDE_MAX_SGE;
	attr->cq_caps.max_cq_moderation_count = U16_MAX;
	attr->cq_caps.max_cq_moderation_period = U16_MAX;
	attr->timestamp_mask = U64_MAX;
	attr->hca_core_clock = TERN_CLOCK_KHZ;
	if (!tern_is_roce(dev))
		return;
	attr->device_cap_flags |= IB_DEVICE_XRC;
	attr->max_mcast_grp = TERN_MAX_GROUPS;
	attr->max_mcast_qp_attach = TERN_MAX_GROUP_MEMBERS;
	attr->max_total_mcast_qp_attach =
		TERN_MAX_GROUPS * TERN_MAX_GROUP_MEMBERS;
}

static int tern_query_device(struct ib_device *ibdev,
			     struct ib_device_attr *attr,
			     struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibdev);
	const struct tern_caps *caps = &dev->caps;

	attr->fw_ver = caps->firmware;
	attr->sys_image_guid = ibdev->node_guid;
	attr->vendor_id = dev->pdev->vendor;
	attr->vendor_part_id = dev->pdev->device;
	attr->hw_ver = dev->pdev->revision;
	attr->device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS |
				 IB_DEVICE_SYS_IMAGE_GUID;
	if (tern_is_roce(dev) && dev->features & TERN_FEATURE_POLICY)
		attr->device_cap_flags |= IB_DEVICE_RC_RNR_NAK_GEN;
	attr->kernel_cap_flags |= IBK_LOCAL_DMA_LKEY;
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
	attr->max_mr_size = caps->max_mr_size;
	attr->page_size_cap = TERN_MR_PAGE_SIZES;
	attr->max_fast_reg_page_list_len = TERN_MAX_FAST_REG_PAGES;
	if (tern_is_roce(dev)) {
		attr->max_ah = caps->max_ahs - 1;
		attr->max_pkeys = 1;
	}
	if (tern_is_wide(dev))
		tern_add_wide_limits(dev, attr);
	/*
	 * This makes rdma_rw register a buffer that one read cannot take. With
	 * one SGE it would otherwise post more reads than nvmet can count.
	 */
	attr->max_sgl_rd = attr->max_sge_rd;
	return ib_no_udata_io(udata);
}

static int tern_query_port(struct ib_device *ibdev, u32 port,
			   struct ib_port_attr *attr)
{
	struct tern_dev *dev = to_tern_dev(ibdev);
	unsigned int mtu = READ_ONCE(dev->netdev->mtu);
	int err;

	attr->state = ib_get_curr_port_state(dev->netdev);
	attr->phys_state = attr->state == IB_PORT_ACTIVE ?
				   IB_PORT_PHYS_STATE_LINK_UP :
				   IB_PORT_PHYS_STATE_DISABLED;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->max_msg_sz = TERN_MAX_MESSAGE;
	attr->max_mtu = IB_MTU_4096;
	if (tern_is_roce(dev)) {
		attr->active_mtu = max(iboe_get_mtu(mtu), IB_MTU_256);
		attr->gid_tbl_len = dev->caps.max_gids;
		attr->pkey_tbl_len = 1;
		attr->ip_gids = true;
	} else {
		attr->active_mtu = ib_mtu_int_to_enum(mtu);
		attr->gid_tbl_len = 1;
	}
	/* A netdev that is going away has no speed, but its port has a state. */
	err = ib_get_eth_speed(ibdev, port, &attr->active_speed,
			       &attr->active_width);
	return err == -ENODEV ? 0 : err;
}

static int tern_get_port_immutable(struct ib_device *ibdev, u32 port,
				   struct ib_port_immutable *immutable)
{
	struct tern_dev *dev = to_tern_dev(ibdev);

	if (tern_is_roce(dev)) {
		immutable->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
		immutable->gid_tbl_len = dev->caps.max_gids;
		immutable->pkey_tbl_len = 1;
		immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	} else {
		immutable->core_cap_flags = RDMA_CORE_PORT_IWARP;
		immutable->gid_tbl_len = 1;
	}
	return 0;
}

static enum rdma_link_layer tern_get_link_layer(struct ib_device *ibdev,
						u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static void tern_get_fw_str(struct ib_device *ibdev, char *text)
{
	u32 version = to_tern_dev(ibdev)->caps.firmware;

	snprintf(text, IB_FW_VERSION_NAME_MAX, "%u.%u.%u", version >> 16 & 0xff,
		 version >> 8 & 0xff, version & 0xff);
}

static ssize_t features_show(struct device *device,
			     struct device_attribute *attr, char *text)
{
	struct tern_dev *dev =
		rdma_device_to_drv_device(device, struct tern_dev, ibdev);

	return sysfs_emit(text, "%#x\n", dev->features);
}
static DEVICE_ATTR_RO(features);

static ssize_t capabilities_show(struct device *device,
				 struct device_attribute *attr, char *text)
{
	struct tern_dev *dev =
		rdma_device_to_drv_device(device, struct tern_dev, ibdev);

	return sysfs_emit(
		text, "atomics=%d multi-level-mtt=%d extended-doorbells=%d\n",
		dev->caps.atomics, dev->caps.multi_level_mtt,
		dev->caps.extended_db);
}
static DEVICE_ATTR_RO(capabilities);

static struct attribute *tern_attrs[] = { &dev_attr_features.attr,
					  &dev_attr_capabilities.attr, NULL };
static const struct attribute_group tern_attr_group = { .attrs = tern_attrs };

static const struct ib_device_ops tern_device_ops = {
	.owner = THIS_MODULE,
	/* The stock provider puts this id into every ioctl. */
	.driver_id = RDMA_DRIVER_ERDMA,
	.uverbs_abi_ver = TERN_ABI_VERSION,

	.device_group = &tern_attr_group,
	.get_dev_fw_str = tern_get_fw_str,
	.get_link_layer = tern_get_link_layer,
	.get_port_immutable = tern_get_port_immutable,
	.query_device = tern_query_device,
	.query_port = tern_query_port,
};

static void tern_set_ops(struct tern_dev *dev)
{
	bool roce = tern_is_roce(dev), wide = tern_is_wide(dev);
	const struct {
		const struct ib_device_ops *ops;
		bool present;
	} groups[] = {
		{ &tern_device_ops, true },
		{ &tern_context_ops, true },
		{ &tern_pd_ops, true },
		{ &tern_mr_ops, true },
		{ &tern_cq_ops, true },
		{ &tern_qp_ops, true },
		{ &tern_stats_ops, true },
		{ &tern_restrack_ops, true },
		{ &tern_roce_ops, roce },
		{ &tern_iwarp_ops, !roce },
		{ &tern_wide_cq_ops, wide },
		{ &tern_wide_mr_ops, wide },
		{ &tern_mw_ops, wide },
		{ &tern_srq_ops, wide },
		{ &tern_xrcd_ops, wide && roce },
		{ &tern_datagram_ops, wide && roce },
	};

	for (int i = 0; i < ARRAY_SIZE(groups); i++)
		if (groups[i].present)
			ib_set_device_ops(&dev->ibdev, groups[i].ops);
}

int tern_device_register(struct tern_dev *dev)
{
	struct ib_device *ibdev = &dev->ibdev;
	int err;

	tern_set_ops(dev);
	if (IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS))
		ibdev->driver_def = tern_uapi;
	ibdev->node_type = tern_is_roce(dev) ? RDMA_NODE_IB_CA : RDMA_NODE_RNIC;
	strscpy(ibdev->node_desc, TERN_NODE_DESC);
	addrconf_addr_eui48((u8 *)&ibdev->node_guid, dev->netdev->perm_addr);
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = dev->nr_ceqs;
	ibdev->local_dma_lkey = dev->caps.dma_key;
	ibdev->dev.parent = &dev->pdev->dev;

	err = ib_device_set_netdev(ibdev, dev->netdev, TERN_PORT);
	if (err)
		return err;
	/* A device that returns has its old name, unless that was taken. */
	err = -ENFILE;
	if (*dev->function->name)
		err = ib_register_device(ibdev, dev->function->name,
					 &dev->pdev->dev);
	if (err == -ENFILE)
		err = ib_register_device(ibdev, "tern_%d", &dev->pdev->dev);
	return err;
}

void tern_device_unregister(struct tern_dev *dev)
{
	ib_unregister_device(&dev->ibdev);
}
