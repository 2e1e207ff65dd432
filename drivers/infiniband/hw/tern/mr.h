/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Memory regions. */
#ifndef TERN_MR_H
#define TERN_MR_H

#include <rdma/ib_verbs.h>

#include "cmd.h"

#define TERN_MR_PAGE_SIZES GENMASK(TERN_MR_MAX_PAGE_SHIFT, TERN_PAGE_SHIFT)
#define TERN_MAX_FAST_REG_PAGES 512

/**
 * struct tern_mr - A memory region.
 * @ibmr: ib_core's part
 * @type: its type
 * @index: the index in its key, which no fast registration changes
 * @access: its IB_ACCESS_* rights
 * @mtt: its pages
 * @umem: the memory that is pinned for a program
 * @max_pages: the most pages that a fast registration may have
 * @mapped_pages: how many pages are listed for the next fast registration
 * @mapped_shift: log2 of their size
 */
struct tern_mr {
	struct ib_mr ibmr;
	enum tern_mr_type type;
	u32 index;
	int access;
	struct tern_mtt mtt;
	struct ib_umem *umem;
	u32 max_pages;
	u32 mapped_pages;
	u8 mapped_shift;
};

static inline struct tern_mr *to_tern_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct tern_mr, ibmr);
}

u64 tern_max_user_mr_size(const struct tern_dev *dev);
u32 tern_max_fast_reg_size(const struct tern_dev *dev);
int tern_key_reserve(struct tern_dev *dev, u32 *key);
void tern_key_release(struct tern_dev *dev, u32 key);
struct tern_mr *tern_mr_pin(struct tern_dev *dev, u64 start, u64 length,
			    u64 iova, int access);
void tern_mr_free(struct tern_dev *dev, struct tern_mr *mr);
struct tern_mr_params tern_mr_params(struct ib_pd *ibpd,
				     const struct tern_mr *mr, u32 key);

static inline u32 tern_access_bits(int access)
{
	return TERN_ACCESS_LOCAL_READ |
	       (access & IB_ACCESS_LOCAL_WRITE ? TERN_ACCESS_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? TERN_ACCESS_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? TERN_ACCESS_REMOTE_WRITE :
						  0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? TERN_ACCESS_ATOMIC : 0);
}

/* Memory that its owner cannot write stays safe from peers. */
static inline u32 tern_sink_rights(u32 bits)
{
	return bits |
	       (bits & TERN_ACCESS_LOCAL_WRITE ? TERN_ACCESS_REMOTE_WRITE : 0);
}

#endif
