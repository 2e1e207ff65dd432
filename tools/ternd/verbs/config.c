// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "base/setting.h"
#include "base/util.h"
#include "verbs/config.h"

const struct limits full_limits = {
	.blocks = LIMIT_BLOCKS,
	.gids = LIMIT_GIDS,
	.ahs = LIMIT_AHS,
	.cq_depth = BIT(20),
	.rq_depth = TERN_MAX_QUEUE_DEPTH,
	.mr_size = BIT_ULL(38),
	.vectors = TERN_MAX_VECTORS,
	.atomics = true,
	.multi_level_mtt = true,
	.extended_doorbells = true,
};

const char *limits_set(struct limits *limits, const char *setting)
{
	const struct {
		const char *name;
		u64 *value, least, most;
	} numbers[] = {
		{ "blocks", &limits->blocks, 1, full_limits.blocks },
		{ "gids", &limits->gids, 1, full_limits.gids },
		{ "ahs", &limits->ahs, 2, full_limits.ahs },
		{ "cq-depth", &limits->cq_depth, 1, full_limits.cq_depth },
		{ "rq-depth", &limits->rq_depth, 1, full_limits.rq_depth },
		{ "mr-size", &limits->mr_size, 1, full_limits.mr_size },
		{ "vectors", &limits->vectors, 2, full_limits.vectors },
	};
	const struct {
		const char *name;
		bool *value;
	} switches[] = {
		{ "atomics", &limits->atomics },
		{ "multi-level-mtt", &limits->multi_level_mtt },
		{ "extended-doorbells", &limits->extended_doorbells },
		{ "initialised", &limits->initialised },
	};
	const char *text;
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		text = setting_value(setting, numbers[i].name);
		if (!text)
			continue;
		if (!setting_number(text, numbers[i].most, &value) ||
		    value < numbers[i].least || !powerof2(value))
			return "a power of two within the limits in 'ternd --help'";
		*numbers[i].value = value;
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
