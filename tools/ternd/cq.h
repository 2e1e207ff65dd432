/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERND_CQ_H
#define TERND_CQ_H

#include "command.h"
#include "eq.h"

enum cq_arm {
	CQ_UNARMED,
	CQ_ARMED_SOLICITED,
	CQ_ARMED,
};

struct cq {
	struct adapter *adapter;
	struct eq *eq;
	struct ring ring;
	struct event completion_event, error_event;
	u32 cqn;
	u32 context; /* whose doorbells count */
	u32 users;
	u32 pi;
	u32 solicited_pi; /* the PI after the newest solicited entry */
	u32 announced_pi; /* the PI at the last event */
	enum cq_arm arm;
	bool failed;
};

command_fn cq_create, cq_destroy;
struct cq *cq_find(struct adapter *adapter, u32 cqn);
void cq_free(struct cq *cq);
void cq_doorbell(struct cq *cq, u64 value);
void cq_push(struct cq *cq, const struct tern_cqe *entry, bool solicited);

#endif
