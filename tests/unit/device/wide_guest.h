/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The wide queues of the unit tests' guests. */
#ifndef UNIT_WIDE_GUEST_H
#define UNIT_WIDE_GUEST_H

#include "device/guest.h"

#define STRIDE 128
#define DOMAIN 77

/* The second guest's SRQ, which has the number 9 */
void make_srq(u32 domain, u32 cqn);
void post_shared(u32 tag, u64 addr, u32 length, u32 key);

/* It has no RQ. Its receives come from SRQ @srqn, if any. */
struct test_qp make_wide_qp(struct guest *guest, u32 type, u32 pd, u32 srqn);
/* From the first guest to the second */
void connect_wide(struct test_qp *from, struct test_qp *to, u32 type, u32 srqn);
void post_wide(struct test_qp *qp, u8 *sqe, u64 opcode, u64 count);

#endif
