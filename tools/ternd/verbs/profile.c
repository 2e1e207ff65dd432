// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <tern/regs.h>

#include "base/setting.h"
#include "base/util.h"
#include "verbs/profile.h"

const struct profile full_profile = {
	.blocks = PROFILE_MAX_BLOCKS,
	.gids = PROFILE_MAX_GIDS,
	.ahs = PROFILE_MAX_AHS,
	.cq_depth = BIT(20),
	.rq_depth = TERN_MAX_QUEUE_DEPTH,
	.mr_size = BIT_ULL(38),
	.vectors = TERN_MAX_VECTORS,
	.atomics = true,
	.multi_level_mtt = true,
	.extended_doorbells = true,
};

const char *profile_set(struct profile *profile, const char *setting)
{
	const struct {
		const char *name;
		u64 *value, least, most;
	} limits[] = {
		{ "blocks", &profile->blocks, 1, full_profile.blocks },
		{ "gids", &profile->gids, 1, full_profile.gids },
		{ "ahs", &profile->ahs, 2, full_profile.ahs },
		{ "cq-depth", &profile->cq_depth, 1, full_profile.cq_depth },
		{ "rq-depth", &profile->rq_depth, 1, full_profile.rq_depth },
		{ "mr-size", &profile->mr_size, 1, full_profile.mr_size },
		{ "vectors", &profile->vectors, 2, full_profile.vectors },
	};
	const struct {
		const char *name;
		bool *value;
	} switches[] = {
		{ "atomics", &profile->atomics },
		{ "multi-level-mtt", &profile->multi_level_mtt },
		{ "extended-doorbells", &profile->extended_doorbells },
		{ "initialised", &profile->initialised },
	};
	const char *text;
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		text = setting_value(setting, limits[i].name);
		if (!text)
			continue;
		if (!setting_number(text, limits[i].most, &value) ||
		    value < limits[i].least || !powerof2(value))
			return "a power of two within the limits in 'ternd --help'";
		*limits[i].value = value;
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		text = setting_value(setting, switches[i].name);
		if (!text)
			continue;
		if (!is_word(text, "yes") && !is_word(text, "no"))
			return "the value yes or no";
		*switches[i].value = is_word(text, "yes");
		return NULL;
	}
	return "one of the names in 'ternd --help', and a value";
}
