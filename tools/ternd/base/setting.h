/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The words and NAME=VALUE settings that users give to ternd and ternctl. */
#ifndef TERND_BASE_SETTING_H
#define TERND_BASE_SETTING_H

#include <tern/types.h>

/* Letter case does not matter, and '_' is the same as '-'. */
bool is_word(const char *text, const char *word);
/* Return the value of @setting if it has this name, or NULL. */
const char *setting_value(const char *setting, const char *name);
/* Return false unless @text is a number from 1 to @most. */
bool setting_number(const char *text, u64 most, u64 *value);
/* Parse a time into nanoseconds. Return NULL, or what was expected. */
const char *setting_time(const char *text, u64 *time);

#endif
