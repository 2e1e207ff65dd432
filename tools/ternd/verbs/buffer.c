// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdatomic.h>
#include <stdint.h>

#include "base/words.h"
#include "verbs/buffer.h"
#include "verbs/engine.h"
#include "verbs/qp.h"

/**
 * struct cursor - A position in a buffer.
 * @buffer: The buffer.
 * @direction: Whether the buffer is read or written.
 * @span: The span that the position lies in.
 * @mr: The MR of @span, once that has been checked.
 * @offset: Where the contiguous piece ends in @span.
 * @piece: The host address of the position.
 * @left: The bytes from there to the end of the piece.
 */
struct cursor {
	const struct buffer *buffer;
	enum dma_access direction;
	const struct span *span;
	const struct mr *mr;
	u64 offset;
	u8 *piece;
	u64 left;
};

void buffer_wrap(struct buffer *buffer, const void *bytes, u64 length)
{
	buffer_start(buffer, NULL, 0, 0);
	buffer->bytes = (u8 *)bytes;
	buffer->length = length;
}

void buffer_start(struct buffer *buffer, const struct qp *qp, u32 pd,
		  u16 access)
{
	buffer->bytes = NULL;
	buffer->accessor = (struct accessor){ qp, pd };
	buffer->length = 0;
	buffer->access = access;
	buffer->count = 0;
}

/* An empty span names no memory, so its key and address mean nothing. */
void buffer_add(struct buffer *buffer, u64 addr, u32 length, u32 key)
{
	if (!length)
		return;
	buffer->spans[buffer->count++] = (struct span){ addr, length, key };
	buffer->length += length;
}

void buffer_add_sge(struct buffer *buffer, const struct tern_sge *sge)
{
	buffer_add(buffer, le64toh(sge->addr), le32toh(sge->length),
		   le32toh(sge->key));
}

void buffer_shorten(struct buffer *buffer, u64 length)
{
	while (buffer->length > length) {
		struct span *last = &buffer->spans[buffer->count - 1];
		u32 excess = MIN(last->length, buffer->length - length);

		last->length -= excess;
		buffer->length -= excess;
		buffer->count -= !last->length;
	}
}

static enum violation check_span(const struct buffer *buffer,
				 const struct span *span, const struct mr **mr)
{
	return mr_check(buffer->accessor, span->key, span->addr, span->length,
			buffer->access, mr);
}

enum violation buffer_check(const struct buffer *buffer)
{
	enum violation violation = VIOLATION_NONE;
	const struct mr *mr;

	for (int i = 0; i < buffer->count && !violation; i++)
		violation = check_span(buffer, &buffer->spans[i], &mr);
	return violation;
}

static struct cursor cursor_at(const struct buffer *buffer, u64 offset,
			       enum dma_access direction)
{
	return (struct cursor){
		.buffer = buffer,
		.direction = direction,
		.span = buffer->spans,
		.offset = offset,
	};
}

/* Make sure of a piece, which is no longer than @wanted if it is new. */
static enum violation cursor_fill(struct cursor *cursor, u64 wanted)
{
	const struct buffer *buffer = cursor->buffer;

	if (cursor->left)
		return VIOLATION_NONE;
	if (buffer->bytes) {
		cursor->piece = buffer->bytes + cursor->offset;
		cursor->left = wanted;
		return VIOLATION_NONE;
	}
	while (cursor->offset >= cursor->span->length) {
		cursor->offset -= cursor->span++->length;
		cursor->mr = NULL;
	}
	if (!cursor->mr) {
		enum violation violation =
			check_span(buffer, cursor->span, &cursor->mr);

		if (violation)
			return violation;
	}
	cursor->left = MIN(wanted, cursor->span->length - cursor->offset);
	cursor->piece = mr_translate(buffer->accessor.qp->engine->space,
				     cursor->mr,
				     cursor->span->addr + cursor->offset,
				     &cursor->left, cursor->direction);
	cursor->offset += cursor->left;
	return cursor->piece ? VIOLATION_NONE : VIOLATION_BOUNDS;
}

static void cursor_advance(struct cursor *cursor, u64 length)
{
	cursor->piece += length;
	cursor->left -= length;
}

