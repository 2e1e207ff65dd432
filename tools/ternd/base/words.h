/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Copies that never tear a word, for memory that a guest may be polling.
 * memcpy() promises nothing of the kind: it may move single bytes, and may
 * store some of them twice.
 */
#ifndef TERND_BASE_WORDS_H
#define TERND_BASE_WORDS_H

#include "base/util.h"

#define WORD_SIZE sizeof(u64)

/* @size is a multiple of WORD_SIZE. An aligned side sees only whole words. */
void words_copy(u8 *to, const u8 *from, size_t size);
/*
 * Copy at most one word, in the largest units that are aligned at @shared,
 * which is @to or @from.
 */
void word_copy(u8 *to, const u8 *from, size_t size, const u8 *shared);

#endif
