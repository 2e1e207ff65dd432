/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The memory of a CQ or work queue: the kernel's own, or pinned for a user. */
#ifndef TERN_QUEUE_MEMORY_H
#define TERN_QUEUE_MEMORY_H

#include "mtt.h"
#include "ring.h"

struct ib_udata;
struct ib_umem;
struct tern_create_queue_req;
struct tern_ids;

/* What the commands that create queues can describe. */
struct tern_queue_kind {
	u8 max_page_shift; /* for users */
	u8 kernel_page_shift;
	u8 max_inline_pages;
	u8 after_record; /* bytes that a user shares there with the driver */
	u32 kernel_doorbell;
};

extern const struct tern_queue_kind tern_sq_kind, tern_rq_kind, tern_srq_kind,
	tern_cq_kind, tern_watched_cq_kind;

struct tern_queue {
	u32 depth; /* 0 if there is no memory */
	u32 stride;
	struct tern_mtt mtt;
	u32 offset; /* in the first page */
	dma_addr_t record_dma;
	struct tern_ring ring; /* kernel queues */
	struct ib_umem *umem, *record_umem; /* user queues */
};

int tern_queue_alloc(struct tern_dev *dev, struct tern_queue *queue,
		     const struct tern_queue_kind *kind, u32 depth, u32 stride);
int tern_queue_pin(struct tern_dev *dev, struct tern_queue *queue,
		   const struct tern_queue_kind *kind, u32 depth, u32 stride,
		   u64 addr, u64 record);
int tern_queue_request(struct ib_udata *udata,
		       struct tern_create_queue_req *req);
int tern_queue_get(struct tern_dev *dev, struct tern_queue *queue,
		   const struct tern_queue_kind *kind, u32 depth, u32 stride,
		   struct ib_udata *udata);
void tern_queue_free(struct tern_dev *dev, struct tern_queue *queue);
size_t tern_queue_user_size(u32 depth, u32 stride);
u64 tern_queue_user_record(const struct tern_queue *queue);

int tern_mtt_from_umem(struct tern_dev *dev, struct tern_mtt *mtt,
		       struct ib_umem *umem, u64 page_sizes, u64 iova,
		       unsigned int max_inline, bool multi_level);

/* quarantine.c */
void tern_release_object(struct tern_dev *dev, int err, struct tern_ids *ids,
			 u32 number, const struct tern_queue *first,
			 const struct tern_queue *second);
void tern_quarantine_cleanup(struct tern_dev *dev);

#endif
