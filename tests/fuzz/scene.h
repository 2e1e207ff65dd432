/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What the fuzzers start from: two guests with connected QPs. The first guest,
 * its QEMU or the network is hostile, and the second must not come to harm.
 */
#ifndef FUZZ_SCENE_H
#define FUZZ_SCENE_H

#include "device/wide_guest.h"

#define REGION_SIZE (4 * PAGE)
/* On either side of the target */
#define SECRET "not registered!"

extern struct scene {
	struct guest *hostile, *victim;
	struct test_qp own, peer, wide_own, wide_peer;
	u64 local, target; /* a region of each guest */
	u32 key; /* of the target */
} scene;

/* Each fuzzer has one. It acts on some of the input. */
void step(void);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* These take from the input, which is zeros beyond its end. */
void take_bytes(void *bytes, size_t size);
u64 take(size_t size);
/* Change a few fields. */
void mutate(u8 *bytes, size_t size);

/* A valid request of some kind on @qp, with a receive for it. */
void post_something(struct test_qp *qp, u8 kind);
/* An entry for the hostile guest's wide QP, without its header */
void compose_wide(u8 sqe[STRIDE], u8 opcode);

#endif
