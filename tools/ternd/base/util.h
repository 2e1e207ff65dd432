/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Small things that the kernel has and the C library lacks. */
#ifndef TERND_BASE_UTIL_H
#define TERND_BASE_UTIL_H

#include <sys/param.h>
#include <sys/queue.h>

#include <tern/types.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

static inline u64 join_le32(__le32 high, __le32 low)
{
	return (u64)le32toh(high) << 32 | le32toh(low);
}

#endif
