/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Address handles and multicast. */
#ifndef TERN_PROVIDER_DATAGRAM_H
#define TERN_PROVIDER_DATAGRAM_H

#include "provider.h"

/**
 * struct tern_ah - An address handle.
 * @ah: libibverbs' part
 * @number: the adapter's number for it, which an SQE names
 */
struct tern_ah {
	struct ibv_ah ah;
	u32 number;
};

static inline struct tern_ah *to_ah(struct ibv_ah *ah)
{
	return container_of(ah, struct tern_ah, ah);
}

#endif
