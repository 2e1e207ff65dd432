// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "adapter.h"
#include "mr.h"
#include "qp.h"

static const struct mr local_dma_mr = { .type = TERN_MR_DMA };

static struct mr *find_mr(const struct adapter *adapter, u32 index)
{
	return index < ADAPTER_MRS ? adapter->objects->mrs[index] : NULL;
}

static u64 first_page_offset(const struct mr *mr)
{
	return mr->start & (BIT_ULL(mr->pages.shift) - 1);
}

static bool is_backed(const struct mr *mr)
{
	return mr->length <= BIT_ULL(ADAPTER_LOG_MR_SIZE) &&
	       mr->start + mr->length >= mr->start &&
	       pages_cover(&mr->pages, first_page_offset(mr), mr->length);
}

static bool decode_pages(struct mr *mr, const struct tern_cmd_register_mr *body)
{
	u32 layout = le32toh(body->layout);
	struct pages *pages = &mr->pages;

	pages->shift = FIELD_GET(TERN_MR_PAGE_SHIFT, layout);
	pages->level = FIELD_GET(TERN_MR_LEVEL, layout);
	pages->count = FIELD_GET(TERN_MR_PAGES, layout);
	for (int i = 0; i < TERN_INLINE_PAGES; i++)
		pages->addr[i] = le64toh(body->pages[i]);
	if (pages->shift < TERN_PAGE_SHIFT ||
	    pages->shift > TERN_MR_MAX_PAGE_SHIFT)
		return false;

	if (mr->type == TERN_MR_FAST) {
		mr->table = pages->addr[0];
		mr->capacity = pages->count;
		return true;
	}

	mr->valid = le32toh(body->key) & TERN_MR_VALID;
	mr->start = le64toh(body->start);
	mr->length = le32toh(body->length);
	if (le32toh(body->key) & TERN_MR_LARGE) {
		mr->length = join_le32(body->length_high, body->length);
		pages->count |= (u64)le32toh(body->pages_high)
				<< TERN_MR_PAGES_BITS;
		pages->table_bits = FIELD_GET(TERN_MR_TABLE_PAGE_SIZE, layout) +
				    TERN_PAGE_SHIFT - 3;
	}
	return is_backed(mr);
}

enum command_status mr_register(struct adapter *adapter,
				struct command *command)
{
	const struct tern_cmd_register_mr *body = &command->request.register_mr;
	u32 word = le32toh(body->key), rights = le32toh(body->rights);
	u32 index = FIELD_GET(TERN_MR_INDEX, word);
	struct mr *copy, mr = {
		.key = FIELD_PREP(TERN_KEY_INDEX, index) |
		       FIELD_GET(TERN_MR_KEY_BYTE, word),
		.pd = FIELD_GET(TERN_MR_PD, rights),
		.type = FIELD_GET(TERN_MR_TYPE, rights),
		.access = rights & TERN_ACCESS_ALL,
	};

	if (index >= ADAPTER_MRS || find_mr(adapter, index) ||
	    mr.type > TERN_MR_DMA)
		return COMMAND_INVALID;
	if (mr.type == TERN_MR_DMA)
		mr.valid = true;
	else if (!decode_pages(&mr, body))
		return COMMAND_INVALID;

	copy = malloc(sizeof(*copy));
	if (!copy)
		return COMMAND_NO_ROOM;
	*copy = mr;
	adapter->objects->mrs[index] = copy;
	return COMMAND_OK;
}

enum command_status mr_deregister(struct adapter *adapter,
				  struct command *command)
{
	u32 index = FIELD_GET(TERN_MR_INDEX, le32toh(command->request.word));
	struct mr *mr = find_mr(adapter, index);

	if (!mr)
		return COMMAND_INVALID;
	adapter->objects->mrs[index] = NULL;
	free(mr);
	return COMMAND_OK;
}

enum fault mr_check(const struct qp *qp, u32 key, u64 addr, u64 length,
		    u8 access, const struct mr **found)
{
	const struct mr *mr;

	if (key == ADAPTER_DMA_KEY && qp->privileged &&
	    !(access & ~TERN_ACCESS_LOCAL)) {
		mr = &local_dma_mr;
	} else {
		mr = find_mr(qp->adapter, FIELD_GET(TERN_KEY_INDEX, key));
		if (!mr || !mr->valid || mr->key != key)
			return FAULT_KEY;
		if (mr->pd != qp->pd)
			return FAULT_PD;
		if (access & ~mr->access)
			return FAULT_RIGHTS;
	}
	if (addr + length < addr)
		return FAULT_WRAP;
	if (mr->type != TERN_MR_DMA &&
	    (addr < mr->start || addr + length > mr->start + mr->length))
		return FAULT_BOUNDS;
	*found = mr;
	return FAULT_NONE;
}

u8 *mr_translate(struct dma *dma, const struct mr *mr, u64 addr, u64 *length,
		 enum dma_access access)
{
	if (mr->type == TERN_MR_DMA)
		return dma_translate(dma, addr, length, access);
	return pages_translate(dma, &mr->pages,
			       addr - mr->start + first_page_offset(mr), length,
			       access);
}

static enum fault find_fast_mr(const struct qp *qp, u32 key, u32 key_mask,
			       struct mr **found)
{
	struct mr *mr = find_mr(qp->adapter, FIELD_GET(TERN_KEY_INDEX, key));

	if (!mr || mr->type != TERN_MR_FAST || (mr->key ^ key) & key_mask)
		return FAULT_KEY;
	*found = mr;
	return mr->pd == qp->pd ? FAULT_NONE : FAULT_PD;
}

enum fault mr_fast_register(const struct qp *qp, const union tern_sqe *sqe)
{
	u32 flags = le32toh(sqe->reg.flags), key = le32toh(sqe->reg.key);
	struct mr *mr, next;
	enum fault fault;

	/* The request names bus addresses. */
	if (!qp->privileged)
		return FAULT_RIGHTS;
	fault = find_fast_mr(qp, key, TERN_KEY_INDEX, &mr);
	if (fault)
		return fault;
	if (mr->valid)
		return FAULT_KEY;

	next = *mr;
	next.valid = true;
	next.key = key;
	next.access = flags & TERN_ACCESS_ALL;
	next.start = le64toh(sqe->reg.start);
	next.length = le32toh(sqe->reg.length);
	next.pages.count = FIELD_GET(TERN_FAST_REG_PAGES, flags);
	next.pages.level = !!(flags & TERN_FAST_REG_IN_TABLE);
	for (int i = 0; i < TERN_INLINE_PAGES; i++)
		next.pages.addr[i] = le64toh(sqe->reg.pages[i]);
	if (next.pages.level)
		next.pages.addr[0] = mr->table;
	if (next.pages.count > mr->capacity || !is_backed(&next))
		return FAULT_BOUNDS;
	*mr = next;
	return FAULT_NONE;
}

enum fault mr_check_invalidate(const struct qp *qp, u32 key, u32 key_mask)
{
	struct mr *mr;

	return find_fast_mr(qp, key, key_mask, &mr);
}

enum fault mr_invalidate(const struct qp *qp, u32 key, u32 key_mask)
{
	struct mr *mr;
	enum fault fault = find_fast_mr(qp, key, key_mask, &mr);

	if (!fault)
		mr->valid = false;
	return fault;
}
