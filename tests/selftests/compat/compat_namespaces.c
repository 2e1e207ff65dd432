// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A namespace must not fail because its ports cannot be reserved. */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness.h"

#define FAIL_NTH "/proc/self/fail-nth"
#define FAILSLAB "/sys/kernel/debug/failslab/"
#define FIRST_PORT 30608
#define PORTS 16
/* The 16 sockets take several allocations each, so this cannot miss them. */
#define STRIDE 13

enum outcome {
	NOT_OUR_ALLOCATION = 10,
	PORT_LEFT_FREE
};

static void make_namespace(const void *nth)
{
	struct sockaddr_in any = { .sin_family = AF_INET };
	int fail_nth = open(FAIL_NTH, O_WRONLY);
	bool failed;

	EXPECT(write(fail_nth, nth, strlen(nth)) > 0);
	failed = unshare(CLONE_NEWNET);
	EXPECT(write(fail_nth, "0", 1) > 0);
	for (int port = FIRST_PORT; !failed && port < FIRST_PORT + PORTS;
	     port++) {
		any.sin_port = htons(port);
		if (!bind(socket(AF_INET, SOCK_STREAM, 0),
			  (struct sockaddr *)&any, sizeof(any)))
			exit(PORT_LEFT_FREE);
	}
	exit(NOT_OUR_ALLOCATION);
}

/* Fail one allocation after another, until one of them was for a reservation. */
static void without_memory(const void *data)
{
	int outcome;
	char nth[16];

	if (!write_line(FAILSLAB "ignore-gfp-wait", "N") ||
	    !write_line(FAILSLAB "verbose", "0"))
		skip("the kernel cannot fail allocations");
	for (int count = 1;; count += STRIDE) {
		snprintf(nth, sizeof(nth), "%d", count);
		outcome = await_exit(spawn(make_namespace, nth));
		if (outcome != NOT_OUR_ALLOCATION)
			break;
	}
	EXPECT_EQ(outcome, PORT_LEFT_FREE);
}

int main(int argc, char **argv)
{
	static const struct test_case only = {
		"a namespace is made although a reservation fails",
		without_memory, NULL, COMPAT
	};

	return run_cases(&only, 1, argc, argv);
}
