// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A block that was acknowledged must be there, however much later it is read. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "traffic.h"

#define BLOCKS 16
#define WORDS 8192
#define RETRY_US 500000

static _Alignas(4096) uint64_t words[WORDS];
/* A block's seed is 0 unless its last write was acknowledged. */
static uint64_t seeds[BLOCKS];

/* Returns the disk's descriptor, or -1. */
static int open_disk(const char *nqn)
{
	char path[64];
	int disk = -1;
	glob_t found;

	if (glob("/sys/block/nvme*/device/subsysnqn", 0, NULL, &found))
		return -1;
	for (size_t i = 0; i < found.gl_pathc && disk < 0; i++) {
		const char *name = found.gl_pathv[i] + strlen("/sys/block/");

		snprintf(path, sizeof(path), "/dev/%.*s",
			 (int)strcspn(name, "/"), name);
		if (!strcmp(first_line(found.gl_pathv[i]), nqn))
			disk = open(path, O_RDWR | O_DIRECT);
	}
	globfree(&found);
	return disk;
}

static bool renew_block(int disk, int block)
{
	off_t offset = block * sizeof(words);
	uint64_t seed = random() + 1;

	if (seeds[block]) {
		if (pread(disk, words, sizeof(words), offset) != sizeof(words))
			return false;
		verify_pattern(words, WORDS, seeds[block]);
		counts->blocks++;
	}
	seeds[block] = 0;
	fill_pattern(words, WORDS, seed);
	if (pwrite(disk, words, sizeof(words), offset) != sizeof(words))
		return false;
	seeds[block] = seed;
	return true;
}

/*
 * The NVMe host deletes its controllers when their device goes, so connect
 * again. The host refuses a new controller for as long as it has the old one.
 */
void store_blocks(const void *unused)
{
	const char *nqn = getenv("NQN"),
		   *controller = getenv("CONTROLLER_OPTIONS");

	EXPECT(nqn && controller);
	alarm(0);
	while (!counts->stopping) {
		int disk = open_disk(nqn);

		if (disk < 0)
			write_line("/dev/nvme-fabrics", controller);
		while (disk >= 0 && !counts->stopping &&
		       renew_block(disk, random() % BLOCKS))
			usleep(2 * TRAFFIC_PAUSE_US);
		close(disk);
		usleep(RETRY_US);
	}
}
