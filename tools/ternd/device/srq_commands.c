// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands for shared receive queues. */
#include "device/adapter.h"
#include "device/commands.h"
#include "verbs/srq.h"

static struct srq *named_srq(struct adapter *adapter,
			     const struct command *command)
{
	return srq_find(engine_of(adapter), le32toh(command->request.word));
}

enum tern_cmd_status cmd_create_srq(struct adapter *adapter,
				    struct command *command)
{
	const struct tern_cmd_queue *body = &command->request.queue;
	struct srq model = {
		.engine = engine_of(adapter),
		.wq.cq = cq_find(engine_of(adapter), le32toh(body->cqn)),
		.wq.record = le64toh(body->ring.record),
		.number = le32toh(body->number),
		.pd = le32toh(body->pd),
		.xrc_domain = le32toh(body->xrc_domain),
		.context = CONTEXT_KERNEL,
	};

	if (body->db_page)
		model.context = context_of(&adapter->contexts,
					   le16toh(body->db_page),
					   PAGE_NAMED_RQ);
	if (model.context == CONTEXT_NONE ||
	    !ring_decode(&model.wq.ring, &body->ring, TERN_MAX_QUEUE_DEPTH))
		return TERN_CMD_INVALID;
	return srq_create(&model);
}

enum tern_cmd_status cmd_resize_srq(struct adapter *adapter,
				    struct command *command)
{
	const struct tern_ring_layout *layout = &command->request.queue.ring;
	struct srq *srq = named_srq(adapter, command);
	struct ring ring;

	if (!srq || !ring_decode(&ring, layout, TERN_MAX_QUEUE_DEPTH))
		return TERN_CMD_INVALID;
	return srq_resize(srq, &ring, le64toh(layout->record));
}

enum tern_cmd_status cmd_destroy_srq(struct adapter *adapter,
				     struct command *command)
{
	struct srq *srq = named_srq(adapter, command);

	if (!srq || srq->users)
		return TERN_CMD_INVALID;
	srq_free(srq);
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_arm_srq(struct adapter *adapter,
				 struct command *command)
{
	u32 limit = le32toh(command->request.threshold.count);
	struct srq *srq = named_srq(adapter, command);

	if (!srq || limit > srq->wq.ring.depth)
		return TERN_CMD_INVALID;
	srq->limit = limit;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_query_srq(struct adapter *adapter,
				   struct command *command)
{
	struct srq *srq = named_srq(adapter, command);

	if (!srq)
		return TERN_CMD_INVALID;
	command->result[0] = srq->limit;
	return TERN_CMD_OK;
}
