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

/**
 * struct tern_context - A user context.
 * @ibcontext: ib_core's part
 * @negotiated: the response that the provider got when it opened the
 *	context
 * @extensions: the capabilities that both the adapter and the provider have
 * @pages: its doorbell pages, if the adapter has extended doorbells
 * @mappings: the entries by which the provider maps them, by enum
 *	tern_doorbell
 */
struct tern_context {
	struct ib_ucontext ibcontext;
	struct tern_context_resp negotiated;
	u32 extensions;
	struct tern_db_pages pages;
	struct rdma_user_mmap_entry *mappings[TERN_CQ_DOORBELL + 1];
};

extern const struct uapi_definition tern_context_uapi[], tern_methods_uapi[];

static inline struct tern_context *
to_tern_context(struct ib_ucontext *ibcontext)
{
	return container_of(ibcontext, struct tern_context, ibcontext);
}

/* Returns NULL for a caller in the kernel. */
static inline struct tern_context *tern_caller(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct tern_context, ibcontext);
}

static inline bool tern_caller_is_stock(struct ib_udata *udata)
{
	return udata && !(tern_caller(udata)->negotiated.flags &
			  TERN_CONTEXT_OWN_PROVIDER);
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

/* Returns the caller's doorbell pages, or NULL if it uses the fixed space. */
static inline const struct tern_db_pages *tern_db_pages(struct tern_dev *dev,
							struct ib_udata *udata)
{
	return udata && dev->caps.extended_db ? &tern_caller(udata)->pages :
						NULL;
}

#endif
