// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The verbs and the limits that the extended adapter adds to a device. */
#include "device.h"
#include "verbs.h"

/**
 * tern_set_extended_ops() - Give ib_core the verbs of each capability.
 * @dev: a device that is about to be registered
 */
void tern_set_extended_ops(struct tern_dev *dev)
{
	static const struct {
		enum tern_capability capability;
		const struct ib_device_ops *ops;
	} groups[] = {
		{ TERN_CAP_CQ_MODIFY, &tern_cq_modify_ops },
		{ TERN_CAP_REREG_MR, &tern_rereg_mr_ops },
		{ TERN_CAP_WINDOWS, &tern_mw_ops },
		{ TERN_CAP_SRQ, &tern_srq_ops },
		{ TERN_CAP_XRC, &tern_xrcd_ops },
		{ TERN_CAP_DATAGRAMS, &tern_datagram_ops },
	};

	for (int i = 0; i < ARRAY_SIZE(groups); i++)
		if (tern_has(dev, groups[i].capability))
			ib_set_device_ops(&dev->ibdev, groups[i].ops);
}

/**
 * tern_add_extended_limits() - Add what the kernel's users and programs share.
 * @extensions: the caller's capabilities
 * @attr: holds the limits of the base adapter
 */
void tern_add_extended_limits(u32 extensions, struct ib_device_attr *attr)
{
	if (extensions & TERN_CAP_WIDE_QUEUES) {
		attr->device_cap_flags |= IB_DEVICE_FLUSH_GLOBAL |
					  IB_DEVICE_ATOMIC_WRITE;
		attr->max_send_sge = TERN_WIDE_MAX_SGE;
		attr->max_recv_sge = TERN_WIDE_MAX_SGE;
		attr->max_sge_rd = TERN_WIDE_MAX_SGE;
	}
	if (extensions & TERN_CAP_SRQ) {
		attr->device_cap_flags |= IB_DEVICE_SRQ_RESIZE;
		attr->max_srq = TERN_MAX_SRQS - 1;
		attr->max_srq_wr = TERN_MAX_QUEUE_DEPTH;
		attr->max_srq_sge = TERN_WIDE_MAX_SGE;
	}
	if (extensions & TERN_CAP_CQ_MODIFY) {
		attr->cq_caps.max_cq_moderation_count = U16_MAX;
		attr->cq_caps.max_cq_moderation_period = U16_MAX;
	}
	if (extensions & TERN_CAP_DATAGRAMS) {
		attr->max_mcast_grp = TERN_MAX_GROUPS;
		attr->max_mcast_qp_attach = TERN_MAX_GROUP_MEMBERS;
		attr->max_total_mcast_qp_attach =
			TERN_MAX_GROUPS * TERN_MAX_GROUP_MEMBERS;
	}
}

/**
 * tern_add_program_limits() - Add all that a program gets from the extensions.
 * @extensions: the capabilities of the program's context
 * @attr: holds the limits of the base adapter
 */
void tern_add_program_limits(u32 extensions, struct ib_device_attr *attr)
{
	tern_add_extended_limits(extensions, attr);
	if (extensions & TERN_CAP_WIDE_QUEUES) {
		attr->timestamp_mask = U64_MAX;
		attr->hca_core_clock = TERN_CLOCK_KHZ;
	}
	if (extensions & TERN_CAP_WINDOWS) {
		attr->device_cap_flags |= IB_DEVICE_MEM_WINDOW |
					  IB_DEVICE_MEM_WINDOW_TYPE_2B;
		attr->max_mw = attr->max_mr;
	}
	if (extensions & TERN_CAP_XRC)
		attr->device_cap_flags |= IB_DEVICE_XRC;
}
