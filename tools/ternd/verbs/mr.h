/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Memory regions, and the checks that they share with memory windows. */
#ifndef TERND_VERBS_MR_H
#define TERND_VERBS_MR_H

#include "base/reason.h"
#include "memory/pages.h"

struct engine;
struct qp;

/**
 * struct accessor - Who is using a key.
 * @qp: The QP that does the access.
 * @pd: The PD that the key must belong to. An SRQ lends its PD to its QPs.
 */
struct accessor {
	const struct qp *qp;
	u32 pd;
};

/**
 * struct mr - A memory region or a memory window.
 * @pages: The pages of a region.
 * @start: The first address that its key covers.
 * @length: The bytes that its key covers.
 * @table: The address of the page list of a fast-registration MR.
 * @capacity: The entries that @table has room for.
 * @default_shift: The page size of a fast registration that names none.
 * @key: Its key, with the current key byte.
 * @pd: Its protection domain.
 * @windows: The windows that are bound to this region.
 * @access: Its TERN_ACCESS_* rights.
 * @type: An enum tern_mr_type.
 * @valid: Its key may be used.
 * @type_2: It is a window of type 2.
 * @region: The region that this window is bound to, or NULL.
 * @region_start: The address in @region that @start stands for.
 * @connection: The connection of the QP that bound this window of type 2.
 */
struct mr {
	struct pages pages;
	u64 start, length;
	u64 table;
	u32 capacity;
	u8 default_shift;
	u32 key;
	u32 pd;
	u32 windows;
	u16 access;
	u8 type;
	bool valid;

	bool type_2;
	struct mr *region;
	u64 region_start;
	u64 connection;
};

/* Only the index in @key matters. */
struct mr *mr_find(const struct engine *engine, u32 key);
/* Return whether its pages cover its bytes, and it is not too large. */
bool mr_is_backed(const struct engine *engine, const struct mr *mr);
enum tern_cmd_status mr_add(struct engine *engine, const struct mr *mr);
/* Replace the region that has the index of @next. */
enum tern_cmd_status mr_replace(struct engine *engine, const struct mr *next);
enum tern_cmd_status mr_remove(struct engine *engine, u32 key);

/* Check that @accessor may use these bytes with @access, and find their MR. */
enum violation mr_check(struct accessor accessor, u32 key, u64 addr, u64 length,
			u16 access, const struct mr **found);
/* This is mr_check() without the bounds. */
enum violation mr_check_key(struct accessor accessor, u32 key, u16 access,
			    const struct mr **found);
/* This is dma_translate() for bytes that have passed mr_check(). */
u8 *mr_translate(struct address_space *space, const struct mr *mr, u64 addr,
		 u64 *length, enum dma_access access);

enum violation mr_fast_register(const struct qp *qp, const union tern_sqe *sqe);
/* Only the bits of @key in @key_mask have to match. */
enum violation mr_check_invalidate(struct accessor accessor, u32 key,
				   u32 key_mask);
enum violation mr_invalidate(struct accessor accessor, u32 key, u32 key_mask);
/* Make it invalid, and if it is a window, release its region. */
void mr_disable(struct mr *mr);

static inline bool mr_page_shift_is_valid(u32 shift)
{
	return shift >= TERN_PAGE_SHIFT && shift <= TERN_MR_MAX_PAGE_SHIFT;
}

#endif
