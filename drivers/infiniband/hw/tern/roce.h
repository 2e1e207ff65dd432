/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 addressing. */
#ifndef TERN_ROCE_H
#define TERN_ROCE_H

#include "cmd.h"

struct tern_qp;

/* The adapter's side of an AH, which can outlive the ib_ah. */
struct tern_ah_entry {
	struct work_struct release;
	struct tern_dev *dev;
	u32 number;
	u32 pd;
	bool created; /* the adapter has confirmed that */
};

struct tern_ah {
	struct ib_ah ibah;
	struct tern_ah_entry *entry;
	struct rdma_ah_attr attr;
};

static inline struct tern_ah *to_tern_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct tern_ah, ibah);
}

int tern_roce_qp_params(const struct tern_qp *qp, const struct ib_qp_attr *attr,
			int mask, struct tern_roce_params *params);

/* multicast.c */
int tern_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int tern_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);

#endif
