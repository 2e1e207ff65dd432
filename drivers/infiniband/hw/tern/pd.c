// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Protection domains. The adapter only compares their numbers. */
#include <rdma/uverbs_ioctl.h>

#include "pd.h"
#include "tern.h"
#include "verbs.h"

static int tern_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibpd->device);
	struct tern_pd *pd = to_tern_pd(ibpd);
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	if (tern_is_ending(dev))
		return -ENODEV;
	mutex_init(&pd->lock);
	return tern_id_reserve(&dev->pds, &pd->number, GFP_KERNEL);
}

static int tern_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	int err = ib_no_udata_io(udata);

	if (err)
		return err;
	tern_id_release(&to_tern_dev(ibpd->device)->pds,
			to_tern_pd(ibpd)->number);
	return 0;
}

const struct ib_device_ops tern_pd_ops = {
	.alloc_pd = tern_alloc_pd,
	.dealloc_pd = tern_dealloc_pd,

	INIT_RDMA_OBJ_SIZE(ib_pd, tern_pd, ibpd),
};
