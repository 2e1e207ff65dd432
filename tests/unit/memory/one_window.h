/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* An address space with one window, for tests that need no device. */
#ifndef UNIT_ONE_WINDOW_H
#define UNIT_ONE_WINDOW_H

#include "base/support.h"
#include "memory/pages.h"

#define SPACE_BASE 0x40000000ULL
#define SPACE_SIZE (1U << 20)

extern struct address_space guest_space;

int open_space(void **state);
int close_space(void **state);
/* Return where ternd sees a bus address, and fail the test if it does not. */
void *space_at(u64 addr);

#endif