/* Only two adapters' memories are sure not to overlap. */
static struct copier *copier_for(const struct buffer *target,
				 const struct buffer *source, u64 length)
{
	struct engine *engine;

	if (length < 2 * COPIER_SHARE || target->bytes || source->bytes)
		return NULL;
	engine = target->accessor.qp->engine;
	return engine->group->copier.helpers &&
			       engine != source->accessor.qp->engine ?
		       &engine->group->copier :
		       NULL;
}

static void copy_run(struct copier *copier, struct cursor *to,
		     struct cursor *from, u64 size)
{
	if (copier)
		copier_add(copier,
			   (struct piece){ to->piece, from->piece, size });
	else
		words_copy(to->piece, from->piece, size);
	cursor_advance(from, size);
	cursor_advance(to, size);
}

/* Move @size bytes between a buffer, of which @length are wanted, and @word. */
static enum violation cursor_move_word(struct cursor *cursor, u8 *word,
				       u64 size, u64 length)
{
	for (u64 done = 0, part; done < size; done += part) {
		enum violation violation = cursor_fill(cursor, length - done);
		u8 *piece = cursor->piece;

		if (violation)
			return violation;
		part = MIN(cursor->left, size - done);
		if (cursor->direction == DMA_READ)
			word_copy(word + done, piece, part, piece);
		else
			word_copy(piece, word + done, part, piece);
		cursor_advance(cursor, part);
	}
	return VIOLATION_NONE;
}

/*
 * The two sides can differ in alignment, so the copy follows the words of the
 * side that a program may be using meanwhile: the source of a read, and
 * otherwise the target. Runs of those words are copied in bulk. A word that is
 * incomplete, or is cut by a page or SGE of the other side, is collected first
 * and then placed. Words with some of the last 8 bytes wait for all others.
 */
struct copy_violations buffer_copy(const struct buffer *target,
				   u64 target_offset,
				   const struct buffer *source,
				   u64 source_offset, u64 length)
{
	struct cursor from = cursor_at(source, source_offset, DMA_READ);
	struct cursor to = cursor_at(target, target_offset, DMA_WRITE);
	bool is_read = source->access == TERN_ACCESS_REMOTE_READ;
	const struct cursor *lead = is_read || target->bytes ? &from : &to;
	struct copier *copier = copier_for(target, source, length);
	struct copy_violations violations = {};
	u8 word[WORD_SIZE];

	/* Earlier messages come first, and a read also flushes earlier writes. */
	if (is_read)
		atomic_thread_fence(memory_order_seq_cst);
	else
		atomic_thread_fence(memory_order_release);
	for (u64 size; length && !violations.target; length -= size) {
		u64 misalignment;

		violations.source = cursor_fill(&from, length);
		violations.target = violations.source ?
					    VIOLATION_NONE :
					    cursor_fill(&to, length);
		if (violations.source || violations.target)
			break;
		misalignment = (uintptr_t)lead->piece % WORD_SIZE;
		size = MIN(from.left, to.left);
		if (length >= 2 * WORD_SIZE) {
			size = MIN(size, length - WORD_SIZE);
		} else {
			if (copier)
				copier_flush(copier);
			copier = NULL;
			atomic_thread_fence(memory_order_acq_rel);
		}
		size -= size % WORD_SIZE;
		if (size && !misalignment) {
			copy_run(copier, &to, &from, size);
			continue;
		}
		size = MIN(WORD_SIZE - misalignment, lead->left);
		violations.source = cursor_move_word(&from, word, size, length);
		if (violations.source)
			break;
		violations.target = cursor_move_word(&to, word, size, length);
	}
	if (copier)
		copier_flush(copier);
	return violations;
}

u64 *buffer_word(const struct buffer *buffer)
{
	struct cursor cursor = cursor_at(buffer, 0, DMA_WRITE);

	if (cursor_fill(&cursor, sizeof(u64)) || cursor.left != sizeof(u64) ||
	    (uintptr_t)cursor.piece % sizeof(u64))
		return NULL;
	return (u64 *)cursor.piece;
}
