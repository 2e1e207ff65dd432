// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The memory of CQs and work queues, which is allocated for the kernel and
 * pinned for programs.
 */
#include <rdma/ib_umem.h>
#include <rdma/iter.h>
#include <rdma/tern-abi.h>
#include <rdma/uverbs_ioctl.h>

#include "queue.h"
#include "tern.h"

/* The kernel's page size marks a QP as privileged, so users stay below it. */
const struct tern_queue_kind tern_sq_kind = {
	.max_page_shift = TERN_KERNEL_WQ_PAGE_SHIFT - 1,
	.kernel_page_shift = TERN_KERNEL_WQ_PAGE_SHIFT,
	.max_inline_pages = TERN_INLINE_PAGES,
	.kernel_doorbell = TERN_DB_SQ_KERNEL,
};

const struct tern_queue_kind tern_rq_kind = {
	.max_page_shift = TERN_KERNEL_WQ_PAGE_SHIFT - 1,
	.kernel_page_shift = TERN_KERNEL_WQ_PAGE_SHIFT,
	.max_inline_pages = TERN_INLINE_PAGES,
	.kernel_doorbell = TERN_DB_RQ_SPACE,
};

const struct tern_queue_kind tern_srq_kind = {
	.max_page_shift = TERN_KERNEL_CQ_PAGE_SHIFT,
	.kernel_page_shift = TERN_KERNEL_CQ_PAGE_SHIFT,
	.max_inline_pages = 1,
	.kernel_doorbell = TERN_DB_RQ_SPACE,
};

const struct tern_queue_kind tern_cq_kind = {
	.max_page_shift = TERN_KERNEL_CQ_PAGE_SHIFT,
	.kernel_page_shift = TERN_KERNEL_CQ_PAGE_SHIFT,
	.max_inline_pages = 1,
	.kernel_doorbell = TERN_DB_CQ_SPACE,
};

const struct tern_queue_kind tern_watched_cq_kind = {
	.max_page_shift = TERN_KERNEL_CQ_PAGE_SHIFT,
	.max_inline_pages = 1,
	.after_record = sizeof(struct tern_cq_progress),
};

/**
 * tern_queue_alloc() - Allocate the memory of a kernel queue.
 * @dev: the adapter
 * @queue: is filled in
 * @kind: the kind of queue
 * @depth: the number of entries, a power of two; 0 allocates nothing
 * @stride: the bytes of each entry
 *
 * Return: 0 or -ENOMEM.
 */
int tern_queue_alloc(struct tern_dev *dev, struct tern_queue *queue,
		     const struct tern_queue_kind *kind, u32 depth, u32 stride)
{
	int err;

	if (!depth)
		return 0;
	err = tern_ring_alloc(dev, &queue->ring, depth, stride,
			      tern_kernel_doorbell(dev, kind->kernel_doorbell));
	if (err)
		return err;
	queue->depth = depth;
	queue->stride = stride;
	queue->record_dma = queue->ring.record_dma;
	queue->mtt = (struct tern_mtt){
		.root = { queue->ring.dma },
		.nr_pages = 1,
		.page_shift = max_t(u8, kind->kernel_page_shift,
				    ilog2(depth * stride)),
	};
	return 0;
}

/**
 * tern_mtt_from_umem() - List pinned memory in the largest pages that fit.
 * @dev: the adapter
 * @mtt: filled in; free it with tern_mtt_free()
 * @umem: the memory
 * @page_sizes: a bitmap of those allowed
 * @iova: the address by which the adapter will know the first byte
 * @max_inline: as for tern_mtt_alloc()
 * @multi_level: likewise
 *
 * Return: 0 or a negative errno.
 */
int tern_mtt_from_umem(struct tern_dev *dev, struct tern_mtt *mtt,
		       struct ib_umem *umem, u64 page_sizes, u64 iova,
		       unsigned int max_inline, bool multi_level)
{
	unsigned long size = ib_umem_find_best_pgsz(umem, page_sizes, iova);
	struct ib_block_iter block;
	size_t page = 0;
	int err;

	if (!size)
		return -EINVAL;
	err = tern_mtt_alloc(&dev->pdev->dev, mtt,
			     ib_umem_num_dma_blocks(umem, size), max_inline,
			     multi_level);
	if (err)
		return err;
	mtt->page_shift = ilog2(size);
	rdma_umem_for_each_dma_block(umem, &block, size)
		tern_mtt_set(mtt, page++, rdma_block_iter_dma_address(&block));
	return 0;
}

/**
 * tern_queue_user_size() - Find how much memory a provider gives to a ring.
 * @depth: the number of entries, a power of two
 * @stride: the bytes of each entry
 *
 * Return: the size in bytes.
 */
