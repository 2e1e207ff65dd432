// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands for memory regions and memory windows. */
#include "device/adapter.h"
#include "device/commands.h"

/* Decode the key and the PD, which regions and windows both have. */
static struct mr decode_identity(const struct tern_cmd_register_mr *body)
{
	u32 word = le32toh(body->key);

	return (struct mr){
		.key = FIELD_PREP(TERN_KEY_INDEX,
				  FIELD_GET(TERN_MR_INDEX, word)) |
		       FIELD_GET(TERN_MR_KEY_BYTE, word),
		.pd = FIELD_GET(TERN_MR_PD, le32toh(body->rights)),
	};
}

static bool decode_pages(const struct engine *engine, struct mr *mr,
			 const struct tern_cmd_register_mr *body)
{
	u32 layout = le32toh(body->layout);
	struct pages *pages = &mr->pages;

	pages->shift = FIELD_GET(TERN_MR_PAGE_SHIFT, layout);
	pages->level = FIELD_GET(TERN_MR_LEVEL, layout);
	pages->count = FIELD_GET(TERN_MR_PAGES, layout);
	for (int i = 0; i < TERN_INLINE_PAGES; i++)
		pages->addr[i] = le64toh(body->pages[i]);
	if (!mr_page_shift_is_valid(pages->shift))
		return false;

	if (mr->type == TERN_MR_FAST) {
		mr->table = pages->addr[0];
		mr->capacity = pages->count;
		mr->default_shift = pages->shift;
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
	return (pages->level < 2 || limits_of(engine)->multi_level_mtt) &&
	       mr_is_backed(engine, mr);
}

static bool decode_region(const struct engine *engine, struct mr *mr,
			  const struct tern_cmd_register_mr *body)
{
	u32 rights = le32toh(body->rights);

	*mr = decode_identity(body);
	mr->type = FIELD_GET(TERN_MR_TYPE, rights);
	mr->access = rights & TERN_ACCESS_ALL;
	if (engine->config->extended)
		mr->access |= rights &
			      (TERN_ACCESS_BIND | TERN_ACCESS_FLUSH_GLOBAL);
	mr->valid = mr->type == TERN_MR_DMA;
	return mr->valid ||
	       (mr->type != TERN_MR_WINDOW && decode_pages(engine, mr, body));
}

enum tern_cmd_status cmd_register_mr(struct adapter *adapter,
				     struct command *command)
{
	struct mr mr;

	if (!decode_region(engine_of(adapter), &mr,
			   &command->request.register_mr))
		return TERN_CMD_INVALID;
	return mr_add(engine_of(adapter), &mr);
}

enum tern_cmd_status cmd_reregister_mr(struct adapter *adapter,
				       struct command *command)
{
	struct mr mr;

	if (!decode_region(engine_of(adapter), &mr,
			   &command->request.register_mr))
		return TERN_CMD_INVALID;
	return mr_replace(engine_of(adapter), &mr);
}

enum tern_cmd_status cmd_deregister_mr(struct adapter *adapter,
				       struct command *command)
{
	return mr_remove(engine_of(adapter),
			 decode_identity(&command->request.register_mr).key);
}

enum tern_cmd_status cmd_alloc_window(struct adapter *adapter,
				      struct command *command)
{
	const struct tern_cmd_register_mr *body = &command->request.register_mr;
	struct mr window = decode_identity(body);

	window.type = TERN_MR_WINDOW;
	window.type_2 = le32toh(body->rights) & TERN_MR_WINDOW_2;
	return mr_add(engine_of(adapter), &window);
}
