// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"
#include "upset.h"

static void need_lab(void)
{
	if (!getenv("LAB_GUEST"))
		skip("only the lab can inject faults");
}

static void end_faults(void)
{
	shell("ternctl fault guest$LAB_GUEST none");
}

void inject(const char *format, ...)
{
	static bool will_end;
	char words[128];
	va_list args;

	need_lab();
	va_start(args, format);
	vsnprintf(words, sizeof(words), format, args);
	va_end(args);
	will_end = will_end || !atexit(end_faults);
	EXPECT_EQ(shell("ternctl fault guest$LAB_GUEST %s", words), 0);
}

void provoke_fault(const char *fault)
{
	int status;

	need_lab();
	EXPECT(!setenv("TERN_DEV", device_name(), true));
	EXPECT(!setenv("HERE", dirname(realpath("/proc/self/exe", NULL)),
		       true));
	status = shell("\"$HERE/provoke.sh\" \"$TERN_DEV\" %s", fault);
	if (status == KSFT_SKIP)
		skip("the kernel cannot show this fault");
	EXPECT_EQ(status, 0);
}

void expect_nothing_left(void)
{
	long deadline = now_ms() + WAIT_MS;

	need_lab();
	while (!shell(
		"{ ternctl qps guest$LAB_GUEST; rdma resource show qp; } | grep -q ' RC '"))
		EXPECT(now_ms() < deadline);
}
