// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdint.h>

#include "base/words.h"

/*
 * Being volatile, each access is one instruction, and the compiler cannot turn
 * a loop of them into memcpy(). Neither x86-64 nor arm64 cuts an access of 16
 * bytes within an aligned word.
 */
#define UNALIGNED __attribute__((aligned(1), may_alias))
#define AT(type, pointer) (*(volatile typeof(type) *)(pointer))

typedef u16 UNALIGNED unit16;
typedef u32 UNALIGNED unit32;
typedef u64 UNALIGNED unit64;
typedef u64 pair __attribute__((vector_size(16)));
typedef pair UNALIGNED unit128;

#define BLOCK_SIZE 64

static void copy_block(u8 *to, const u8 *from)
{
	pair first = AT(unit128, from), second = AT(unit128, from + 16);
	pair third = AT(unit128, from + 32), fourth = AT(unit128, from + 48);

	AT(unit128, to) = first;
	AT(unit128, to + 16) = second;
	AT(unit128, to + 32) = third;
	AT(unit128, to + 48) = fourth;
}

void words_copy(u8 *to, const u8 *from, size_t size)
{
	size_t at = 0;

	for (; size - at >= BLOCK_SIZE; at += BLOCK_SIZE)
		copy_block(to + at, from + at);
	for (; at < size; at += WORD_SIZE)
		AT(unit64, to + at) = AT(unit64, from + at);
}

void word_copy(u8 *to, const u8 *from, size_t size, const u8 *shared)
{
	for (size_t at = 0, unit; at < size; at += unit) {
		unit = WORD_SIZE;
		while (unit > size - at ||
		       ((uintptr_t)shared + at) & (unit - 1))
			unit /= 2;
		if (unit == sizeof(u64))
			AT(unit64, to + at) = AT(unit64, from + at);
		else if (unit == sizeof(u32))
			AT(unit32, to + at) = AT(unit32, from + at);
		else if (unit == sizeof(u16))
			AT(unit16, to + at) = AT(unit16, from + at);
		else
			to[at] = from[at];
	}
}
