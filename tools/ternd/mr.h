/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Memory regions. */
#ifndef TERND_MR_H
#define TERND_MR_H

#include "command.h"
#include "pages.h"

/* In the order of the completion statuses that report them. */
enum fault {
	FAULT_NONE,
	FAULT_KEY,
	FAULT_BOUNDS,
	FAULT_RIGHTS,
	FAULT_PD,
	FAULT_WRAP,
};

struct qp;

struct mr {
	struct pages pages;
	u64 start, length;
	u64 table; /* fast registration: the MR's own page list */
	u32 capacity; /* of that list */
	u32 key;
	u32 pd;
	u8 access;
	u8 type;
	bool valid;
};

command_fn mr_register, mr_deregister;

/* Check that @qp may use these bytes with @access, and find their MR. */
enum fault mr_check(const struct qp *qp, u32 key, u64 addr, u64 length,
		    u8 access, const struct mr **found);
/* Like dma_translate(), for bytes that passed mr_check(). */
u8 *mr_translate(struct dma *dma, const struct mr *mr, u64 addr, u64 *length,
		 enum dma_access access);

enum fault mr_fast_register(const struct qp *qp, const union tern_sqe *sqe);
/* Only the bits of @key in @key_mask have to match. */
enum fault mr_check_invalidate(const struct qp *qp, u32 key, u32 key_mask);
enum fault mr_invalidate(const struct qp *qp, u32 key, u32 key_mask);

#endif
