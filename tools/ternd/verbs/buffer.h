/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The memory that a request names, and copying between two such buffers. */
#ifndef TERND_VERBS_BUFFER_H
#define TERND_VERBS_BUFFER_H

#include "verbs/mr.h"

/**
 * struct span - A range of registered memory.
 * @addr: Its first address.
 * @length: Its bytes.
 * @key: The key that covers it.
 */
struct span {
	u64 addr;
	u32 length;
	u32 key;
};

/**
 * struct buffer - Bytes of ternd's own, or a scatter list of guest memory.
 * @bytes: ternd's own bytes, or NULL.
 * @accessor: Who is using the keys.
 * @length: The bytes of the whole buffer.
 * @access: The rights that the keys must give.
 * @count: The entries of @spans.
 * @spans: The scatter list.
 *
 * Keys are looked up at each use, so an MR can go at any time.
 */
struct buffer {
	u8 *bytes;
	struct accessor accessor;
	u64 length;
	u16 access;
	u8 count;
	struct span spans[TERN_WIDE_MAX_SGE];
};

/**
 * struct copy_violations - Why a copy has failed. At most one is set.
 * @source: The violation in the source.
 * @target: The violation in the target.
 */
struct copy_violations {
	enum violation source, target;
};

void buffer_wrap(struct buffer *buffer, const void *bytes, u64 length);
void buffer_start(struct buffer *buffer, const struct qp *qp, u32 pd,
		  u16 access);
void buffer_add(struct buffer *buffer, u64 addr, u32 length, u32 key);
void buffer_add_sge(struct buffer *buffer, const struct tern_sge *sge);
void buffer_shorten(struct buffer *buffer, u64 length);
enum violation buffer_check(const struct buffer *buffer);

/*
 * Both buffers must be long enough. Aligned words move whole, the last 8 bytes
 * land last, and nothing lands before the copy that came before.
 */
struct copy_violations buffer_copy(const struct buffer *target,
				   u64 target_offset,
				   const struct buffer *source,
				   u64 source_offset, u64 length);
/* Return the start of a buffer as an aligned word, or NULL. */
u64 *buffer_word(const struct buffer *buffer);

#endif
