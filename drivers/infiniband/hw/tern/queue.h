/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The memory of a CQ or work queue: the kernel's own, or pinned for a user. */
#ifndef TERN_QUEUE_MEMORY_H
#define TERN_QUEUE_MEMORY_H

#include "mtt.h"
#include "ring.h"
#include "tern.h"

struct ib_udata;
struct ib_umem;
struct tern_create_queue_req;
struct tern_ids;

/**
 * struct tern_queue_kind - What a command can describe of one kind of
 *	queue.
 * @max_page_shift: log2 of the largest pages of a program's ring
 * @kernel_page_shift: log2 of the page size that is given for a kernel ring
 * @max_inline_pages: how many pages the command can list without a table
 * @after_record: how many bytes a program shares with the driver behind its
 *	record
 * @kernel_doorbell: the offset of the kernel's doorbell in the BAR
 */
struct tern_queue_kind {
	u8 max_page_shift;
	u8 kernel_page_shift;
	u8 max_inline_pages;
	u8 after_record;
	u32 kernel_doorbell;
};

extern const struct tern_queue_kind tern_sq_kind, tern_rq_kind, tern_srq_kind,
	tern_cq_kind, tern_watched_cq_kind;

/**
 * struct tern_queue - The memory of a CQ or of a work queue.
 * @depth: the number of entries, or 0 if there is no memory
 * @stride: the bytes of each entry
 * @mtt: its pages
 * @offset: where the ring starts in its first page
 * @record_dma: the bus address of its doorbell record
 * @ring: the ring of a kernel queue
 * @umem: the ring of a program's queue
 * @record_umem: the record of a program's queue
 */
struct tern_queue {
	u32 depth;
	u32 stride;
	struct tern_mtt mtt;
	u32 offset;
	dma_addr_t record_dma;
	struct tern_ring ring;
	struct ib_umem *umem, *record_umem;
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

#define TERN_DB_SQ_KERNEL_HOST \
	(TERN_DB_SQ_KERNEL << (PAGE_SHIFT - TERN_PAGE_SHIFT))
/* The kernel writes to no part of the BAR beyond this. */
#define TERN_KERNEL_DB_END \
	max_t(u32, TERN_DB_SPACE_END, TERN_DB_SQ_KERNEL_HOST + sizeof(u64))

/*
 * The driver follows the mainline driver if it has announced the host's page
 * size, and that driver counts the kernel's SQ page in host pages. Otherwise it
 * follows the vendor's driver, whose addresses are the same on every host.
 */
static inline u32 tern_kernel_doorbell(const struct tern_dev *dev, u32 offset)
{
	if (offset == TERN_DB_SQ_KERNEL && dev->caps.extended_db)
		return TERN_DB_SQ_KERNEL_HOST;
	return offset;
}

#endif
