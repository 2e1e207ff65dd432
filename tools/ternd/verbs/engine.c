// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>
#include <string.h>

#include "verbs/engine.h"
#include "verbs/qp_task.h"
#include "verbs/srq.h"

void engine_group_init(struct engine_group *group, struct sched *sched)
{
	*group = (struct engine_group){ .sched = sched };
	poller_init(&group->poller, sched, qp_sends_posted);
}

bool engine_start(struct engine *engine)
{
	engine->mtu = engine->config->mtu;
	engine->objects = calloc(1, sizeof(*engine->objects));
	return engine->objects;
}

static void free_objects(struct engine *engine)
{
	struct objects *objects = engine->objects;

	for (u32 i = 0; i <= objects->highest_qp; i++)
		if (objects->qps[i])
			qp_discard(objects->qps[i]);
	for (u32 i = 0; i <= objects->highest_srq; i++)
		if (objects->srqs[i])
			srq_free(objects->srqs[i]);
	for (u32 i = 0; i < engine_cqs(engine); i++)
		if (objects->cqs[i])
			cq_free(objects->cqs[i]);
	for (u32 i = 0; i < engine_mrs(engine); i++)
		if (objects->mrs[i])
			free(objects->mrs[i]);
	free(objects);
}

void engine_stop(struct engine *engine)
{
	if (engine->objects)
		free_objects(engine);
	engine->objects = NULL;
	for (int i = 0; i < TERN_MAX_VECTORS; i++)
		eq_stop(&engine->eqs[i]);
	eq_stop(&engine->aeq);
	memset(engine->stats, 0, sizeof(engine->stats));
}
