/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Shared receive queues. */
#ifndef TERND_VERBS_SRQ_H
#define TERND_VERBS_SRQ_H

#include "base/wait_list.h"
#include "verbs/cq.h"
#include "verbs/work_queue.h"

/**
 * struct srq - A shared receive queue.
 * @engine: The engine that it belongs to.
 * @wq: Its entries. Only an XRC SRQ has a CQ of its own.
 * @number: Its number.
 * @pd: The PD of the keys in its entries.
 * @xrc_domain: Its XRC domain, or 0.
 * @context: The context whose doorbells count for it.
 * @users: The QPs that are attached to it.
 * @limit: With fewer entries it raises @limit_event. It is 0 while not armed.
 * @limit_event: Its event on the AEQ.
 * @waiters: The senders that have found it empty.
 * @taken: The entries that QPs are filling.
 */
struct srq {
	struct engine *engine;
	struct work_queue wq;
	u32 number;
	u32 pd;
	u32 xrc_domain;
	u32 context;
	u32 users;
	u32 limit;
	struct event limit_event;
	struct wait_list waiters;
	LIST_HEAD(, receive) taken;
};

/* Make an SRQ that is a copy of @model. */
enum tern_cmd_status srq_create(const struct srq *model);
struct srq *srq_find(const struct engine *engine, u32 number);
/* Software has copied the entries to the new ring, and the counters go on. */
enum tern_cmd_status srq_resize(struct srq *srq, const struct ring *ring,
				u64 record);
void srq_free(struct srq *srq);

void srq_doorbell(struct srq *srq, u16 pi);
/* The oldest entry has gone to a QP. */
void srq_consume(struct srq *srq);

#endif
