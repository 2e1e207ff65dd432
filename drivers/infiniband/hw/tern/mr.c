// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Memory regions: of programs, for all bus addresses, and for fast
 * registration.
 */
#include <rdma/ib_umem.h>
#include <rdma/uverbs_ioctl.h>

#include "cmd.h"
#include "mr.h"
#include "pd.h"
#include "verbs.h"

/* ib_core refuses the rights that depend on a capability which is absent. */
#define TERN_MR_ACCESS                                                    \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ |                  \
	 IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC |               \
	 IB_ACCESS_MW_BIND | IB_ACCESS_FLUSH_GLOBAL | IB_ACCESS_HUGETLB | \
	 IB_ACCESS_OPTIONAL)

/* The adapter is known to take this page size for an MR without pages. */
#define TERN_DMA_MR_PAGE_SHIFT 31

/* The adapter is known to set table entries aside in blocks of this many. */
#define TERN_TABLE_BLOCK 64

/**
 * tern_max_user_mr_size() - Find the length that a program can always
 *	register.
 * @dev: the adapter
 *
 * Without multi-level lists an MR's table is one allocation. A longer MR then
 * fits only if it starts on a page boundary or has larger pages.
 *
 * Return: the length in bytes.
 */
u64 tern_max_user_mr_size(const struct tern_dev *dev)
{
	u64 entries = KMALLOC_MAX_SIZE / sizeof(__le64);

	if (dev->caps.multi_level_mtt)
		return dev->caps.max_mr_size;
	return min(dev->caps.max_mr_size, (entries - 1) << PAGE_SHIFT);
}

/**
 * tern_max_fast_reg_size() - Find the longest fast registration.
 * @dev: the adapter
 *
 * Return: the length in bytes, which must fit into 32 bits of the SQE.
 */
u32 tern_max_fast_reg_size(const struct tern_dev *dev)
{
	return min_t(u64, dev->caps.max_mr_size, U32_MAX);
}

/**
 * tern_key_reserve() - Reserve the key of a new MR or window.
 * @dev: the adapter
 * @key: receives it
 *
 * The base adapter is known to work only with a first key byte of 0.
 *
 * Return: 0 or -ENOMEM.
 */
int tern_key_reserve(struct tern_dev *dev, u32 *key)
{
	bool random = tern_has(dev, TERN_CAP_RANDOM_KEYS);
	u32 index;
	int err;

	err = random ? tern_id_reserve_random(&dev->mrs, &index) :
		       tern_id_reserve(&dev->mrs, &index, GFP_KERNEL);
	if (!err)
		*key = FIELD_PREP(TERN_KEY_INDEX, index) |
		       (random ? get_random_u8() : 0);
	return err;
}

/**
 * tern_key_release() - Let the index of a key be used again.
 * @dev: the adapter
 * @key: a key that the adapter no longer knows
 */
void tern_key_release(struct tern_dev *dev, u32 key)
{
	tern_id_release(&dev->mrs, FIELD_GET(TERN_KEY_INDEX, key));
}

/**
 * tern_mr_free() - Unpin and free an MR.
 * @dev: the adapter
 * @mr: an MR whose pages the adapter does not use
 */
void tern_mr_free(struct tern_dev *dev, struct tern_mr *mr)
{
	tern_mtt_free(&dev->pdev->dev, &mr->mtt);
	ib_umem_release(mr->umem);
	kfree(mr);
}

/**
 * tern_mr_params() - Describe an MR for the adapter.
 * @ibpd: its protection domain
 * @mr: the MR
 * @key: the key
 *
 * Return: the description, which points into @mr.
 */
