// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* XRC domains, which share their numbers with protection domains. */
#include <rdma/uverbs_ioctl.h>

#include "pd.h"
#include "tern.h"
#include "verbs.h"

static int tern_alloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	return tern_id_reserve(&to_tern_dev(ibxrcd->device)->pds,
			       &to_tern_xrcd(ibxrcd)->number, GFP_KERNEL);
}

/*
 * This verb alone does not refuse unknown driver data. After any refusal ib_core
 * counts one user too many, and the domain could never be destroyed.
 */
static int tern_dealloc_xrcd(struct ib_xrcd *ibxrcd, struct ib_udata *udata)
{
	ib_respond_empty_udata(udata);
	tern_id_release(&to_tern_dev(ibxrcd->device)->pds,
			to_tern_xrcd(ibxrcd)->number);
	return 0;
}

const struct ib_device_ops tern_xrcd_ops = {
	.alloc_xrcd = tern_alloc_xrcd,
	.dealloc_xrcd = tern_dealloc_xrcd,

	INIT_RDMA_OBJ_SIZE(ib_xrcd, tern_xrcd, ibxrcd),
};
