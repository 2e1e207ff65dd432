// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>

#include "harness.h"
#include "traffic.h"

struct traffic_counts *counts;

static uint64_t pattern(uint64_t seed, size_t index)
{
	return (seed << 20 | index) * 0x9e3779b97f4a7c15;
}

void fill_pattern(uint64_t *words, size_t count, uint64_t seed)
{
	for (size_t i = 0; i < count; i++)
		words[i] = pattern(seed, i);
}

void verify_pattern(const uint64_t *words, size_t count, uint64_t seed)
{
	for (size_t i = 0; i < count; i++) {
		if (words[i] == pattern(seed, i))
			continue;
		counts->wrong++;
		fprintf(stderr, "# word %zu of %zu is wrong\n", i, count);
		fail("wrong data");
	}
}
