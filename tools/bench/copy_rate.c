// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Print the host's memcpy() rate between two buffers of 1 MiB, in MiB/s. */
#include <stdio.h>
#include <string.h>

#include "common.h"

#define MIB (1 << 20)
#define COPIES 4000
#define ROUNDS 5

static _Alignas(4096) char source[MIB], target[MIB];

int main(void)
{
	double best = 0;

	memset(source, 1, sizeof(source));
	for (int round = 0; round < ROUNDS; round++) {
		double start = seconds(), rate;

		for (int i = 0; i < COPIES; i++) {
			memcpy(target, source, MIB);
			/* Keep the compiler from dropping the copy. */
			__asm__ volatile(""
					 :
					 : "r"(target), "r"(source)
					 : "memory");
		}
		rate = COPIES / (seconds() - start);
		best = rate > best ? rate : best;
	}
	printf("%.0f\n", best);
	return 0;
}
