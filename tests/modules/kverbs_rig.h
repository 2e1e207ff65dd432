/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Two kernel QPs of one device, connected through rdma_cm. */
#ifndef KVERBS_RIG_H
#define KVERBS_RIG_H

#include <linux/prandom.h>
#include <rdma/rdma_cm.h>

#define DEPTH 16
#define MEMORY_SIZE (16 * PAGE_SIZE)
#define PATIENCE (60 * HZ)

/* What a connection is made with */
struct shape {
	struct ib_qp_cap cap;
	struct ib_srq_attr srq; /* of b, if it has a depth */
	u32 cqe;
	struct rdma_conn_param param;
};

typedef void shaper(const struct ib_device_attr *most, struct shape *shape);

struct end {
	struct rdma_cm_id *id;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	struct ib_qp_cap cap; /* as granted */
	struct ib_srq *srq; /* if the shape has one */
	struct ib_mr *mr; /* if a case makes one */
	u8 *memory; /* coherent */
	dma_addr_t dma;

	struct completion step;
	int status;

	/* Completions as they came. The count is written last. */
	struct ib_cqe cqe;
	struct ib_wc wcs[8 * DEPTH];
	unsigned int completed, seen;
};

struct rig {
	struct end a, b; /* a connects, b accepts */
	struct rdma_cm_id *listener;
	enum ib_poll_context context;
	struct rnd_state random; /* for all test data */
	shaper *reshape; /* may change the usual shape */
};

/* rig_destroy() undoes as much as this has done. */
int rig_connect(struct rig *rig, __be32 address);
void rig_destroy(struct rig *rig);
/* The next completion, or NULL if none comes in time. */
const struct ib_wc *next_completion(struct end *end, unsigned long timeout);

#endif
