// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * This is the core of recovery.sh, and runs on two hosts at once. It injects
 * faults under verified traffic. It starts no programs, which on the debug
 * kernel would take most of the time. Standard input and descriptor 3 lead to
 * the other host.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ask.h"
#include "harness.h"
#include "traffic.h"
#include "inject.h"

#define TO_PEER 3
#define HOLD_US 1000000
#define PAUSE_US 500000
#define FAULTS_BETWEEN_CHECKS 10
/*
 * These bits stand for an oops, a warning, and a bad page. KASAN also sets the
 * last one.
 */
#define TAINTS (1 << 7 | 1 << 9 | 1 << 5)

static bool is_client;

/* Wait for the other host. Returns whether both say yes. */
static bool agree(bool yes)
{
	char theirs[2];

	EXPECT(dprintf(TO_PEER, "%d\n", !yes) > 0);
	EXPECT(read(STDIN_FILENO, &theirs[0], 1) == 1 &&
	       read(STDIN_FILENO, &theirs[1], 1) == 1);
	if (theirs[0] == '2')
		fail("the other host has failed");
	return yes && theirs[0] == '0';
}

/*
 * Wait until @count has grown by two, since one round may have begun long ago.
 */
static void await_growth(const char *name, const atomic_long *count)
{
	long goal = *count + 2, deadline = now_ms() + case_seconds() * 900;

	while (is_client && *count < goal && !counts->wrong) {
		if (now_ms() > deadline)
			fail("%s have stopped", name);
		usleep(TRAFFIC_PAUSE_US);
	}
}

static void expect_traffic(void)
{
	alarm(2 * case_seconds());
	await_growth("the messages", &counts->messages);
	await_growth("the blocks", &counts->blocks);
	EXPECT(!counts->wrong);
	agree(true);
}

static void for_a_while(const char *fault)
{
	inject("%s", fault);
	usleep(HOLD_US);
	inject("none");
}

static void once(const char *fault)
{
	inject("%s", fault);
}

/*
 * Fail a random RC QP, or its CQ, as @kind says. The object may be gone by
 * then.
 */
static void fail_one(const char *kind)
{
	char *table = ask_lab("ternctl qps %s", own_adapter());
	unsigned int qpn, cqn, chosen = 0, seen = 0;
	char type[16];

	EXPECT(table);
	for (char *row = strtok(table, "\n"); row; row = strtok(NULL, "\n"))
		if (sscanf(row, "%*s %u %15s %*s %*s %*s %u", &qpn, type,
			   &cqn) == 3 &&
		    !strcmp(type, "RC") && !(random() % ++seen))
			chosen = strcmp(kind, "qp") ? cqn : qpn;
	if (chosen)
		ask_lab("ternctl fault %s %s %u", own_adapter(), kind, chosen);
}

/* A new connection for the messages makes sure that there are commands. */
static void refuse_command(const char *unused)
{
	inject("command fail nth=%ld", 1 + random() % 9);
	fail_one("qp");
	usleep(2 * HOLD_US);
	inject("none");
}

static void pull_cable(const char *unused)
{
	EXPECT(ask_lab("lab-link down"));
	usleep(HOLD_US);
	EXPECT(ask_lab("lab-link up"));
}

/* The other faults are those of end_device(). */
static const struct transient_fault {
	const char *name;
	void (*inject)(const char *words);
	const char *words;
	bool can_be_fatal;
} transient_faults[] = {
	{ "lose", for_a_while, "interrupts lose" },
	{ "repeat", for_a_while, "interrupts repeat" },
	{ "late", for_a_while, "events delay=20ms" },
	{ "slow", for_a_while, "command delay=100ms" },
	{ "completions", once, "garbage completions" },
	{ "events", once, "garbage events" },
	{ "qp", fail_one, "qp" },
	{ "cq", fail_one, "cq", true },
	{ "refusal", refuse_command, NULL, true },
	{ "link", pull_cable },
	{ "upgrade", once, "upgrade time=400ms" },
};

/* Returns false if this kernel cannot show the fault. */
static bool inject_fault(const char *fault, bool at_client)
{
	const struct transient_fault *transient = NULL;
	bool shown = true;

	for (size_t i = 0; i < ARRAY_SIZE(transient_faults); i++)
		if (!strcmp(transient_faults[i].name, fault))
			transient = &transient_faults[i];
	alarm(2 * case_seconds());
	/*
	 * Linux's NVMe host cannot lose its device while it reconnects; see
	 * known-flaws.md.
	 */
	if (at_client && (!transient || transient->can_be_fatal))
		await_growth("the blocks", &counts->blocks);
	if (at_client == is_client && transient) {
		await_device();
		transient->inject(transient->words);
		usleep(PAUSE_US);
	} else if (at_client == is_client) {
		shown = end_device(fault);
	}
	EXPECT(!counts->wrong);
	EXPECT_EQ(atol(first_line("/proc/sys/kernel/tainted")) & TAINTS, 0);
	return agree(shown);
}

/* Traffic must flow only now and then, so that most faults meet a recovery. */
static void soak(char **faults, size_t count, long seconds)
{
	/* Both hosts draw the same random numbers. */
	unsigned short state[3] = { 0, test_seed(), test_seed() >> 16 };
	long start = now_ms(), injected = 0;

	while (agree(now_ms() < start + seconds * 1000)) {
		const char *fault = faults[nrand48(state) % count];
		bool at_client = erand48(state) < 0.5;

		if (is_client)
			fprintf(stderr, "# %ld s: %s at the %s\n",
				(now_ms() - start) / 1000, fault,
				at_client ? "client" : "server");
		if (inject_fault(fault, at_client) &&
		    !(++injected % FAULTS_BETWEEN_CHECKS))
			expect_traffic();
	}
	expect_traffic();
	if (is_client)
		fprintf(stderr, "# %ld faults, %ld messages, %ld blocks\n",
			injected, counts->messages, counts->blocks);
}

static void inject_faults(const void *unused)
{
	char *faults[32], *list = getenv("TERN_FAULTS");
	long seconds = setting("TERN_SOAK_SECONDS", 0);
	size_t count = 0;

	while (list && count < ARRAY_SIZE(faults))
		faults[count++] = strsep(&list, ",");
	EXPECT(count);
	expect_traffic();
	if (seconds)
		soak(faults, count, seconds);
	for (size_t i = 0; !seconds && i < 2 * count; i++) {
		if (!inject_fault(faults[i / 2], i % 2))
			skip("the kernel cannot show this fault");
		expect_traffic();
	}
}

static void run_traffic_and_faults(const void *unused)
{
	pid_t workers[2];
	int status;

	counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	EXPECT(counts != MAP_FAILED);
	alarm(0);
	workers[0] = spawn(is_client ? send_messages : serve_messages,
			   getenv("TARGET"));
	workers[1] = is_client ? spawn(store_blocks, NULL) : 0;
	status = await_exit(spawn(inject_faults, NULL));
	if (status && status != KSFT_SKIP)
		dprintf(TO_PEER, "2\n");
	alarm(case_seconds());
	counts->stopping = true;
	for (int i = 0; i <= is_client; i++)
		EXPECT_EQ(await_exit(workers[i]), 0);
	EXPECT(!counts->wrong);
	exit(status);
}

int main(int argc, char **argv)
{
	static const struct test_case only = { "faults under traffic",
					       run_traffic_and_faults };

	is_client = !strcmp(getenv("ROLE") ?: "", "client");
	return run_cases(&only, 1, argc, argv);
}
