/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Shared receive queues. */
#ifndef TERND_VERBS_SRQ_H
#define TERND_VERBS_SRQ_H

#include "base/wait_list.h"
#include "verbs/cq.h"
#include "verbs/work_queue.h"

struct srq {
	struct adapter *adapter;
	struct work_queue wq; /* with a CQ for XRC */
	u32 number;
	u32 pd;
	u32 xrc_domain;
	u32 context; /* whose doorbells count */
	u32 users;
	u32 limit; /* 0 while it is not armed */
	struct event limit_event;
	struct wait_list waiters; /* senders that found it empty */
	LIST_HEAD(, receive) taken; /* RQEs that QPs are filling */
};

command_fn srq_create, srq_destroy, srq_resize, srq_arm, srq_query;
struct srq *srq_find(const struct adapter *adapter, u32 number);
void srq_free(struct srq *srq);
void srq_doorbell(struct srq *srq, u16 pi);
/* The oldest RQE has gone to a QP. */
void srq_consume(struct srq *srq);

#endif
