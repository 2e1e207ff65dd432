// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <ifaddrs.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ask.h"
#include "harness.h"

#define CASE_SECONDS 300

enum mode device_mode;
struct sockaddr_in device_address;

static char device_path[256];
static const char *case_name;
static int case_number;

void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	printf("# ");
	vprintf(format, args);
	printf("\n");
	va_end(args);
	exit(EXIT_FAILURE);
}

void skip(const char *reason)
{
	if (case_name)
		printf("ok %d %s # SKIP %s\n", case_number, case_name, reason);
	else
		printf("1..0 # SKIP %s\n", reason);
	exit(KSFT_SKIP);
}

void expect_equal(long long actual, long long expected, const char *file,
		  int line, const char *text)
{
	if (actual != expected)
		fail("%s:%d: %s is %lld, not %lld", file, line, text, actual,
		     expected);
}

long now_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

const char *first_line(const char *path)
{
	FILE *file = fopen(path, "r");
	static char line[256];

	if (!file || !fgets(line, sizeof(line), file))
		line[0] = '\0';
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return line;
}

bool write_line(const char *path, const char *line)
{
	int file = open(path, O_WRONLY);
	bool written = dprintf(file, "%s\n", line) > 0;

	close(file);
	return written;
}

const char *device_file(const char *format, ...)
{
	static char path[512];
	int length = snprintf(path, sizeof(path), "%s/", device_path);
	va_list args;

	va_start(args, format);
	vsnprintf(path + length, sizeof(path) - length, format, args);
	va_end(args);
	return path;
}

long port_counter(const char *name)
{
	const char *text;

	/* sysfs keeps the values for 10 ms. */
	usleep(30000);
	text = first_line(device_file("ports/1/hw_counters/%s", name));
	EXPECT(*text);
	return atol(text);
}

bool has_feature(unsigned long feature)
{
	return strtoul(first_line(device_file("features")), NULL, 0) & feature;
}

void need_feature(unsigned long feature)
{
	if (!has_feature(feature))
		skip("the adapter lacks this extension");
}

long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);
	char *end;
	long value;

	if (!text || !*text)
		return otherwise;
	errno = 0;
	value = strtol(text, &end, 10);
	if (errno || end == text || end[strspn(end, " \t\r\n")] || value < 0)
		fail("%s must be a whole number, not '%s'", name, text);
	return value;
}

long test_seed(void)
{
	return setting("TERN_SEED", 1);
}

bool is_minimal(void)
{
	return setting("TERN_MINIMAL", 0);
}

const char *device_name(void)
{
	return strrchr(device_path, '/') + 1;
}

int shell(const char *format, ...)
{
	char command[512];
	int length, status;
	va_list args;

	va_start(args, format);
	length = vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	EXPECT(length < (int)sizeof(command));
	status = system(command);
	if (!WIFEXITED(status))
		fail("a signal ended '%s'", command);
	return WEXITSTATUS(status);
}

long case_seconds(void)
{
	return setting("TERN_CASE_SECONDS", CASE_SECONDS);
}

pid_t spawn(void (*function)(const void *data), const void *data)
{
	pid_t child = fork();

	EXPECT(child >= 0);
	if (child)
		return child;
	alarm(case_seconds());
	function(data);
	exit(EXIT_SUCCESS);
}

int await_exit(pid_t child)
{
	int status;

	EXPECT(waitpid(child, &status, 0) == child);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	printf("# %s\n", strsignal(WTERMSIG(status)));
	return EXIT_FAILURE;
}

bool kernel_is_before(const char *release)
{
	struct utsname system;

	EXPECT(!uname(&system));
	return strverscmp(system.release, release) < 0;
}

