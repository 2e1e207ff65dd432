// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "verbs/engine.h"
#include "verbs/mr.h"
#include "verbs/qp.h"

static const struct mr local_dma_mr = { .type = TERN_MR_DMA };

struct mr *mr_find(const struct engine *engine, u32 key)
{
	u32 index = FIELD_GET(TERN_KEY_INDEX, key);

	return index < engine_mrs(engine) ? engine->objects->mrs[index] : NULL;
}

static u64 first_page_offset(const struct mr *mr)
{
	return mr->start & (BIT_ULL(mr->pages.shift) - 1);
}

bool mr_is_backed(const struct engine *engine, const struct mr *mr)
{
	return mr->length <= limits_of(engine)->mr_size &&
	       mr->start + mr->length >= mr->start &&
	       pages_cover(&mr->pages, first_page_offset(mr), mr->length);
}

enum tern_cmd_status mr_add(struct engine *engine, const struct mr *mr)
{
	u32 index = FIELD_GET(TERN_KEY_INDEX, mr->key);
	struct mr *copy;

	if (index >= engine_mrs(engine) || mr_find(engine, mr->key))
		return TERN_CMD_INVALID;
	copy = malloc(sizeof(*copy));
	if (!copy)
		return TERN_CMD_NO_ROOM;
	*copy = *mr;
	engine->objects->mrs[index] = copy;
	return TERN_CMD_OK;
}

void mr_disable(struct mr *mr)
{
	if (mr->region)
		mr->region->windows--;
	mr->region = NULL;
	mr->valid = false;
}

enum tern_cmd_status mr_replace(struct engine *engine, const struct mr *next)
{
	struct mr *old = mr_find(engine, next->key);

	if (!old || old->type != TERN_MR_NORMAL || next->type != old->type)
		return TERN_CMD_INVALID;
	if (old->windows)
		return TERN_CMD_BUSY;
	*old = *next;
	return TERN_CMD_OK;
}

enum tern_cmd_status mr_remove(struct engine *engine, u32 key)
{
	struct mr *mr = mr_find(engine, key);

	if (!mr)
		return TERN_CMD_INVALID;
	if (mr->windows)
		return TERN_CMD_BUSY;
	mr_disable(mr);
	engine->objects->mrs[FIELD_GET(TERN_KEY_INDEX, key)] = NULL;
	free(mr);
	return TERN_CMD_OK;
}

static bool is_bound_elsewhere(const struct mr *mr, const struct qp *qp)
{
	return mr->type_2 && mr->valid && mr->connection != qp->connection;
}

enum violation mr_check_key(struct accessor accessor, u32 key, u16 access,
			    const struct mr **found)
{
	const struct mr *mr;

	if (key == ENGINE_DMA_KEY && accessor.qp->privileged &&
	    !(access & ~TERN_ACCESS_LOCAL)) {
		*found = &local_dma_mr;
		return VIOLATION_NONE;
	}
	mr = mr_find(accessor.qp->engine, key);
	if (!mr || !mr->valid || mr->key != key)
		return VIOLATION_KEY;
	if (mr->pd != accessor.pd || is_bound_elsewhere(mr, accessor.qp))
		return VIOLATION_PD;
	*found = mr;
	return access & ~mr->access ? VIOLATION_RIGHTS : VIOLATION_NONE;
}

enum violation mr_check(struct accessor accessor, u32 key, u64 addr, u64 length,
			u16 access, const struct mr **found)
{
	enum violation violation = mr_check_key(accessor, key, access, found);
	const struct mr *mr;

	if (violation)
		return violation;
	mr = *found;
	if (addr + length < addr)
		return VIOLATION_WRAP;
	if (mr->type != TERN_MR_DMA &&
	    (addr < mr->start || addr + length > mr->start + mr->length))
		return VIOLATION_BOUNDS;
	return VIOLATION_NONE;
}

u8 *mr_translate(struct address_space *space, const struct mr *mr, u64 addr,
		 u64 *length, enum dma_access access)
{
	if (mr->region) {
		addr += mr->region_start - mr->start;
		mr = mr->region;
	}
	if (mr->type == TERN_MR_DMA)
		return dma_translate(space, addr, length, access);
	return pages_translate(space, &mr->pages,
			       addr - mr->start + first_page_offset(mr), length,
			       access);
}

/* Work requests can invalidate only a fast MR or a window of type 2. */
static enum violation find_revocable(struct accessor accessor, u32 key,
				     u32 key_mask, struct mr **found)
{
	struct mr *mr = mr_find(accessor.qp->engine, key);

	if (!mr || (mr->type != TERN_MR_FAST && !mr->type_2) ||
	    (mr->key ^ key) & key_mask)
		return VIOLATION_KEY;
	*found = mr;
	return mr->pd != accessor.pd || is_bound_elsewhere(mr, accessor.qp) ?
		       VIOLATION_PD :
		       VIOLATION_NONE;
}

enum violation mr_fast_register(const struct qp *qp, const union tern_sqe *sqe)
{
	u32 flags = le32toh(sqe->reg.flags), key = le32toh(sqe->reg.key);
	struct mr *mr, next;
	enum violation violation;

	/* The request names bus addresses. */
	if (!qp->privileged)
		return VIOLATION_RIGHTS;
	violation = find_revocable((struct accessor){ qp, qp->pd }, key,
				   TERN_KEY_INDEX, &mr);
	if (violation)
		return violation;
	if (mr->valid || mr->type != TERN_MR_FAST)
		return VIOLATION_KEY;

	next = *mr;
	next.valid = true;
	next.key = key;
	next.access = flags & TERN_ACCESS_ALL;
	next.start = le64toh(sqe->reg.start);
	next.length = le32toh(sqe->reg.length);
	next.pages.shift = flags & TERN_FAST_REG_HAS_PAGE_SHIFT ?
				   FIELD_GET(TERN_FAST_REG_PAGE_SHIFT,
					     le32toh(sqe->reg.page_shift)) :
				   mr->default_shift;
	next.pages.count = FIELD_GET(TERN_FAST_REG_PAGES, flags);
	next.pages.level = !!(flags & TERN_FAST_REG_IN_TABLE);
	for (int i = 0; i < TERN_INLINE_PAGES; i++)
		next.pages.addr[i] = le64toh(sqe->reg.pages[i]);
	if (next.pages.level)
		next.pages.addr[0] = mr->table;
	if (next.pages.count > mr->capacity ||
	    !mr_page_shift_is_valid(next.pages.shift) ||
	    !mr_is_backed(qp->engine, &next))
		return VIOLATION_BOUNDS;
	*mr = next;
	return VIOLATION_NONE;
}

enum violation mr_check_invalidate(struct accessor accessor, u32 key,
				   u32 key_mask)
{
	struct mr *mr;

	return find_revocable(accessor, key, key_mask, &mr);
}

enum violation mr_invalidate(struct accessor accessor, u32 key, u32 key_mask)
{
	struct mr *mr;
	enum violation violation = find_revocable(accessor, key, key_mask, &mr);

	if (!violation)
		mr_disable(mr);
	return violation;
}
