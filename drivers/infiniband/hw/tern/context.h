/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* User contexts and their doorbell pages. */
#ifndef TERN_CONTEXT_H
#define TERN_CONTEXT_H

#include <rdma/tern-abi.h>
#include <rdma/uverbs_ioctl.h>

#include "cmd.h"

enum tern_doorbell {
	TERN_SQ_DOORBELL,
	TERN_RQ_DOORBELL,
	TERN_CQ_DOORBELL
};

struct tern_context {
	struct ib_ucontext ibcontext;
	struct tern_context_resp agreed; /* with the provider */
	u32 extensions;
	struct tern_db_pages pages; /* with extended doorbells */
	struct rdma_user_mmap_entry *mappings[TERN_CQ_DOORBELL + 1];
};

extern const struct uapi_definition tern_context_uapi[], tern_methods_uapi[];

static inline struct tern_context *
to_tern_context(struct ib_ucontext *ibcontext)
{
	return container_of(ibcontext, struct tern_context, ibcontext);
}

/* NULL for a caller in the kernel */
static inline struct tern_context *tern_caller(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct tern_context, ibcontext);
}

static inline bool tern_caller_is_stock(struct ib_udata *udata)
{
	return udata &&
	       !(tern_caller(udata)->agreed.flags & TERN_CONTEXT_OWN_PROVIDER);
}

/* A program has only the capabilities that its provider knows. */
static __always_inline bool tern_caller_has(struct tern_dev *dev,
					    struct ib_udata *udata,
					    enum tern_capability capability)
{
	if (!udata)
		return tern_has(dev, capability);
	return tern_includes(tern_caller(udata)->extensions, capability);
}

/* The caller's own pages, or NULL if it rings in the fixed space. */
static inline const struct tern_db_pages *tern_db_pages(struct tern_dev *dev,
							struct ib_udata *udata)
{
	return udata && dev->caps.extended_db ? &tern_caller(udata)->pages :
						NULL;
}

#endif
