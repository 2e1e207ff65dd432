// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>
#include <stdlib.h>

#include "base/support.h"

void run_scheduler(struct sched *sched, u64 nanoseconds)
{
	u64 end = sched->now + nanoseconds, next = sched->now;

	while (next <= end)
		next = sched_run(sched, next);
	sched->now = end;
}

u32 next_random(u64 *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

u64 test_seed(u64 otherwise)
{
	const char *chosen = getenv("TERN_SEED");
	u64 seed = chosen ? strtoull(chosen, NULL, 0) : otherwise;

	printf("# TERN_SEED=%llu\n", seed);
	fflush(stdout);
	return seed;
}

void put32(u8 *bytes, u32 value)
{
	for (int i = 0; i < 4; i++)
		bytes[i] = value >> 8 * i;
}

void put64(u8 *bytes, u64 value)
{
	put32(bytes, value);
	put32(bytes + 4, value >> 32);
}

u32 get_be32(const u8 *bytes)
{
	return (u32)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

size_t parse_hex(u8 *bytes, const char *hex)
{
	size_t size = 0;
	int used;

	while (sscanf(hex, " %2hhx%n", &bytes[size], &used) == 1) {
		hex += used;
		size++;
	}
	return size;
}

void expect_bytes(const u8 *bytes, const char *hex)
{
	u8 expected[512];

	assert_memory_equal(bytes, expected, parse_hex(expected, hex));
}

void fill_sparsely(u8 *bytes, size_t size, u64 *seed)
{
	for (size_t i = 0; i < size; i += 61)
		bytes[i] = next_random(seed);
}
