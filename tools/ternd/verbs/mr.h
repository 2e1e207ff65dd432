/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Memory regions. */
#ifndef TERND_VERBS_MR_H
#define TERND_VERBS_MR_H

#include "base/reason.h"
#include "device/command.h"
#include "memory/pages.h"

struct qp;

/* An SRQ lends its PD to the QPs that use it. */
struct accessor {
	const struct qp *qp;
	u32 pd;
};

/* A region or a window */
struct mr {
	struct pages pages;
	u64 start, length;
	u64 table; /* fast registration: the MR's own page list */
	u32 capacity; /* of that list */
	u8 default_shift; /* of a fast registration that names no page size */
	u32 key;
	u32 pd;
	u32 windows; /* that are bound to it */
	u16 access;
	u8 type;
	bool valid;

	/* Windows */
	bool type_2;
	struct mr *region;
	u64 region_start; /* what @start is in the region */
	u64 connection; /* type 2: that of the QP which bound it */
};

command_fn mr_register, mr_reregister, mr_deregister;
struct mr *mr_find(const struct adapter *adapter, u32 key);
/* Fill in the key and the PD of a command that makes a region or window. */
struct mr mr_identity(const struct tern_cmd_register_mr *body);
enum tern_cmd_status mr_add(struct adapter *adapter, const struct mr *mr);

/* Check that @accessor may use these bytes with @access, and find their MR. */
enum violation mr_check(struct accessor accessor, u32 key, u64 addr, u64 length,
			u16 access, const struct mr **found);
/* The same without the bounds. */
enum violation mr_check_key(struct accessor accessor, u32 key, u16 access,
			    const struct mr **found);
/* Like dma_translate(), for bytes that passed mr_check(). */
u8 *mr_translate(struct address_space *space, const struct mr *mr, u64 addr,
		 u64 *length, enum dma_access access);

enum violation mr_fast_register(const struct qp *qp, const union tern_sqe *sqe);
/* Only the bits of @key in @key_mask have to match. */
enum violation mr_check_invalidate(struct accessor accessor, u32 key,
				   u32 key_mask);
enum violation mr_invalidate(struct accessor accessor, u32 key, u32 key_mask);
/* Make it invalid, and if it is a window, release its region. */
void mr_disable(struct mr *mr);

#endif
