/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Completion queues. */
#ifndef TERND_VERBS_CQ_H
#define TERND_VERBS_CQ_H

#include "verbs/eq.h"
#include "verbs/moderation.h"

enum cq_arm {
	CQ_UNARMED,
	CQ_ARMED_SOLICITED,
	CQ_ARMED,
};

/**
 * struct cq - A completion queue.
 * @engine: The engine that it belongs to.
 * @eq: The EQ that gets its completion events.
 * @ring: Its entries.
 * @completion_event: Its event on @eq.
 * @error_event: Its event on the AEQ.
 * @cqn: Its number.
 * @context: The context whose doorbells count for it.
 * @users: The work queues that complete to it.
 * @pi: The entries that have been written.
 * @solicited_pi: The value of @pi after the newest solicited entry.
 * @announced_pi: The value of @pi at the last completion event.
 * @arm: Which entries raise the next event.
 * @ci: The entries that software has polled, as it last said.
 * @arm_sequence: The event sequence of the arm that is in force.
 * @used_sequences: The bit of the sequence whose arm has raised the last event.
 * @heeds_sequence: It discards an arm with that sequence.
 * @failed: It takes no more entries.
 * @wide: It has the wide format.
 * @detects_overrun: It fails instead of overwriting an unpolled entry.
 * @record: The address of its record, which holds the CI of a wide CQ.
 * @moderation: When its completion events are held back.
 */
struct cq {
	struct engine *engine;
	struct eq *eq;
	struct ring ring;
	struct event completion_event, error_event;
	u32 cqn;
	u32 context;
	u32 users;
	u32 pi;
	u32 solicited_pi;
	u32 announced_pi;
	enum cq_arm arm;
	u32 ci;
	u8 arm_sequence, used_sequences;
	bool heeds_sequence;
	bool failed;

	bool wide;
	bool detects_overrun;
	u64 record;
	struct moderation moderation;
};

/* Make a CQ that is a copy of @model. */
enum tern_cmd_status cq_create(const struct cq *model);
struct cq *cq_find(const struct engine *engine, u32 cqn);
/* Move the unpolled entries to the start of a new ring. */
enum tern_cmd_status cq_resize(struct cq *cq, const struct ring *ring,
			       u64 record);
void cq_free(struct cq *cq);

/* Make it take no more entries, and say so by an event. */
void cq_fail(struct cq *cq);
/* Return whether it is sure to be less than half full. */
bool cq_is_roomy(struct cq *cq);
void cq_doorbell(struct cq *cq, u64 value);
/* Take a record without an arm as the state after the last event. */
void cq_restore_sequence(struct cq *cq, u64 record);
void cq_push(struct cq *cq, struct tern_cqe *entry, bool solicited);

#endif
