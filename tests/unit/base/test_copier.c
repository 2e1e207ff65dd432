// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The threads that share long copies. ThreadSanitizer runs this too. */
#include <stdlib.h>
#include <unistd.h>

#include "base/copier.h"
#include "base/support.h"

#define SIZE (1 << 20)
#define ROUNDS 40

/* Some rounds have more pieces than a batch, and some find the helpers asleep. */
static void every_byte_has_landed_after_the_flush(void **state)
{
	static u8 from[SIZE], to[SIZE + 1];
	static struct copier copier;
	u64 seed = test_seed(1);

	for (unsigned int helpers = 0; helpers < COPIER_MAX_THREADS;
	     helpers++) {
		copier_start(&copier, helpers);
		for (int round = 0; round < ROUNDS / 4; round++) {
			size_t total = next_random(&seed) % SIZE & ~7, size;

			fill_sparsely(from, total, &seed);
			to[total] = ~from[total];
			for (size_t at = 0; at < total; at += size) {
				size = next_random(&seed) % (512 << round);
				size = MIN(size & ~7, total - at);
				copier_add(&copier,
					   (struct piece){ to + at, from + at,
							   size });
			}
			copier_flush(&copier);
			assert_int_equal(memcmp(to, from, total), 0);
			assert_int_not_equal(to[total], from[total]);
			usleep(round % 2 * 1000);
		}
		copier_stop(&copier);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_has_landed_after_the_flush),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
