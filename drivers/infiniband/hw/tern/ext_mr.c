// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Registering an MR again, on the extended adapter. */
#include <rdma/ib_umem.h>
#include <rdma/uverbs_ioctl.h>

#include "cmd.h"
#include "mr.h"
#include "verbs.h"

/* The key stays, and on failure so does everything else. */
static struct ib_mr *tern_rereg_user_mr(struct ib_mr *ibmr, int flags,
					u64 start, u64 length, u64 iova,
					int access, struct ib_pd *ibpd,
					struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibmr->device);
	struct tern_mr *mr = to_tern_mr(ibmr), *next;
	struct tern_mr_params params;
	int err;

	err = ib_no_udata_io(udata);
	if (err)
		return ERR_PTR(err);
	if (!(flags & IB_MR_REREG_ACCESS))
		access = mr->access;
	/* New rights may need other pages, so they are always pinned anew. */
	if (!(flags & IB_MR_REREG_TRANS)) {
		if (mr->umem->owning_mm != current->mm)
			return ERR_PTR(-EPERM);
		start = mr->umem->address;
		length = ibmr->length;
		iova = ibmr->iova;
	}
	next = tern_mr_pin(dev, start, length, iova, access);
	if (IS_ERR(next))
		return ERR_CAST(next);
	next->access = access;
	params = tern_mr_params(ibpd, next, ibmr->lkey);
	err = tern_cmd_reregister_mr(dev, &params);
	if (!err) {
		swap(mr->umem, next->umem);
		swap(mr->mtt, next->mtt);
		mr->access = access;
	}
	tern_mr_free(dev, next);
	return ERR_PTR(err);
}

const struct ib_device_ops tern_rereg_mr_ops = {
	.rereg_user_mr = tern_rereg_user_mr,
};
