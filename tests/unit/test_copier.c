// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The threads that share long copies. ThreadSanitizer runs this too. */
#include <stdlib.h>
#include <unistd.h>

#include "guest.h"

#define SIZE (1 << 20)
#define ROUNDS 40

static struct guest *const one = &guests[0], *const two = &guests[1];

static void fill(u8 *bytes, size_t size, u64 *seed)
{
	for (size_t i = 0; i < size; i += 61)
		bytes[i] = next_random(seed);
}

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

			fill(from, total, &seed);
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

static void long_writes_and_reads_arrive_whole(void **state)
{
	u64 local = guest_alloc(one, SIZE), remote = guest_alloc(two, SIZE);
	u32 key = make_mr(two, remote, SIZE, ALL_RIGHTS);
	struct test_qp from, to;
	u64 seed = test_seed(2);

	copier_start(&fabric.engines.copier, 3);
	connect_pair(&from, &to);
	for (int round = 0; round < ROUNDS; round++) {
		u32 length = next_random(&seed) % SIZE;
		bool read = round % 2;

		fill(read ? host(two, remote) : host(one, local), length,
		     &seed);
		post_rdma(&from, read, local, length, remote, key);
		run_for(0);
		expect_cqe(&from, 0);
		assert_int_equal(
			memcmp(host(one, local), host(two, remote), SIZE), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_has_landed_after_the_flush),
		ROCE_TEST(long_writes_and_reads_arrive_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
