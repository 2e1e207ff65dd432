/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Protection, parent and thread domains. */
#ifndef TERN_PROVIDER_DOMAIN_H
#define TERN_PROVIDER_DOMAIN_H

#include "provider.h"

struct tern_pd {
	struct ibv_pd pd;
	atomic_int users; /* parent domains, and the buffers of queues */
	struct ibv_parent_domain_init_attr parent; /* empty for a plain PD */
};

static inline struct tern_pd *to_pd(struct ibv_pd *pd)
{
	return container_of(pd, struct tern_pd, pd);
}

/* @pd may be NULL. */
static inline struct tern_lock tern_lock_for(struct ibv_pd *pd)
{
	return tern_new_lock(!pd || !to_pd(pd)->parent.td);
}

#endif
