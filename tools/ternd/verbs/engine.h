/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The verbs engine of one adapter: its objects and its event queues. */
#ifndef TERND_VERBS_ENGINE_H
#define TERND_VERBS_ENGINE_H

#include "base/copier.h"
#include "base/counters.h"
#include "verbs/address.h"
#include "verbs/config.h"
#include "verbs/eq.h"
#include "verbs/multicast.h"
#include "verbs/polling.h"

/*
 * With this key, a privileged QP names bus addresses. The vendor's driver
 * recognises the key by its upper half.
 */
#define ENGINE_DMA_KEY 0x4ac0ff00U

/**
 * struct engine_group - What all the engines of one thread share.
 * @copier: The threads that help with long copies.
 * @sched: The scheduler that gives each QP its turns.
 * @poller: The SQs that are being polled.
 * @connections: How many connections have ever been made.
 */
struct engine_group {
	struct copier copier;
	struct sched *sched;
	struct poller poller;
	u64 connections;
};

/**
 * struct objects - The tables of objects. Unused parts cost no memory.
 * @qps: The QPs by their numbers.
 * @cqs: The CQs by their numbers.
 * @srqs: The SRQs by their numbers.
 * @highest_qp: The highest QP number that has been in use.
 * @highest_srq: The highest SRQ number that has been in use.
 * @mrs: The MRs and MWs by the indices in their keys.
 * @groups: The multicast groups.
 * @ahs: The address handles by their numbers.
 * @gids: The GID table.
 */
struct objects {
	struct qp *qps[LIMIT_BLOCKS * TERN_QPS_PER_BLOCK];
	struct cq *cqs[LIMIT_BLOCKS * TERN_CQS_PER_BLOCK];
	struct srq *srqs[TERN_MAX_SRQS];
	u32 highest_qp, highest_srq;
	struct mr *mrs[LIMIT_BLOCKS * TERN_MRS_PER_BLOCK];
	struct group groups[TERN_MAX_GROUPS];
	struct ah ahs[LIMIT_AHS];
	struct gid_entry gids[LIMIT_GIDS];
};

/**
 * struct engine - One verbs engine. Its owner fills in the first five members.
 * @config: The adapter's configuration.
 * @group: What it shares with the other engines.
 * @space: The guest memory that it can reach.
 * @interrupt: Raises an interrupt.
 * @counters: Where it counts what ternctl shows.
 * @objects: Its objects, or NULL while it is stopped.
 * @eqs: The command EQ, followed by the completion EQs.
 * @aeq: The queue of asynchronous events.
 * @mtu: The MTU of the paired netdev.
 * @stats: The statistics of the interface.
 */
struct engine {
	const struct config *config;
	struct engine_group *group;
	struct address_space *space;
	void (*interrupt)(struct engine *engine, unsigned int vector);
	u64 *counters;

	struct objects *objects;
	struct eq eqs[TERN_MAX_VECTORS];
	struct eq aeq;
	u32 mtu;
	u64 stats[TERN_STAT_COUNT];
};

void engine_group_init(struct engine_group *group, struct sched *sched);
/* Return false if there is no memory for its tables. */
bool engine_start(struct engine *engine);
/* Discard every object and EQ, without a word to software or to any peer. */
void engine_stop(struct engine *engine);

static inline const struct limits *limits_of(const struct engine *engine)
{
	return &engine->config->limits;
}

/* The numbers of objects are below the results of these three functions. */
static inline u32 engine_qps(const struct engine *engine)
{
	return limits_of(engine)->blocks * TERN_QPS_PER_BLOCK;
}

static inline u32 engine_cqs(const struct engine *engine)
{
	return limits_of(engine)->blocks * TERN_CQS_PER_BLOCK;
}

static inline u32 engine_mrs(const struct engine *engine)
{
	return limits_of(engine)->blocks * TERN_MRS_PER_BLOCK;
}

static inline void engine_count_sent(struct engine *engine, u32 packets,
				     u64 bytes)
{
	engine->stats[TERN_STAT_TX_PACKETS] += packets;
	engine->stats[TERN_STAT_TX_BYTES] += bytes;
}

static inline void engine_count_received(struct engine *engine, u32 packets,
					 u64 bytes)
{
	engine->stats[TERN_STAT_RX_PACKETS] += packets;
	engine->stats[TERN_STAT_RX_BYTES] += bytes;
}

#endif
