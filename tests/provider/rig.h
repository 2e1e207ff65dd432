/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* One open device with a CQ and a QP. The test plays the adapter. */
#ifndef TESTS_PROVIDER_RIG_H
#define TESTS_PROVIDER_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <ccan/array_size.h>
#include <cmocka.h>

#include "cq.h"
#include "fake_driver.h"
#include "qp.h"
#include "srq.h"
#include "vectors.h"

#define VERBS(name) IBV_##name
#define DEPTH 8

/**
 * struct rig - The objects of one test.
 * @format: the format of the queues
 * @context: the device
 * @pd: a protection domain
 * @cq: a CQ for both queues of @qp
 * @qp: an RC QP in RTS with the number VECTOR_QPN, and DEPTH requests in each queue
 * @written: how many entries the adapter has written to @cq
 */
struct rig {
	enum vector_format format;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	u32 written;
};

extern struct rig rig;

/* The teardown fails unless all of the objects can be destroyed. */
int set_up_base(void **state);
int set_up_wide(void **state);
int tear_down(void **state);

#define ON_BASE(test) { #test " (base)", test, set_up_base, tear_down }
#define ON_WIDE(test) { #test " (wide)", test, set_up_wide, tear_down }
#define ON_BOTH(test) ON_BASE(test), ON_WIDE(test)

/* Tear the rig down and set it up again, with the fake driver's current answers. */
void reopen(void);
/* These are the attributes of the rig's own QP, but for the type. */
struct ibv_qp_init_attr_ex qp_attr(enum ibv_qp_type type);
/* Make a QP and move it to RTS. */
struct ibv_qp *make_qp(struct ibv_qp_init_attr_ex attr);
/* Put a new QP with the same number in the place of the rig's. */
void replace_qp(struct ibv_qp_init_attr_ex attr);
struct ibv_srq *make_srq(u32 max_wr);
void set_state(struct ibv_qp *qp, enum ibv_qp_state state);

/* These return the verb's result, having checked its bad_wr and errno. */
int post(struct ibv_qp *qp, struct ibv_send_wr wr);
int post_send(struct ibv_qp *qp, u64 wr_id, unsigned int flags);
int post_recv(struct ibv_qp *qp, u64 wr_id);
int post_srq_recv(struct ibv_srq *srq, u64 wr_id);

/* Returns the last value that was written to a doorbell, and clears it. */
u64 take_doorbell(__le64 *doorbell);
/* Make the entry that completes the request with this counter or tag. */
struct tern_cqe cqe_for(u32 qpn, enum tern_queue_type queue, u32 counter,
			enum tern_wc_status status);
/* Write the next entry of the rig's CQ, with the right owner bit. */
void write_cqe(struct tern_cqe cqe);
/* Do both for the rig's QP. */
void complete(enum tern_queue_type queue, u32 counter,
	      enum tern_wc_status status);
struct ibv_wc expect_completion(u64 wr_id, enum ibv_wc_status status);
void expect_no_completion(void);

#endif
