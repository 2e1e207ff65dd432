/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Address handles. */
#ifndef TERN_AH_H
#define TERN_AH_H

#include "tern.h"

/**
 * struct tern_ah_entry - The adapter's side of an AH, which can outlive the ib_ah.
 * @release: destroys the entry for a caller that cannot sleep
 * @dev: the adapter
 * @number: the number by which SQEs name the AH
 * @pd: the number of its protection domain
 * @created: the adapter has confirmed that it has the entry
 */
struct tern_ah_entry {
	struct work_struct release;
	struct tern_dev *dev;
	u32 number;
	u32 pd;
	bool created;
};

/**
 * struct tern_ah - An address handle.
 * @ibah: ib_core's part
 * @number: its number
 * @entry: the adapter's part
 * @attr: the attributes, for the query verb
 * @source: in compat mode, which has no @entry: the address of this host
 * @destination: in compat mode: the address of the peer
 */
struct tern_ah {
	struct ib_ah ibah;
	u32 number;
	struct tern_ah_entry *entry;
	struct rdma_ah_attr attr;
	__be32 source, destination;
};

static inline struct tern_ah *to_tern_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct tern_ah, ibah);
}

void tern_encode_av(struct tern_av *av, const struct rdma_ah_attr *attr,
		    u16 udp_port);
int tern_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
		   struct ib_udata *udata);
int tern_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int tern_destroy_ah(struct ib_ah *ibah, u32 flags);

#endif
