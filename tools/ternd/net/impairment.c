// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "base/setting.h"
#include "net/impairment.h"

static const char *set_percentage(double *percent, const char *text)
{
	char *unit;
	double value = strtod(text, &unit);

	if (unit == text || (*unit && strcmp(unit, "%") != 0) ||
	    !(value >= 0 && value <= 100))
		return "a percentage from 0 to 100, such as 0.5";
	*percent = value;
	return NULL;
}

const char *impairment_set(struct impairment *impairment, const char *setting)
{
	const struct {
		const char *name;
		double *percent;
	} chances[] = {
		{ "loss", &impairment->loss },
		{ "duplicate", &impairment->duplicate },
		{ "reorder", &impairment->reorder },
	};
	const char *value = setting_value(setting, "delay");

	if (value)
		return setting_time(value, &impairment->delay);
	for (size_t i = 0; i < ARRAY_SIZE(chances); i++) {
		value = setting_value(setting, chances[i].name);
		if (value)
			return set_percentage(chances[i].percent, value);
	}
	return "loss=, duplicate=, reorder= or delay=";
}
