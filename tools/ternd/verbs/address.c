// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "proto/packet.h"
#include "verbs/engine.h"

#define ROCE_MIN_MTU 256

const struct in6_addr *av_source(const struct engine *engine,
				 const struct tern_av *av)
{
	const struct gid_entry *gids = engine->objects->gids;
	u16 index = le16toh(av->sgid_index);

	if (index >= limits_of(engine)->gids || !gids[index].valid)
		return NULL;
	return &gids[index].gid;
}

bool gid_is_local(const struct engine *engine, const void *gid)
{
	for (size_t i = 0; i < limits_of(engine)->gids; i++) {
		const struct gid_entry *entry = &engine->objects->gids[i];

		if (entry->valid &&
		    !memcmp(&entry->gid, gid, sizeof(entry->gid)))
			return true;
	}
	return false;
}

const struct ah *ah_find(const struct engine *engine, u32 number)
{
	const struct ah *ahs = engine->objects->ahs;

	if (number >= limits_of(engine)->ahs || !ahs[number].valid)
		return NULL;
	return &ahs[number];
}

u32 port_path_mtu(const struct engine *engine)
{
	u32 mtu = ROCE_MAX_MTU;

	while (mtu > ROCE_MIN_MTU && mtu + ROCE_HEADER_ROOM > engine->mtu)
		mtu /= 2;
	return mtu;
}

enum tern_cmd_status gid_set(struct engine *engine, u32 index, const void *gid)
{
	struct gid_entry *entry;

	if (index >= limits_of(engine)->gids)
		return TERN_CMD_INVALID;
	entry = &engine->objects->gids[index];
	entry->valid = gid;
	if (gid)
		memcpy(&entry->gid, gid, sizeof(entry->gid));
	return TERN_CMD_OK;
}

enum tern_cmd_status ah_create(struct engine *engine, u32 number, u32 pd,
			       const struct tern_av *av)
{
	if (number >= limits_of(engine)->ahs || ah_find(engine, number))
		return TERN_CMD_INVALID;
	engine->objects->ahs[number] = (struct ah){ *av, pd, true };
	return TERN_CMD_OK;
}

enum tern_cmd_status ah_destroy(struct engine *engine, u32 number)
{
	if (!ah_find(engine, number))
		return TERN_CMD_INVALID;
	engine->objects->ahs[number].valid = false;
	return TERN_CMD_OK;
}
