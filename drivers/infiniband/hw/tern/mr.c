// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <rdma/ib_umem.h>

#include "cmd.h"
#include "mr.h"
#include "pd.h"

/* Without memory windows, the right to bind them is harmless. */
#define TERN_MR_ACCESS                                      \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ |    \
	 IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC | \
	 IB_ACCESS_MW_BIND | IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

/* What the adapter is known to take for an MR without pages. */
#define TERN_DMA_MR_PAGE_SHIFT 31

static void tern_mr_free(struct tern_dev *dev, struct tern_mr *mr)
{
	tern_mtt_free(&dev->pdev->dev, &mr->mtt);
	ib_umem_release(mr->umem);
	kfree(mr);
}

/* Give @mr to the adapter, or free it. */
static struct ib_mr *tern_mr_register(struct ib_pd *ibpd, struct tern_mr *mr,
				      int access)
{
	struct tern_dev *dev = to_tern_dev(ibpd->device);
	struct tern_mr_params params = {
		.pd = to_tern_pd(ibpd)->number,
		.type = mr->type,
		.access = tern_access_bits(access),
		.start = mr->ibmr.iova,
		.length = mr->ibmr.length,
		.mtt = &mr->mtt,
	};
	int err;

	err = tern_id_reserve(&dev->mrs, &mr->index, GFP_KERNEL);
	if (err)
		goto free_mr;
	params.key = FIELD_PREP(TERN_KEY_INDEX, mr->index);
	err = tern_cmd_register_mr(dev, &params);
	if (err)
		goto release_index;
	mr->ibmr.lkey = params.key;
	mr->ibmr.rkey = params.key;
	return &mr->ibmr;

release_index:
	tern_id_release(&dev->mrs, mr->index);
free_mr:
	tern_mr_free(dev, mr);
	return ERR_PTR(err);
}

static struct ib_mr *tern_get_dma_mr(struct ib_pd *ibpd, int access)
{
	struct tern_mr *mr = kzalloc_obj(*mr);

	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->type = TERN_MR_DMA;
	mr->mtt.page_shift = TERN_DMA_MR_PAGE_SHIFT;
	return tern_mr_register(ibpd, mr, access);
}

/*
 * A length of more than 32 bits needs the multi-level format, which is known
 * to work only for more pages than one table holds.
 */
static u64 tern_mr_page_sizes(u64 length)
{
	if (length <= U32_MAX)
		return TERN_MR_PAGE_SIZES;
	return TERN_MR_PAGE_SIZES &
	       GENMASK(ilog2((length - 1) / TERN_MTT_PAGE_ENTRIES), 0);
}

static struct ib_mr *tern_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length,
				      u64 iova, int access,
				      struct ib_dmah *dmah,
				      struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibpd->device);
	struct tern_mr *mr;
	int err;

	if (dmah || access & ~TERN_MR_ACCESS)
		return ERR_PTR(-EOPNOTSUPP);
	if (!length || length > dev->caps.max_mr_size || iova + length < iova)
		return ERR_PTR(-EINVAL);
	mr = kzalloc_obj(*mr);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->type = TERN_MR_NORMAL;
	mr->ibmr.iova = iova;
	mr->ibmr.length = length;

	mr->umem = ib_umem_get_va(ibpd->device, start, length, access);
	if (IS_ERR(mr->umem)) {
		err = PTR_ERR(mr->umem);
		goto free_mr;
	}
	err = tern_mtt_from_umem(dev, &mr->mtt, mr->umem,
				 tern_mr_page_sizes(length), iova,
				 TERN_INLINE_PAGES, dev->caps.multi_level_mtt);
	if (err)
		goto unpin;
	return tern_mr_register(ibpd, mr, access);

unpin:
	ib_umem_release(mr->umem);
free_mr:
	kfree(mr);
	return ERR_PTR(err);
}

static struct ib_mr *tern_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type,
				   u32 max_pages)
{
	struct tern_dev *dev = to_tern_dev(ibpd->device);
	struct tern_mr *mr;
	int err;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > TERN_MAX_FAST_REG_PAGES)
		return ERR_PTR(-EINVAL);
	mr = kzalloc_obj(*mr);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	err = tern_mtt_alloc(&dev->pdev->dev, &mr->mtt, max_pages, 0, false);
	if (err) {
		kfree(mr);
		return ERR_PTR(err);
	}
	mr->type = TERN_MR_FAST;
	mr->mtt.page_shift = PAGE_SHIFT;
	return tern_mr_register(ibpd, mr,
				IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ |
					IB_ACCESS_REMOTE_WRITE);
}

static int tern_add_page(struct ib_mr *ibmr, u64 addr)
{
	struct tern_mr *mr = to_tern_mr(ibmr);

	if (mr->mapped_pages == mr->mtt.nr_pages)
		return -ENOMEM;
	tern_mtt_set(&mr->mtt, mr->mapped_pages++, addr);
	return 0;
}

static int tern_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents,
			  unsigned int *offset)
{
	struct tern_mr *mr = to_tern_mr(ibmr);

	/* The request that registers the pages cannot give their size. */
	if (mr->type != TERN_MR_FAST || ibmr->page_size != PAGE_SIZE)
		return -EINVAL;
	mr->mapped_pages = 0;
	return ib_sg_to_pages(ibmr, sg, nents, offset, tern_add_page);
}

static int tern_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibmr->device);
	struct tern_mr *mr = to_tern_mr(ibmr);

	tern_cmd_deregister_mr(dev, FIELD_PREP(TERN_KEY_INDEX, mr->index) |
					    (ibmr->lkey & TERN_KEY_BYTE));
	tern_id_release(&dev->mrs, mr->index);
	tern_mr_free(dev, mr);
	return 0;
}

const struct ib_device_ops tern_mr_ops = {
	.alloc_mr = tern_alloc_mr,
	.dereg_mr = tern_dereg_mr,
	.get_dma_mr = tern_get_dma_mr,
	.map_mr_sg = tern_map_mr_sg,
	.reg_user_mr = tern_reg_user_mr,
};
