// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "device/adapter.h"

#define ROCE_MIN_MTU 256

enum tern_cmd_status gid_set(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_set_gid *body = &command->request.set_gid;
	u32 index = FIELD_GET(TERN_GID_INDEX, le32toh(body->entry));
	struct gid_entry *entry;

	if (index >= profile_of(adapter)->gids)
		return TERN_CMD_INVALID;
	entry = &adapter->objects->gids[index];
	entry->valid = !(le32toh(body->entry) & TERN_GID_DELETE);
	memcpy(&entry->gid, body->gid, sizeof(entry->gid));
	return TERN_CMD_OK;
}

const struct in6_addr *av_source(const struct adapter *adapter,
				 const struct tern_av *av)
{
	const struct gid_entry *gids = adapter->objects->gids;
	u16 index = le16toh(av->sgid_index);

	if (index >= profile_of(adapter)->gids || !gids[index].valid)
		return NULL;
	return &gids[index].gid;
}

bool gid_is_local(const struct adapter *adapter, const void *gid)
{
	for (size_t i = 0; i < profile_of(adapter)->gids; i++) {
		const struct gid_entry *entry = &adapter->objects->gids[i];

		if (entry->valid &&
		    !memcmp(&entry->gid, gid, sizeof(entry->gid)))
			return true;
	}
	return false;
}

const struct ah *ah_find(const struct adapter *adapter, u32 number)
{
	const struct ah *ahs = adapter->objects->ahs;

	if (number >= profile_of(adapter)->ahs || !ahs[number].valid)
		return NULL;
	return &ahs[number];
}

enum tern_cmd_status ah_create(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_ah *body = &command->request.ah;
	u32 number = le32toh(body->number);

	if (number >= profile_of(adapter)->ahs || ah_find(adapter, number))
		return TERN_CMD_INVALID;
	adapter->objects->ahs[number] = (struct ah){
		.av = body->av,
		.pd = le32toh(body->pd),
		.valid = true,
	};
	return TERN_CMD_OK;
}

enum tern_cmd_status ah_destroy(struct adapter *adapter,
				struct command *command)
{
	u32 number = le32toh(command->request.ah.number);

	if (!ah_find(adapter, number))
		return TERN_CMD_INVALID;
	adapter->objects->ahs[number].valid = false;
	return TERN_CMD_OK;
}

u32 port_path_mtu(const struct adapter *adapter)
{
	u32 mtu = ROCE_MAX_MTU;

	while (mtu > ROCE_MIN_MTU && mtu + ROCE_HEADER_ROOM > adapter->mtu)
		mtu /= 2;
	return mtu;
}
