/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the unit tests of every layer use. */
#ifndef UNIT_SUPPORT_H
#define UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/scheduler.h"

/* Run tasks and timers for this much simulated time. */
void run_scheduler(struct sched *sched, u64 nanoseconds);
/* Return the next number of a seeded generator. */
u32 next_random(u64 *state);
/* Print and return the seed of a random test, which TERN_SEED can choose. */
u64 test_seed(u64 otherwise);

/* Change some bytes in every cache line. */
void fill_sparsely(u8 *bytes, size_t size, u64 *seed);

void put32(u8 *bytes, u32 value);
void put64(u8 *bytes, u64 value);
u32 get_be32(const u8 *bytes);
/* Spaces in @hex only separate fields. */
size_t parse_hex(u8 *bytes, const char *hex);
void expect_bytes(const u8 *bytes, const char *hex);

#endif
