// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <kunit/test.h>

#include "transitions.c"

/*
 * A row for each old state and a column for each new one, both in the order
 * RESET, INIT, RTR, RTS, SQD, SQE, ERR. A digit is the state in the command,
 * 'n' is a change without a command, '=' no change, and '.' a refusal.
 */
static void expect_table(struct kunit *test,
			 typeof(tern_roce_transition) *transition,
			 const char *const *rows)
{
	for (int from = 0; from < NR_STATES; from++) {
		char row[NR_STATES + 1] = ".......";

		for (int to = 0; to < NR_STATES; to++) {
			struct tern_transition t = transition(from, to, false);

			if (t.flags & TERN_COMMAND)
				row[to] = '0' + t.code;
			else if (t.flags & TERN_ALLOWED)
				row[to] = t.flags & TERN_ENTERS ? 'n' : '=';
		}
		KUNIT_EXPECT_STREQ(test, row, rows[from]);
	}
	KUNIT_EXPECT_EQ(test, transition(0, NR_STATES, false).flags, 0);
	KUNIT_EXPECT_EQ(test, transition(-1, 0, false).flags, 0);
}

static void roce_table(struct kunit *test)
{
	static const char *const rows[] = {
		"01....6", "012...6", "0..3..6", "0..34.6",
		"0..34.6", "0..3..6", "0.....6",
	};

	expect_table(test, tern_roce_transition, rows);
}

static void iwarp_table(struct kunit *test)
{
	static const char *const rows[] = {
		"nnn2=.5", "nnn2=.5", "nnn2=.5", ".===345",
		"nn..=.5", "....==n", "....=.=",
	};

	expect_table(test, tern_iwarp_transition, rows);
}

static void compat_table(struct kunit *test)
{
	static const char *const rows[] = {
		"=n....5", ".=2...5", "...n..5", "...=..5",
		".......", ".......", "......=",
	};

	expect_table(test, tern_compat_transition, rows);
}

static void side_effects(struct kunit *test)
{
	for (int i = 0; i < NR_STATES * NR_STATES; i++) {
		int from = i / NR_STATES, to = i % NR_STATES;
		u8 roce = tern_roce_transition(from, to, false).flags;
		u8 iwarp = tern_iwarp_transition(from, to, false).flags;

		KUNIT_EXPECT_EQ(test, !!(roce & TERN_STOPS), to == IB_QPS_ERR);
		KUNIT_EXPECT_EQ(test, !!(roce & TERN_RESTARTS),
				to == IB_QPS_RESET);
		if (iwarp & TERN_COMMAND)
			KUNIT_EXPECT_EQ(test, iwarp & (TERN_STOPS | TERN_BY_CM),
					to == IB_QPS_RTS ? TERN_BY_CM :
							   TERN_STOPS);
	}
}

static struct kunit_case cases[] = { KUNIT_CASE(roce_table),
				     KUNIT_CASE(iwarp_table),
				     KUNIT_CASE(compat_table),
				     KUNIT_CASE(side_effects),
				     {} };

static struct kunit_suite suite = { .name = "tern_transitions",
				    .test_cases = cases };
kunit_test_suite(suite);
