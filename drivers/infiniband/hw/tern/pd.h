/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Protection and XRC domains. To the adapter, one is a number to compare. */
#ifndef TERN_PD_H
#define TERN_PD_H

#include <rdma/ib_verbs.h>

/**
 * struct tern_pd - A protection domain.
 * @ibpd: ib_core's part
 * @number: what the adapter compares
 * @lock: is also held while an MR that can have windows is deregistered
 * @windows: how many memory windows it has
 */
struct tern_pd {
	struct ib_pd ibpd;
	u32 number;
	struct mutex lock; /* Guards @windows. */
	unsigned int windows;
};

/**
 * struct tern_xrcd - An XRC domain.
 * @ibxrcd: ib_core's part
 * @number: what the adapter compares
 */
struct tern_xrcd {
	struct ib_xrcd ibxrcd;
	u32 number;
};

static inline struct tern_pd *to_tern_pd(struct ib_pd *ibpd)
{
	return container_of(ibpd, struct tern_pd, ibpd);
}

static inline struct tern_xrcd *to_tern_xrcd(struct ib_xrcd *ibxrcd)
{
	return container_of(ibxrcd, struct tern_xrcd, ibxrcd);
}

#endif
