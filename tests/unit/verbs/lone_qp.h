/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* One RC QP in a verbs engine, for tests that need no device. */
#ifndef UNIT_LONE_QP_H
#define UNIT_LONE_QP_H

#include "memory/one_window.h"
#include "verbs/qp.h"

extern struct sched lone_sched;
extern struct qp *lone_qp;

/* Start @engine, and give it a QP in RTS. Its path MTU is 1024 bytes. */
void lone_qp_start(struct engine *engine, u64 *counters,
		   const struct transport_ops *transport);
int lone_qp_end(void **state);
/* Post a signalled request of no bytes, and ring the doorbell. */
void lone_qp_post(u64 opcode, u64 flags);
/* Compare the statuses of all completions so far with these bytes. */
void lone_qp_expect(const char *hex);

#endif