size_t tern_queue_user_size(u32 depth, u32 stride)
{
	return ALIGN((size_t)depth * stride, TERN_ABI_ALIGN);
}

/**
 * tern_queue_pin() - Pin the memory of a program's queue.
 * @dev: the adapter
 * @queue: is filled in
 * @kind: the kind of queue
 * @depth: the number of entries, a power of two; 0 pins nothing
 * @stride: the bytes of each entry
 * @addr: the address of the ring in the program
 * @record: the address of its doorbell record
 *
 * Even what the adapter only reads is pinned for writing. A page that the
 * program has not yet written would otherwise be replaced when it does.
 *
 * Return: 0 or a negative errno.
 */
int tern_queue_pin(struct tern_dev *dev, struct tern_queue *queue,
		   const struct tern_queue_kind *kind, u32 depth, u32 stride,
		   u64 addr, u64 record)
{
	int err;

	if (!depth)
		return 0;
	if (!IS_ALIGNED(addr, TERN_ABI_ALIGN) ||
	    !IS_ALIGNED(record, sizeof(__le64)))
		return -EINVAL;
	queue->record_umem = ib_umem_get_va(&dev->ibdev, record,
					    sizeof(__le64) + kind->after_record,
					    IB_ACCESS_LOCAL_WRITE);
	if (IS_ERR(queue->record_umem))
		return PTR_ERR(queue->record_umem);
	queue->umem = ib_umem_get_va(&dev->ibdev, addr,
				     tern_queue_user_size(depth, stride),
				     IB_ACCESS_LOCAL_WRITE);
	if (IS_ERR(queue->umem)) {
		err = PTR_ERR(queue->umem);
		goto unpin_record;
	}
	err = tern_mtt_from_umem(dev, &queue->mtt, queue->umem,
				 GENMASK(kind->max_page_shift, TERN_PAGE_SHIFT),
				 addr, kind->max_inline_pages, false);
	if (err)
		goto unpin_ring;

	queue->depth = depth;
	queue->stride = stride;
	queue->offset = addr & (BIT(queue->mtt.page_shift) - 1);
	queue->record_dma = ib_umem_start_dma_addr(queue->record_umem);
	return 0;

unpin_ring:
	ib_umem_release(queue->umem);
unpin_record:
	ib_umem_release(queue->record_umem);
	return err;
}

/**
 * tern_queue_request() - Copy and check a program's description of its rings.
 * @udata: the driver data of the verb
 * @req: receives the description
 *
 * Return: 0; -EINVAL if it is too short; -EOPNOTSUPP if a field that this driver
 * does not know is set; or -EFAULT.
 */
int tern_queue_request(struct ib_udata *udata,
		       struct tern_create_queue_req *req)
{
	int err = ib_copy_validate_udata_in(udata, *req, reserved);

	if (err)
		return err;
	return req->reserved ? -EOPNOTSUPP : 0;
}

/**
 * tern_queue_get() - Pin the ring that a program names, or allocate one.
 * @dev: the adapter
 * @queue: is filled in
 * @kind: the kind of queue
 * @depth: the number of entries, a power of two
 * @stride: the bytes of each entry
 * @udata: the driver data of the verb, or NULL for a caller in the kernel
 *
 * Return: 0 or a negative errno.
 */
int tern_queue_get(struct tern_dev *dev, struct tern_queue *queue,
		   const struct tern_queue_kind *kind, u32 depth, u32 stride,
		   struct ib_udata *udata)
{
	struct tern_create_queue_req req;
	int err;

	if (!udata)
		return tern_queue_alloc(dev, queue, kind, depth, stride);
	err = tern_queue_request(udata, &req);
	if (err)
		return err;
	if (req.length < tern_queue_user_size(depth, stride))
		return -EINVAL;
	return tern_queue_pin(dev, queue, kind, depth, stride, req.buffer,
			      req.records);
}

/**
 * tern_queue_free() - Free or unpin the memory of a queue.
 * @dev: the adapter
 * @queue: a queue that the adapter does not use
 */
void tern_queue_free(struct tern_dev *dev, struct tern_queue *queue)
{
	if (!queue->depth)
		return;
	if (!queue->umem) {
		tern_ring_free(dev, &queue->ring);
		return;
	}
	tern_mtt_free(&dev->pdev->dev, &queue->mtt);
	ib_umem_release(queue->umem);
	ib_umem_release(queue->record_umem);
}

/**
 * tern_queue_user_record() - Read the doorbell record of a program's queue.
 * @queue: the queue
 *
 * Return: the last doorbell value, which is not trusted, or 0 before the first.
 */
u64 tern_queue_user_record(const struct tern_queue *queue)
{
	__le64 record = 0;

	ib_umem_copy_from(&record, queue->record_umem, 0, sizeof(record));
	return le64_to_cpu(record);
}
