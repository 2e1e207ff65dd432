/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * These functions inject faults in a guest of the lab. Elsewhere they skip the
 * case.
 */
#ifndef SELFTEST_INJECT_H
#define SELFTEST_INJECT_H

#include <stdbool.h>

/* Pass the words to "ternctl fault". Lasting faults end with the process. */
void inject(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Have the driver wait only a second for a reply, and undo that. */
void shorten_command_timeout(void);
bool restore_command_timeout(void);
/* Wait for a device that works, which may be the successor of one that ended. */
void await_device(void);
/*
 * End the device's life in one of the ways that inject.c lists, and wait for its
 * successor. Returns false if this kernel cannot show that fault.
 */
bool end_device(const char *fault);
/* Wait until the adapter and the kernel hold no QP of a program. */
void expect_nothing_left(void);

#endif
