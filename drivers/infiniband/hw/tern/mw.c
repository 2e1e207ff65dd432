// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Memory windows. Work requests bind them, so the driver only numbers them. */
#include <rdma/uverbs_ioctl.h>

#include "cmd.h"
#include "mr.h"
#include "pd.h"
#include "verbs.h"

static int tern_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibmw->device);
	struct tern_pd *pd = to_tern_pd(ibmw->pd);
	int err = ib_no_udata_io(udata) ?: tern_key_reserve(dev, &ibmw->rkey);

	if (err)
		return err;
	guard(mutex)(&pd->lock);
	err = tern_cmd_alloc_window(dev, ibmw->rkey, pd->number,
				    ibmw->type == IB_MW_TYPE_2);
	if (err)
		tern_key_release(dev, ibmw->rkey);
	else
		pd->windows++;
	return err;
}

static int tern_dealloc_mw(struct ib_mw *ibmw)
{
	struct tern_dev *dev = to_tern_dev(ibmw->device);
	struct tern_pd *pd = to_tern_pd(ibmw->pd);

	guard(mutex)(&pd->lock);
	tern_cmd_deregister_mr(dev, ibmw->rkey, false);
	tern_key_release(dev, ibmw->rkey);
	pd->windows--;
	return 0;
}

const struct ib_device_ops tern_mw_ops = {
	.alloc_mw = tern_alloc_mw,
	.dealloc_mw = tern_dealloc_mw,

	.size_ib_mw = sizeof(struct ib_mw),
};
