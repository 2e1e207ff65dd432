/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Big-endian headers, described by tables. */
#ifndef TERND_BASE_FIELDS_H
#define TERND_BASE_FIELDS_H

#include <string.h>

#include "base/util.h"

/**
 * struct field - One field of a header. A table of fields ends in zeroes.
 * @traits: The field is present if the header has one of these.
 * @wire_size: Its bytes on the wire.
 * @offset: The offset of its member in the decoded structure.
 * @size: The size of that member.
 */
struct field {
	u16 traits;
	u8 wire_size;
	u8 offset, size;
};

#define FIELD_OF(type, traits, member, bytes)    \
	{ traits, bytes, offsetof(type, member), \
	  sizeof(((type *)NULL)->member) }

/* A member's bytes are then the first bytes of its value as a u64. */
static_assert(__BYTE_ORDER == __LITTLE_ENDIAN);

static inline u8 *put_be(u8 *bytes, u64 value, size_t size)
{
	for (size_t i = size; i--; value >>= 8)
		bytes[i] = value;
	return bytes + size;
}

static inline u64 get_be(const u8 *bytes, size_t size)
{
	u64 value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static inline size_t fields_size(const struct field *field, unsigned int traits)
{
	size_t size = 0;

	for (; field->traits; field++)
		if (traits & field->traits)
			size += field->wire_size;
	return size;
}

/* This function and the next return the end of the fields. */
static inline u8 *fields_write(const struct field *field, unsigned int traits,
			       const void *object, u8 *at)
{
	for (; field->traits; field++) {
		u64 value = 0;

		if (!(traits & field->traits))
			continue;
		memcpy(&value, (const u8 *)object + field->offset, field->size);
		at = put_be(at, value, field->wire_size);
	}
	return at;
}

static inline const u8 *fields_read(const struct field *field,
				    unsigned int traits, void *object,
				    const u8 *at)
{
	for (; field->traits; field++) {
		u64 value;

		if (!(traits & field->traits))
			continue;
		value = get_be(at, field->wire_size);
		memcpy((u8 *)object + field->offset, &value, field->size);
		at += field->wire_size;
	}
	return at;
}

#endif