/* In iWARP mode, the sysfs of older kernels does not name the netdev. */
void find_netdev(char netdev[IFNAMSIZ])
{
	char command[512];
	FILE *links;

	snprintf(netdev, IFNAMSIZ, "%s",
		 first_line(device_file("ports/1/gid_attrs/ndevs/0")));
	if (*netdev)
		return;
	snprintf(command, sizeof(command),
		 "rdma link | sed -n 's,^link %s/1 .* netdev ,,p'",
		 device_name());
	links = popen(command, "r");
	EXPECT(links);
	if (fscanf(links, "%15s", netdev) != 1)
		skip("the device has no netdev");
	pclose(links);
}

static enum mode find_mode(void)
{
	if (strstr(first_line(device_file("node_type")), "RNIC"))
		return IWARP;
	return access(device_file("ports/1/hw_counters/qp1_sent"), F_OK) ?
		       ROCE :
		       COMPAT;
}

static void find_device(void)
{
	const char *name = getenv("TERN_DEV");
	char netdev[IFNAMSIZ];
	struct ifaddrs *addresses;
	glob_t found;

	snprintf(device_path, sizeof(device_path), "/sys/class/infiniband/%s",
		 name ?: "*");
	if (glob(device_path, 0, NULL, &found))
		skip("there is no such RDMA device");
	snprintf(device_path, sizeof(device_path), "%s", found.gl_pathv[0]);
	globfree(&found);
	device_mode = find_mode();

	find_netdev(netdev);
	EXPECT(!getifaddrs(&addresses));
	for (struct ifaddrs *a = addresses; a; a = a->ifa_next)
		if (a->ifa_addr && a->ifa_addr->sa_family == AF_INET &&
		    !strcmp(a->ifa_name, netdev) && !device_address.sin_family)
			device_address = *(struct sockaddr_in *)a->ifa_addr;
	freeifaddrs(addresses);
	if (!device_address.sin_family)
		skip("the device's netdev has no IPv4 address");
}

static bool is_chosen(const struct test_case *test, int argc, char **argv)
{
	const char *except = getenv("TERN_EXCEPT");

	if ((test->mode && !(test->mode & device_mode)) ||
	    (except && *except && strstr(test->name, except)))
		return false;
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], test->name))
			return true;
	return argc == 1;
}

/* run_selftests.sh keeps in this file how high ternd's count may be. */
static int run_forger(const struct test_case *test, const char *allowance)
{
	long allowed = atol(first_line(allowance)) - ternd_counter("unproven");
	int status = await_exit(spawn(test->run, test->data));

	EXPECT_EQ(shell("echo %ld >%s", allowed + ternd_counter("unproven"),
			allowance),
		  0);
	return status;
}

static bool run_case(const struct test_case *test)
{
	const char *allowance = getenv("TERN_UNPROVEN_FILE");
	int status;

	case_number++;
	case_name = test->name;
	if (test->forges_doorbells && allowance)
		status = run_forger(test, allowance);
	else
		status = await_exit(spawn(test->run, test->data));
	if (status == KSFT_SKIP)
		return true;
	printf("%sok %d %s\n", status ? "not " : "", case_number, test->name);
	return !status;
}

/* A mistyped name must not look like a case that does not apply. */
static void expect_case(const struct test_case *cases, size_t count,
			const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(cases[i].name, name))
			return;
	fail("there is no case '%s'", name);
}

int run_cases(const struct test_case *cases, size_t count, int argc,
	      char **argv)
{
	bool ok = true;

	setlinebuf(stdout);
	printf("TAP version 13\n");
	for (int i = 1; i < argc; i++)
		expect_case(cases, count, argv[i]);
	/*
	 * Each case is forked from here, so it draws the same numbers when run
	 * alone.
	 */
	printf("# TERN_SEED=%ld\n", test_seed());
	srandom(test_seed());
	srand48(test_seed());
	find_device();
	for (size_t i = 0; i < count; i++)
		if (is_chosen(&cases[i], argc, argv))
			ok &= run_case(&cases[i]);
	if (!case_number)
		skip("no case applies to this device");
	printf("1..%d\n", case_number);
	return !ok;
}
