// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands that change an adapter's settings, and the queries. */
#include <string.h>

#include "device/adapter.h"
#include "device/commands.h"

#define ANSWER_HEADER_SIZE offsetof(struct tern_stats, counters)
#define SWITCHES                                                   \
	(TERN_ATTRIBUTE_LEGACY_MODE | TERN_ATTRIBUTE_LOSS_PROBES | \
	 TERN_ATTRIBUTE_PROFILE)
#define ATTRIBUTES (TERN_ATTRIBUTE_DELAYED_ACKS | SWITCHES)

static enum tern_cmd_status answer(struct adapter *adapter,
				   const struct command *command,
				   const void *body, size_t size)
{
	const __le16 header[ANSWER_HEADER_SIZE / sizeof(__le16)] = { htole16(
		TERN_STATS_SIGNATURE) };
	const struct tern_cmd_query *query = &command->request.query;
	u8 *buffer = dma_object(&adapter->space, le64toh(query->buffer),
				sizeof(header) + size, DMA_WRITE);

	if (!buffer || le32toh(query->length) < sizeof(header) + size)
		return TERN_CMD_INVALID;
	memcpy(mempcpy(buffer, header, sizeof(header)), body, size);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_get_stats(struct adapter *adapter,
				   struct command *command)
{
	__le64 counters[TERN_STAT_COUNT];

	for (int i = 0; i < TERN_STAT_COUNT; i++)
		counters[i] = htole64(engine_of(adapter)->stats[i]);
	return answer(adapter, command, counters, sizeof(counters));
}

enum tern_cmd_status cmd_set_retransmissions(struct adapter *adapter,
					     struct command *command)
{
	u32 limit = le32toh(command->request.word);

	if (!limit || limit > TERN_MAX_RETRANSMISSIONS)
		return TERN_CMD_INVALID;
	adapter->settings.retransmissions = limit;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_set_attributes(struct adapter *adapter,
					struct command *command)
{
	const struct tern_cmd_attributes *body = &command->request.attributes;
	struct settings *settings = &adapter->settings;
	u32 mask = le32toh(body->mask);

	/* The model has only the congestion profile 0. */
	if (mask & ~ATTRIBUTES ||
	    (mask & TERN_ATTRIBUTE_PROFILE && body->on && body->profile))
		return TERN_CMD_INVALID;
	if (mask & TERN_ATTRIBUTE_DELAYED_ACKS)
		settings->delayed_acks = body->delayed_acks;
	if (body->on)
		settings->attributes |= mask & SWITCHES;
	else
		settings->attributes &= ~mask;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_query_attributes(struct adapter *adapter,
					  struct command *command)
{
	const struct tern_attributes attributes = {
		.supported = htole32(ATTRIBUTES),
		.on = htole32(adapter->settings.attributes),
		.delayed_acks = adapter->settings.delayed_acks,
	};

	return answer(adapter, command, &attributes, sizeof(attributes));
}

/* Nothing in the model depends on which driver it has. */
enum tern_cmd_status cmd_announce_driver(struct adapter *adapter,
					 struct command *command)
{
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_query_profiles(struct adapter *adapter,
					struct command *command)
{
	const u8 existing[TERN_MAX_PROFILES / 8] = { BIT(0) };

	return answer(adapter, command, existing, sizeof(existing));
}

enum tern_cmd_status cmd_query_profile(struct adapter *adapter,
				       struct command *command)
{
	struct {
		__le32 exists;
		char name[124];
	} profile = { htole32(true), "default" };

	if (command->request.query.index)
		memset(&profile, 0, sizeof(profile));
	return answer(adapter, command, &profile, sizeof(profile));
}
