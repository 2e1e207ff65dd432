/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Queue entries as literal bytes, written out from the interface's description.
 * The driver and the provider each have their own encoders and decoders, and both
 * must agree with these vectors. An operation that only one of them has is tested
 * in that one's own suite.
 *
 * Before including a file of vectors, define VERBS(name) to put the prefix of the
 * kernel's or of libibverbs' constants before a name.
 */
#ifndef TESTS_VECTORS_H
#define TESTS_VECTORS_H

#include <tern/types.h>

#define VECTOR_QPN 0x12345
#define VECTOR_MAX_BYTES 128

/* A vector has its bytes for each format. NULL means that it skips that format. */
enum vector_format {
	VECTOR_BASE,
	VECTOR_WIDE,
	VECTOR_FORMATS
};

static inline u8 vector_digit(char digit)
{
	return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/* Spaces only separate the fields. Returns the number of bytes. */
static inline size_t vector_bytes(u8 *bytes, const char *hex)
{
	size_t size = 0;

	for (; *hex; hex++) {
		if (*hex == ' ')
			continue;
		bytes[size++] = vector_digit(hex[0]) << 4 |
				vector_digit(hex[1]);
		hex++;
	}
	return size;
}

#endif