struct tern_mr_params tern_mr_params(struct ib_pd *ibpd,
				     const struct tern_mr *mr, u32 key)
{
	u32 access = tern_access_bits(mr->access);

	/* A DMA MR covers all memory, so it gets no right that was not asked for. */
	if (mr->type == TERN_MR_NORMAL &&
	    to_tern_dev(ibpd->device)->protocol->sinks_need_remote_write)
		access = tern_sink_rights(access);
	if (mr->access & IB_ACCESS_MW_BIND &&
	    tern_has(to_tern_dev(ibpd->device), TERN_CAP_WINDOWS))
		access |= TERN_ACCESS_BIND;
	if (mr->access & IB_ACCESS_FLUSH_GLOBAL)
		access |= TERN_ACCESS_FLUSH_GLOBAL;
	return (struct tern_mr_params){
		.key = key,
		.pd = to_tern_pd(ibpd)->number,
		.type = mr->type,
		.access = access,
		.start = mr->ibmr.iova,
		.length = mr->ibmr.length,
		.mtt = &mr->mtt,
	};
}

/* Give @mr to the adapter, or free it. */
static struct ib_mr *tern_mr_register(struct ib_pd *ibpd, struct tern_mr *mr,
				      int access)
{
	struct tern_dev *dev = to_tern_dev(ibpd->device);
	struct tern_mr_params params;
	u32 key;
	int err;

	err = tern_key_reserve(dev, &key);
	if (err)
		goto free_mr;
	mr->access = access;
	params = tern_mr_params(ibpd, mr, key);
	err = tern_cmd_register_mr(dev, &params);
	if (err)
		goto release_key;
	mr->index = FIELD_GET(TERN_KEY_INDEX, key);
	mr->ibmr.lkey = key;
	mr->ibmr.rkey = key;
	return &mr->ibmr;

release_key:
	tern_key_release(dev, key);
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

/**
 * tern_mr_pin() - Pin a program's memory and list its pages.
 * @dev: the adapter
 * @start: the address of the memory in the program
 * @length: its length
 * @iova: the address by which requests will name it
 * @access: its IB_ACCESS_* rights
 *
 * Return: an MR that the adapter does not know yet, or an error pointer.
 */
struct tern_mr *tern_mr_pin(struct tern_dev *dev, u64 start, u64 length,
			    u64 iova, int access)
{
	struct tern_mr *mr;
	int err;

	if (access & ~TERN_MR_ACCESS)
		return ERR_PTR(-EOPNOTSUPP);
	if (!length || length > dev->caps.max_mr_size || iova + length < iova)
		return ERR_PTR(-EINVAL);
	mr = kzalloc_obj(*mr);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->type = TERN_MR_NORMAL;
	mr->ibmr.iova = iova;
	mr->ibmr.length = length;

	mr->umem = ib_umem_get_va(&dev->ibdev, start, length, access);
	if (IS_ERR(mr->umem)) {
		err = PTR_ERR(mr->umem);
		goto free_mr;
	}
	err = tern_mtt_from_umem(dev, &mr->mtt, mr->umem,
				 tern_mr_page_sizes(length), iova,
				 TERN_INLINE_PAGES, dev->caps.multi_level_mtt);
	if (err)
		goto unpin;
	return mr;

unpin:
	ib_umem_release(mr->umem);
free_mr:
	kfree(mr);
	return ERR_PTR(err);
}

static struct ib_mr *tern_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length,
				      u64 iova, int access,
				      struct ib_dmah *dmah,
				      struct ib_udata *udata)
{
	struct tern_mr *mr;
	int err = ib_no_udata_io(udata);

	if (err)
		return ERR_PTR(err);
	if (dmah)
		return ERR_PTR(-EOPNOTSUPP);
	mr = tern_mr_pin(to_tern_dev(ibpd->device), start, length, iova,
			 access);
	return IS_ERR(mr) ? ERR_CAST(mr) : tern_mr_register(ibpd, mr, access);
}

/*
 * Each fast registration may have another page size, and the SQE has a field
 * for it. But only the vendor's driver fills that in, and some adapters ignore
 * it. So the MR is created with the smallest pages, and with room for all the
 * host's pages in that size. Larger pages are listed as small ones whenever
 * the table holds them, which needs no field. A list that does need it is too
 * short for its length in small pages, which lets such an adapter refuse it.
 */
