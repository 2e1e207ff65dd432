/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Upsetting the device, in a guest of the lab. Elsewhere these skip the case. */
#ifndef SELFTEST_UPSET_H
#define SELFTEST_UPSET_H

/* The words of "ternctl fault". Lasting faults end with the process. */
void inject(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A fault of provoke.sh. Returns when a new device is there. */
void provoke_fault(const char *fault);
/* Wait until the adapter and the kernel hold no QP of a program. */
void expect_nothing_left(void);

#endif
