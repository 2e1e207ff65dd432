/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Two hosts exchange verified traffic, which starts anew after every error. */
#ifndef SELFTEST_TRAFFIC_H
#define SELFTEST_TRAFFIC_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* The traffic leaves an emulated CPU time for the faults and the recoveries. */
#define TRAFFIC_PAUSE_US 50000

/* The processes of one host share these counts. */
struct traffic_counts {
	atomic_long messages, blocks; /* These came back with the right data. */
	atomic_long wrong;
	atomic_bool stopping;
};

extern struct traffic_counts *counts;

void fill_pattern(uint64_t *words, size_t count, uint64_t seed);
/* End the process unless @words holds the pattern. */
void verify_pattern(const uint64_t *words, size_t count, uint64_t seed);

/* These functions run until they are told to stop. */
void serve_messages(const void *unused);
void send_messages(const void *address);
/* NQN and CONTROLLER_OPTIONS, in the environment, name the disk. */
void store_blocks(const void *unused);

#endif
