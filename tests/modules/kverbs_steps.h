/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the cases are made of. */
#ifndef KVERBS_STEPS_H
#define KVERBS_STEPS_H

#include "kverbs_rig.h"

#define IOVA 0x7000000
#define REMOTE_ACCESS                                    \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | \
	 IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)

struct kverbs_case {
	const char *name; /* NULL ends a list */
	void (*run)(void);
	enum ib_poll_context context;
	bool roce_only;
	bool atomics;
	bool unreliable; /* Compat mode has neither UC nor multicast. */
	shaper *shape;
};

extern const struct kverbs_case limit_cases[], page_cases[], base_cases[],
	wide_cases[], queue_cases[];

/* Writes to a parameter are serialised, and so are the cases. */
extern struct rig rig;
extern bool failed;
/* Why a case leaves itself out. No verb gives these errors. */
#define LACKING (-ENOPKG)
#define TOO_COSTLY (-ETIME)
extern int left_out;
static struct end *const a = &rig.a, *const b = &rig.b;

#define EXPECT(condition) \
	expect(condition, KBUILD_BASENAME ".c", __LINE__, #condition)

bool expect(bool holds, const char *file, int line, const char *text);
const struct ib_wc *expect_wc(struct end *end, enum ib_wc_status status);
struct ib_sge sge_at(struct end *end, size_t offset, u32 length);
void post(struct end *end, struct ib_send_wr *wr);
void post_receive(struct end *end);
void post_rdma(struct end *end, enum ib_wr_opcode opcode, struct ib_sge sge,
	       u64 addr, u32 rkey);
struct rdma_ah_attr own_address(void);
u32 fast_register(struct end *end, int pages);

#endif
