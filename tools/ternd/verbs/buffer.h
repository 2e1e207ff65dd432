/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The memory that a request names, and copying between two such buffers. */
#ifndef TERND_VERBS_BUFFER_H
#define TERND_VERBS_BUFFER_H

#include "verbs/mr.h"

struct span {
	u64 addr;
	u32 length;
	u32 key;
};

/*
 * Either @bytes of ternd's own, or guest memory that @accessor may use with
 * @access. Keys are looked up at each use, so an MR can go at any time.
 */
struct buffer {
	u8 *bytes;
	struct accessor accessor;
	u64 length;
	u16 access;
	u8 count;
	struct span spans[TERN_WIDE_MAX_SGE];
};

/* At most one is set. */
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
/* The start of a buffer as an aligned word, or NULL. */
u64 *buffer_word(const struct buffer *buffer);

#endif
