/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Protection, parent and thread domains. */
#ifndef TERN_PROVIDER_DOMAIN_H
#define TERN_PROVIDER_DOMAIN_H

#include "provider.h"

/**
 * struct tern_pd - A protection domain or a parent domain.
 * @pd: libibverbs' part
 * @users: counts the parent domains and the buffers of queues that refer to it
 * @parent: the attributes of a parent domain; all 0 for a protection domain
 */
struct tern_pd {
	struct ibv_pd pd;
	atomic_int users;
	struct ibv_parent_domain_init_attr parent;
};

static inline struct tern_pd *to_pd(struct ibv_pd *pd)
{
	return container_of(pd, struct tern_pd, pd);
}

/* Make the lock for a queue of @pd, which may be NULL. */
static inline struct tern_lock tern_lock_for(struct ibv_pd *pd)
{
	return tern_new_lock(!pd || !to_pd(pd)->parent.td);
}

#endif
