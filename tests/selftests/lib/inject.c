// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <infiniband/verbs.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ask.h"
#include "harness.h"
#include "inject.h"

#define DRIVER "/sys/bus/pci/drivers/tern"
#define COMMAND_TIMEOUT "/sys/module/tern/parameters/command_timeout"
#define POLL_PERIOD_US 100000

/* These describe the device that await_device() saw last. */
static char pci_function[PATH_MAX];
static ino_t identity;

static void end_faults(void)
{
	ask_lab("ternctl fault %s none", own_adapter());
}

void inject(const char *format, ...)
{
	const char *adapter = own_adapter();
	static bool will_end;
	char words[128];
	va_list args;

	va_start(args, format);
	vsnprintf(words, sizeof(words), format, args);
	va_end(args);
	will_end = will_end || !atexit(end_faults);
	EXPECT(ask_lab("ternctl fault %s %s", adapter, words));
}

static char usual_timeout[16];

void shorten_command_timeout(void)
{
	snprintf(usual_timeout, sizeof(usual_timeout), "%s",
		 first_line(COMMAND_TIMEOUT));
	EXPECT(write_line(COMMAND_TIMEOUT, "1"));
}

bool restore_command_timeout(void)
{
	return write_line(COMMAND_TIMEOUT, usual_timeout);
}

static ino_t current_identity(void)
{
	struct stat folder;

	return stat(device_file("."), &folder) ? 0 : folder.st_ino;
}

/* Returns NULL if the device under test is absent or cannot be opened. */
static struct ibv_context *try_to_open(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (int i = 0; devices && devices[i]; i++)
		if (!strcmp(devices[i]->name, device_name()))
			context = ibv_open_device(devices[i]);
	if (devices)
		ibv_free_device_list(devices);
	return context;
}

static bool can_be_used(void)
{
	struct ibv_context *context = try_to_open();
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;

	if (pd)
		ibv_dealloc_pd(pd);
	if (context)
		ibv_close_device(context);
	return pd;
}

static bool device_works(void)
{
	identity = current_identity();
	if (!strstr(first_line(device_file("ports/1/state")), "ACTIVE") ||
	    !realpath(device_file("device"), pci_function))
		return false;
	return can_be_used() && identity == current_identity();
}

/* The case's alarm bounds the waits. */
void await_device(void)
{
	while (!device_works())
		usleep(POLL_PERIOD_US);
	/*
	 * The kernel announces a netdev's new carrier up to a second late, and a
	 * later case would get the port's event. Reading the carrier announces it.
	 */
	shell("cat /sys/class/net/*/carrier >/dev/null 2>&1");
}

static void await_end(void)
{
	while (current_identity() == identity)
		usleep(POLL_PERIOD_US);
}

/* Let the driver's heartbeat meet a fault, or the command that @ask sends. */
static void time_out(const char *fault, void (*ask)(void))
{
	shorten_command_timeout();
	inject("%s", fault);
	if (ask)
		ask();
	await_end();
	EXPECT(restore_command_timeout());
}

static void ask_for_cq(void)
{
	struct ibv_context *context = try_to_open();

	if (!context)
		return;
	ibv_create_cq(context, 1, NULL, NULL, 0);
	ibv_close_device(context);
}

/* A base adapter that is completing work is not reset for a heartbeat alone. */
static bool drop_command(const char *unused)
{
	if (has_feature(~0UL))
		time_out("command drop kind=query-firmware nth=1", NULL);
	else
		time_out("command drop kind=create-cq nth=1", ask_for_cq);
	return true;
}

static bool freeze(const char *fault)
{
	time_out(fault, NULL);
	return true;
}

static bool vanish(const char *fault)
{
	inject("%s", fault);
	await_end();
	inject("none");
	return true;
}

static bool reset_function(const char *unused)
{
	char path[PATH_MAX + sizeof("/reset")];

	snprintf(path, sizeof(path), "%s/reset", pci_function);
	EXPECT(write_line(path, "1"));
	return true;
}

static bool pci_error(const char *unused)
{
	if (access("/sys/bus/pci_express/drivers/aer", F_OK))
		return false;
	EXPECT(ask_lab("lab-fault pci-error"));
	return true;
}

static bool rebind(const char *unused)
{
	EXPECT(write_line(DRIVER "/unbind", basename(pci_function)));
	EXPECT(write_line(DRIVER "/bind", basename(pci_function)));
	return true;
}

static bool run(const char *command)
{
	EXPECT_EQ(shell("%s", command), 0);
	return true;
}

static bool suspend_devices(const char *unused)
{
	/* Before Linux 6.8 a suspend resets the virtio device that holds the root. */
	if (kernel_is_before("6.8") ||
	    !write_line("/sys/power/pm_test", "devices"))
		return false;
	EXPECT(write_line("/sys/module/suspend/parameters/pm_test_delay", "1"));
	EXPECT(write_line("/sys/power/state", "freeze"));
	return true;
}

static const struct ending {
	const char *name;
	bool (*provoke)(const char *words);
	const char *words;
} endings[] = {
	{ "timeout", drop_command },
	{ "freeze", freeze, "freeze" },
	{ "vanish", vanish, "vanish" },
	{ "reset", reset_function },
	{ "pci-error", pci_error },
	{ "unbind", rebind },
	{ "rmmod", run, "rmmod tern && modprobe tern" },
	{ "unplug", run, "lab-plug out && lab-plug in" },
	{ "suspend", suspend_devices },
};

bool end_device(const char *fault)
{
	const struct ending *ending = endings;

	own_adapter();
	while (strcmp(ending->name, fault) != 0)
		if (++ending == endings + ARRAY_SIZE(endings))
			fail("there is no fault '%s'", fault);
	await_device();
	if (!ending->provoke(ending->words))
		return false;
	await_end();
	await_device();
	return true;
}

void expect_nothing_left(void)
{
	long deadline = now_ms() + WAIT_MS;

	while (shell(
		"qps=$(ternctl qps %s && rdma resource show qp) && ! echo \"$qps\" | grep -q ' RC '",
		own_adapter()))
		EXPECT(now_ms() < deadline);
}
