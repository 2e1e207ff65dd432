/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The limits and capabilities that the device advertises. */
#ifndef TERN_LIMITS_H
#define TERN_LIMITS_H

#include <rdma/uverbs_ioctl.h>

extern const struct uapi_definition tern_limits_uapi[];

int tern_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
		      struct ib_udata *udata);

#endif
