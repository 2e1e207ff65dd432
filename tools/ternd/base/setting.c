// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/setting.h"
#include "base/util.h"

#define MAX_TIME (10 * NSEC_PER_SEC)

/* Return what follows @word at the start of @text, or NULL. */
static const char *after(const char *text, const char *word)
{
	for (; *word; text++, word++)
		if ((*text == '_' ? '-' : tolower((u8)*text)) != *word)
			return NULL;
	return text;
}

bool is_word(const char *text, const char *word)
{
	const char *rest = after(text, word);

	return rest && !*rest;
}

const char *setting_value(const char *setting, const char *name)
{
	const char *rest = after(setting, name);

	return rest && *rest == '=' ? rest + 1 : NULL;
}

bool setting_number(const char *text, u64 most, u64 *value)
{
	char *end;

	*value = strtoull(text, &end, after(text, "0x") ? 16 : 10);
	return isdigit((u8)*text) && !*end && *value && *value <= most;
}

const char *setting_time(const char *text, u64 *time)
{
	char *unit;
	double value = strtod(text, &unit);

	if (!strcasecmp(unit, "us"))
		value *= NSEC_PER_USEC;
	else if (!strcasecmp(unit, "ms"))
		value *= NSEC_PER_MSEC;
	else if (!strcasecmp(unit, "s"))
		value *= NSEC_PER_SEC;
	else if (*unit || value)
		value = -1;
	if (unit == text || !(value >= 0 && value <= MAX_TIME))
		return "a time of at most 10s with its unit: us, ms or s";
	*time = value;
	return NULL;
}
