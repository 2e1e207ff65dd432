/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * This is the harness of the selftests in C. Each case runs in its own process,
 * and is reported in TAP.
 */
#ifndef SELFTEST_HARNESS_H
#define SELFTEST_HARNESS_H

#include <net/if.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KSFT_SKIP 4
#define WAIT_MS 60000

/* These are bits, so that a case can name several. */
enum mode {
	ANY_MODE,
	ROCE = 1,
	IWARP = 2,
	COMPAT = 4,
	/* In these modes a program can connect its QPs by hand. */
	BY_HAND = ROCE | COMPAT,
};

struct test_case {
	const char *name;
	void (*run)(const void *data);
	const void *data;
	enum mode mode; /* The case applies only to these modes. */
	/* What this case writes to doorbell pages is not held against the driver. */
	bool forges_doorbells;
};

/* These describe the device under test, which TERN_DEV can name. */
extern enum mode device_mode;
extern struct sockaddr_in device_address;

/* Arguments choose cases by name. Returns the exit status. */
int run_cases(const struct test_case *cases, size_t count, int argc,
	      char **argv);
_Noreturn void fail(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
_Noreturn void skip(const char *reason);
long now_ms(void);
/*
 * These test for a feature of the extended adapter. need_feature() skips the
 * case if the feature is missing.
 */
bool has_feature(unsigned long feature);
void need_feature(unsigned long feature);
/* TERN_MINIMAL says that the adapter has none of the optional capabilities. */
bool is_minimal(void);
const char *device_name(void);
/*
 * device_file() returns the path of a file of the device, and first_line()
 * returns a file's first line or "". Both return a static buffer.
 */
const char *device_file(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
const char *first_line(const char *path);
bool write_line(const char *path, const char *line);
/*
 * Returns the number in an environment variable, or @otherwise if it is not
 * set.
 */
long setting(const char *name, long otherwise);
/*
 * Returns TERN_SEED, with which run_cases() seeds rand(), random() and
 * mrand48().
 */
long test_seed(void);
/* After this long, an alarm ends a process that spawn() has started. */
long case_seconds(void);
/* Run a shell command. Returns its exit status. */
int shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
/*
 * spawn() runs @function in a child, and await_exit() returns its exit status.
 */
pid_t spawn(void (*function)(const void *data), const void *data);
int await_exit(pid_t child);
/* Returns the port's counter of that name. */
long port_counter(const char *name);

#define EXPECT(condition)                                                \
	((condition) ? (void)0 :                                         \
		       fail("%s:%d: %s (errno: %m)", __FILE__, __LINE__, \
			    #condition))

#define EXPECT_REFUSED(creation, error) EXPECT_EQ((creation) ? 0 : errno, error)

#define EXPECT_EQ(actual, expected) \
	expect_equal(actual, expected, __FILE__, __LINE__, #actual)
void expect_equal(long long actual, long long expected, const char *file,
		  int line, const char *text);

/* Get the name of the device's netdev, or skip the case if it has none. */
void find_netdev(char netdev[IFNAMSIZ]);
/* Return whether the running kernel is older than a release such as "6.8". */
bool kernel_is_before(const char *release);

#endif
