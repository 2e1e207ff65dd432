/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERND_VERBS_CQ_H
#define TERND_VERBS_CQ_H

#include "device/command.h"
#include "verbs/eq.h"
#include "verbs/moderation.h"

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
	u32 ci; /* as the record or an arm last gave it */
	bool failed;

	/* Wide CQs */
	bool wide;
	bool detects_overrun;
	u64 record;
	struct moderation moderation;
};

command_fn cq_create, cq_create_wide, cq_destroy, cq_resize, cq_moderate;
struct cq *cq_find(struct adapter *adapter, u32 cqn);
void cq_free(struct cq *cq);
/* It takes no more entries, and says so by an event. */
void cq_fail(struct cq *cq);
/* Whether it is sure to be less than half full. */
bool cq_is_roomy(struct cq *cq);
void cq_doorbell(struct cq *cq, u64 value);
void cq_push(struct cq *cq, struct tern_cqe *entry, bool solicited);

#endif
