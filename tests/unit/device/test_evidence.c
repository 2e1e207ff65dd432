// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The base adapter counts what no known driver sends, and nothing else. */
#include "device/guest.h"

#define ARM (1ULL << 31)

static struct guest *const one = &guests[0];
static struct test_qp a, b;

/* Returns how much has been counted since the last call. */
static u64 findings(void)
{
	u64 *counter = &one->adapter->node.counters[COUNT_UNPROVEN],
	    count = *counter;

	*counter = 0;
	return count;
}

static u64 findings_in(u32 code, const char *body)
{
	u8 command[128] = {};

	findings();
	parse_hex(command + 8, body);
	run_command(one, code, command);
	return findings();
}

static u64 findings_at(u64 offset, u64 value)
{
	findings();
	ring(one, offset, value);
	return findings();
}

/* The tests' guest has a smaller AEQ and CEQ than any driver. */
static void odd_event_queues(void **state)
{
	assert_int_equal(findings(), 2);
	assert_int_equal(findings_in(0x100, "00000000 01000000 02 02 0c 01"),
			 0);
	assert_int_equal(findings_in(0x100, "00000000 01000000 04 03 0c 01"),
			 1);
}

static void commands_of_another_mode_or_level(void **state)
{
	assert_int_equal(findings_in(0x102, ""), 0);
	assert_int_equal(findings_in(17, "01000000"), 1);
	assert_int_equal(findings_in(0x200, ""), 1);
}

static void changes_of_state(void **state)
{
	connect_pair(&a, &b);
	assert_int_equal(a.qpn, 2);
	assert_int_equal(findings_in(3, "02000002"), 1);
	assert_int_equal(findings_in(3, "02001003"), 1);
	assert_int_equal(findings_in(3, "02000005"), 0);
	assert_int_equal(findings_in(3, "02000005"), 1);
	assert_int_equal(findings_in(3, "02000000"), 1);
	assert_int_equal(findings_in(3, "07000005"), 1);
}

static void a_qp_is_stopped_before_it_is_destroyed(void **state)
{
	a = make_qp(one, 0, 0);
	b = make_qp(one, 0, 0);
	assert_int_equal(findings_in(2, "02000000"), 1);
	assert_int_equal(findings_in(3, "03000005"), 0);
	assert_int_equal(findings_in(2, "03000000"), 0);
	assert_int_equal(findings_in(2, "03000000"), 1);
}

/* The known drivers go on to destroy a QP whose stop has been refused. */
static void a_refused_command_counts_as_sent(void **state)
{
	struct command_fault *fault = &one->adapter->faults.rules.command;

	a = make_qp(one, 0, 0);
	fault->action = COMMAND_FAIL;
	assert_int_equal(findings_in(3, "02000005"), 0);
	assert_int_equal(findings_in(3, "02000005"), 0);
	assert_int_equal(findings_in(3, "02000003"), 1);
	assert_int_equal(findings_in(3, "02000005"), 0);
	fault->action = COMMAND_RUN;
	assert_int_equal(findings_in(2, "02000000"), 0);
}

#define ONE_PAGE "00000000 01000000 00100000 01000060 00000000 01000000"

static void fields_of_an_mr(void **state)
{
	assert_int_equal(findings_in(8, "05000080 04500000" ONE_PAGE), 0);
	assert_int_equal(findings_in(8, "06000080 08500000" ONE_PAGE), 1);
	assert_int_equal(findings_in(8, "07000000 04500000" ONE_PAGE), 1);
	assert_int_equal(findings_in(8, "08000080 05500000" ONE_PAGE), 1);
}

static void doorbells(void **state)
{
	const u64 number = 2ULL << 32;

	a = make_qp(one, 0, 0);
	assert_int_equal(findings_at(0x5f000, number), 0);
	assert_int_equal(findings_at(0x5f000, number | 1 << 20), 1);
	assert_int_equal(findings_at(0x61000, number | 1), 0);
	assert_int_equal(findings_at(0x61040, number | 2), 0);
	assert_int_equal(findings_at(0x61020, number | 3), 1);
	assert_int_equal(findings_at(0x61000, number | 5), 1);
	assert_int_equal(findings_at(0x79000, number | ARM), 0);
	assert_int_equal(findings_at(0x79010, 1ULL << 56 | number | ARM), 0);
	assert_int_equal(findings_at(0x79000, 1ULL << 56 | number | ARM), 1);
	assert_int_equal(findings_at(0x79000, 2ULL << 56 | number), 1);
	assert_int_equal(findings_at(0x108, ARM), 0);
	assert_int_equal(findings_at(0x108, 0), 1);
}

static void the_extended_adapter_counts_nothing(void **state)
{
	assert_int_equal(findings(), 0);
	assert_int_equal(findings_in(2, "02000000"), 0);
	assert_int_equal(findings_at(0x108, 0), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BASE_TEST(odd_event_queues),
		BASE_TEST(commands_of_another_mode_or_level),
		BASE_TEST(changes_of_state),
		BASE_TEST(a_qp_is_stopped_before_it_is_destroyed),
		BASE_TEST(a_refused_command_counts_as_sent),
		BASE_TEST(fields_of_an_mr),
		BASE_TEST(doorbells),
		IWARP_TEST(the_extended_adapter_counts_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
