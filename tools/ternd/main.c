// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "adapter.h"
#include "options.h"
#include "slot.h"

static struct fabric fabric;
static struct slot slots[FABRIC_MAX_ADAPTERS];

/* Each adapter holds its sockets and an eventfd for each vector. */
static void allow_many_files(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

int main(int argc, char **argv)
{
	struct options options;
	struct loop loop;
	bool ok = true;

	fabric_init(&fabric, TERN_PROTOCOL_ROCE, ETH_DATA_LEN);
	options_parse(&options, &fabric, argc, argv);
	allow_many_files();
	umask(0077);
	loop_init(&loop, &fabric.sched);

	for (unsigned int i = 0; ok && i < fabric.adapter_count; i++)
		ok = slot_open(&slots[i], fabric.adapters[i], &loop,
			       options.dir);
	if (ok) {
		puts("ready");
		fflush(stdout);
		loop_run(&loop);
	}

	for (unsigned int i = 0; i < fabric.adapter_count; i++)
		slot_close(&slots[i]);
	fabric_destroy(&fabric);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
