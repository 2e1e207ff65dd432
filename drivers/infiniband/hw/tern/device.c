// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The ib_device: its registration, its port, and its files in sysfs. */
#include <net/addrconf.h>
#include <rdma/ib_mad.h>

#include "context.h"
#include "device.h"
#include "function.h"
#include "limits.h"
#include "verbs.h"

#define TERN_MAX_MESSAGE BIT(31)

static int tern_query_port(struct ib_device *ibdev, u32 port,
			   struct ib_port_attr *attr)
{
	struct tern_dev *dev = to_tern_dev(ibdev);
	struct ib_port_immutable constant = {};
	int err;

	attr->state = ib_get_curr_port_state(dev->netdev);
	attr->phys_state = attr->state == IB_PORT_ACTIVE ?
				   IB_PORT_PHYS_STATE_LINK_UP :
				   IB_PORT_PHYS_STATE_DISABLED;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->max_msg_sz = TERN_MAX_MESSAGE;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = tern_active_mtu(dev);
	dev->protocol->describe_port(dev, &constant);
	attr->gid_tbl_len = constant.gid_tbl_len;
	attr->pkey_tbl_len = constant.pkey_tbl_len;
	attr->ip_gids = !!(constant.core_cap_flags & RDMA_CORE_CAP_ETH_AH);
	/* A netdev that is going away has no speed, but its port has a state. */
	err = ib_get_eth_speed(ibdev, port, &attr->active_speed,
			       &attr->active_width);
	return err == -ENODEV ? 0 : err;
}

static int tern_get_port_immutable(struct ib_device *ibdev, u32 port,
				   struct ib_port_immutable *immutable)
{
	struct tern_dev *dev = to_tern_dev(ibdev);

	dev->protocol->describe_port(dev, immutable);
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

static const struct uapi_definition tern_uapi[] = {
	UAPI_DEF_CHAIN(tern_context_uapi),
	UAPI_DEF_CHAIN(tern_limits_uapi),
	UAPI_DEF_CHAIN(tern_methods_uapi),
	{}
};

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
	static const struct ib_device_ops *const groups[] = {
		&tern_device_ops, &tern_context_ops,  &tern_pd_ops,
		&tern_mr_ops,	  &tern_cq_ops,	      &tern_qp_ops,
		&tern_stats_ops,  &tern_restrack_ops,
	};

	for (int i = 0; i < ARRAY_SIZE(groups); i++)
		ib_set_device_ops(&dev->ibdev, groups[i]);
	ib_set_device_ops(&dev->ibdev, dev->protocol->device_ops);
	if (IS_ENABLED(CONFIG_INFINIBAND_TERN_EXTENDED))
		tern_set_extended_ops(dev);
}

/**
 * tern_device_register() - Offer the device to ib_core and its users.
 * @dev: the adapter, which is running and has its netdev
 *
 * Return: 0 or a negative errno.
 */
int tern_device_register(struct tern_dev *dev)
{
	struct ib_device *ibdev = &dev->ibdev;
	int err;

	tern_set_ops(dev);
	if (IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS))
		ibdev->driver_def = tern_uapi;
	ibdev->node_type = dev->protocol->node_type;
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

/**
 * tern_device_unregister() - Remove the device and wait for its users to
 *	leave.
 * @dev: the adapter
 */
void tern_device_unregister(struct tern_dev *dev)
{
	ib_unregister_device(&dev->ibdev);
}
