// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Messages that several threads copy. ThreadSanitizer runs this too. */
#include "device/guest.h"

#define SIZE (1 << 20)
#define ROUNDS 40

static struct guest *const one = &guests[0], *const two = &guests[1];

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

		fill_sparsely(read ? host(two, remote) : host(one, local),
			      length, &seed);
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
		ROCE_TEST(long_writes_and_reads_arrive_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