static struct ib_mr *tern_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type,
				   u32 max_pages)
{
	struct tern_dev *dev = to_tern_dev(ibpd->device);
	u32 entries = max_pages << (PAGE_SHIFT - TERN_PAGE_SHIFT);
	struct tern_mr *mr;
	int err;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > TERN_MAX_FAST_REG_PAGES)
		return ERR_PTR(-EINVAL);
	mr = kzalloc_obj(*mr);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	err = tern_mtt_alloc(&dev->pdev->dev, &mr->mtt,
			     round_up(entries, TERN_TABLE_BLOCK), 0, false);
	if (err) {
		kfree(mr);
		return ERR_PTR(err);
	}
	mr->type = TERN_MR_FAST;
	mr->max_pages = max_pages;
	mr->mtt.page_shift = TERN_PAGE_SHIFT;
	mr->mapped_shift = TERN_PAGE_SHIFT;
	return tern_mr_register(ibpd, mr,
				IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ |
					IB_ACCESS_REMOTE_WRITE);
}

static int tern_add_page(struct ib_mr *ibmr, u64 addr)
{
	struct tern_mr *mr = to_tern_mr(ibmr);

	if (mr->mapped_pages == mr->max_pages)
		return -ENOMEM;
	tern_mtt_set(&mr->mtt, mr->mapped_pages++, addr);
	return 0;
}

static void tern_prefer_small_pages(struct tern_mr *mr)
{
	u64 offset = mr->ibmr.iova & (mr->ibmr.page_size - 1);
	u64 first = offset >> TERN_PAGE_SHIFT;
	u64 end = DIV_ROUND_UP_ULL(offset + mr->ibmr.length,
				   BIT(TERN_PAGE_SHIFT));

	if (end - first > mr->mtt.nr_pages)
		return;
	tern_mtt_split(&mr->mtt, mr->mapped_shift, first, end - first);
	mr->mapped_pages = end - first;
	mr->mapped_shift = TERN_PAGE_SHIFT;
}

static int tern_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents,
			  unsigned int *offset)
{
	struct tern_mr *mr = to_tern_mr(ibmr);
	int mapped;

	if (mr->type != TERN_MR_FAST || !is_power_of_2(ibmr->page_size) ||
	    !(ibmr->page_size & TERN_MR_PAGE_SIZES))
		return -EINVAL;
	mr->mapped_pages = 0;
	mr->mapped_shift = ilog2(ibmr->page_size);
	mapped = ib_sg_to_pages(ibmr, sg, nents, offset, tern_add_page);
	if (mapped < 0)
		return mapped;
	if (ibmr->length > tern_max_fast_reg_size(to_tern_dev(ibmr->device)))
		return -EINVAL;
	if (mr->mapped_shift != TERN_PAGE_SHIFT)
		tern_prefer_small_pages(mr);
	return mapped;
}

static int tern_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct tern_dev *dev = to_tern_dev(ibmr->device);
	struct tern_mr *mr = to_tern_mr(ibmr);
	u32 key = FIELD_PREP(TERN_KEY_INDEX, mr->index) |
		  (ibmr->lkey & TERN_KEY_BYTE);
	int err;

	err = ib_no_udata_io(udata);
	if (err)
		return err;
	/* "Busy" is believed only of an MR that can have a window. */
	if (mr->access & IB_ACCESS_MW_BIND) {
		struct tern_pd *pd = to_tern_pd(ibmr->pd);

		guard(mutex)(&pd->lock);
		err = tern_cmd_deregister_mr(dev, key, pd->windows);
	} else {
		err = tern_cmd_deregister_mr(dev, key, false);
	}
	if (err)
		return err;
	tern_key_release(dev, key);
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
