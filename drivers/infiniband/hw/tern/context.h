/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* User contexts and their doorbell pages. */
#ifndef TERN_CONTEXT_H
#define TERN_CONTEXT_H

#include <rdma/uverbs_ioctl.h>

#include "cmd.h"

enum tern_doorbell {
	TERN_SQ_DOORBELL,
	TERN_RQ_DOORBELL,
	TERN_CQ_DOORBELL
};

struct tern_context {
	struct ib_ucontext ibcontext;
	struct tern_db_pages pages; /* with extended doorbells */
	struct rdma_user_mmap_entry *mappings[TERN_CQ_DOORBELL + 1];
};

/* The caller's own pages, or NULL if it rings in the fixed space. */
static inline const struct tern_db_pages *tern_db_pages(struct tern_dev *dev,
							struct ib_udata *udata)
{
	struct tern_context *context = rdma_udata_to_drv_context(
		udata, struct tern_context, ibcontext);

	return context && dev->caps.extended_db ? &context->pages : NULL;
}

#endif
