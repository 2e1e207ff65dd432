/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * These functions do what ternctl, lab-link and lab-fault do in the lab,
 * without starting a process.
 */
#ifndef SELFTEST_ASK_H
#define SELFTEST_ASK_H

/* Returns this guest's first adapter. Outside the lab, the case is skipped. */
const char *own_adapter(void);
/* Returns the command's output until the next call, or NULL if it failed. */
char *ask_lab(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns that counter of ternd for this guest's first adapter. */
long ternd_counter(const char *name);

#endif
