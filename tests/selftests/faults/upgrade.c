// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The real adapter can be upgraded while it runs. It then drops doorbells, acts
 * on their records afterwards, and may be slow to answer a command.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "ask.h"
#include "inject.h"
#include "rig.h"

#define ARMS 5000
#define LATE_SECONDS 4

static struct rig rig;
static struct end *const b = &rig.b;

static void need_base_adapter(void)
{
	if (has_feature(~0UL))
		skip("this concerns only a base adapter");
}

static void requests_and_events(const void *data)
{
	rig_connect(&rig, PAGE);
	for (int round = 0; round < 5; round++) {
		long dropped = ternd_counter("faults_injected");

		/* The stock provider's CQ needs a first arm; see known-flaws.md. */
		if (!round && !has_own_provider())
			EXPECT(!ibv_req_notify_cq(b->cq, false));
		inject("upgrade time=500ms");
		EXPECT(!ibv_req_notify_cq(b->cq, false));
		expect_traffic(&rig);
		expect_cq_event(b);
		EXPECT(ternd_counter("faults_injected") > dropped);
		expect_no_completion(b);
		EXPECT(!is_readable(b->channel->fd, 0));
	}
}

static void cq_that_was_never_armed(const void *data)
{
	need_own_provider();
	rig_connect(&rig, PAGE);
	inject("upgrade time=1ms");
	expect_traffic(&rig);
	EXPECT(!ibv_req_notify_cq(b->cq, false));
	expect_traffic(&rig);
	expect_cq_event(b);
}

static void *arm_often(void *unused)
{
	for (int i = 0; i < ARMS; i++)
		EXPECT(!ibv_req_notify_cq(b->cq, false));
	return NULL;
}

/* A base adapter counts each arm that reaches it out of order. */
static void two_threads_arm(const void *data)
{
	long unproven = ternd_counter("unproven");
	pthread_t other;

	need_base_adapter();
	rig_connect(&rig, PAGE);
	EXPECT(!pthread_create(&other, NULL, arm_often, NULL));
	arm_often(NULL);
	EXPECT(!pthread_join(other, NULL));
	EXPECT_EQ(ternd_counter("unproven"), unproven);
	expect_traffic(&rig);
	expect_cq_event(b);
}

static void restore_timeout(void)
{
	restore_command_timeout();
}

static void late_heartbeat(const void *data)
{
	long injected = ternd_counter("faults_injected"), end;

	need_base_adapter();
	rig_connect(&rig, PAGE);
	shorten_command_timeout();
	atexit(restore_timeout);
	inject("command delay=%ds kind=query-firmware nth=1", LATE_SECONDS);
	while (ternd_counter("faults_injected") == injected)
		expect_traffic(&rig);
	for (end = now_ms() + (LATE_SECONDS + 1) * 1000; now_ms() < end;
	     usleep(10000))
		expect_traffic(&rig);
	expect_no_async();
	rig_destroy(&rig);
}

static const struct test_case cases[] = {
	{ "requests and events come through an upgrade", requests_and_events },
	{ "a CQ's first arm follows an upgrade", cq_that_was_never_armed },
	{ "two threads arm one CQ in order", two_threads_arm },
	{ "a late heartbeat does not reset a busy adapter", late_heartbeat },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
