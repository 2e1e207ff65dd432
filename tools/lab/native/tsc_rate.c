// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Print the rate, in kHz, of the TSC that QEMU emulates on this host. */

#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define NS_PER_MS 1000000
#define INTERVAL_MS 20
#define READINGS 100

struct reading {
	uint64_t ticks;
	uint64_t ns;
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL * NS_PER_MS + now.tv_nsec;
}

/* QEMU passes the TSC of an x86 host on, and counts nanoseconds on arm64. */
static uint64_t now_ticks(void)
{
#ifdef __x86_64__
	return __builtin_ia32_rdtsc();
#else
	return now_ns();
#endif
}

/*
 * A busy host may preempt us between the two clocks. Of many readings, the one
 * that took the least time was not disturbed.
 */
static struct reading read_both_clocks(void)
{
	uint64_t shortest = UINT64_MAX;
	struct reading best = {};

	for (int i = 0; i < READINGS; i++) {
		uint64_t before = now_ns();
		uint64_t ticks = now_ticks();
		uint64_t taken = now_ns() - before;

		if (taken < shortest) {
			shortest = taken;
			best.ticks = ticks;
			best.ns = before + taken / 2;
		}
	}
	return best;
}

int main(void)
{
	const struct timespec interval = { .tv_nsec = INTERVAL_MS * 1L *
						      NS_PER_MS };
	struct reading first, last;

	first = read_both_clocks();
	nanosleep(&interval, NULL);
	last = read_both_clocks();
	printf("%.0f\n", (double)(last.ticks - first.ticks) * NS_PER_MS /
				 (double)(last.ns - first.ns));
	return 0;
}
