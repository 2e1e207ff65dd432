// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdlib.h>

#include "device/adapter.h"
#include "device/doorbell.h"
#include "verbs/receive.h"
#include "verbs/srq.h"

struct srq *srq_find(const struct adapter *adapter, u32 number)
{
	return number < TERN_MAX_SRQS ? adapter->objects->srqs[number] : NULL;
}

static struct srq *named_srq(struct adapter *adapter,
			     const struct command *command)
{
	return srq_find(adapter, le32toh(command->request.word));
}

enum tern_cmd_status srq_create(struct adapter *adapter,
				struct command *command)
{
	const struct tern_cmd_queue *body = &command->request.queue;
	struct srq *copy, srq = {
		.adapter = adapter,
		.wq.cq = cq_find(adapter, le32toh(body->cqn)),
		.wq.record = le64toh(body->ring.record),
		.number = le32toh(body->number),
		.pd = le32toh(body->pd),
		.xrc_domain = le32toh(body->xrc_domain),
		.context = CONTEXT_KERNEL,
	};

	if (body->db_page)
		srq.context = doorbell_context(adapter, le16toh(body->db_page),
					       PAGE_NAMED_RQ);
	if (!srq.number || srq.number >= TERN_MAX_SRQS ||
	    srq_find(adapter, srq.number) || srq.context == CONTEXT_NONE ||
	    !srq.xrc_domain != !srq.wq.cq ||
	    !ring_decode(&srq.wq.ring, &body->ring, TERN_MAX_QUEUE_DEPTH))
		return TERN_CMD_INVALID;

	copy = malloc(sizeof(*copy));
	if (!copy)
		return TERN_CMD_NO_ROOM;
	*copy = srq;
	wait_list_init(&copy->waiters, &adapter->fabric->sched);
	if (srq.wq.cq)
		srq.wq.cq->users++;
	adapter->objects->srqs[srq.number] = copy;
	adapter->objects->highest_srq =
		MAX(adapter->objects->highest_srq, srq.number);
	return TERN_CMD_OK;
}

void srq_free(struct srq *srq)
{
	/* XRC lets an SRQ go while a message is arriving. */
	while (!LIST_EMPTY(&srq->taken))
		receive_forget(LIST_FIRST(&srq->taken));
	wait_list_release(&srq->waiters);
	event_cancel(&srq->limit_event);
	if (srq->wq.cq)
		srq->wq.cq->users--;
	srq->adapter->objects->srqs[srq->number] = NULL;
	free(srq);
}

enum tern_cmd_status srq_destroy(struct adapter *adapter,
				 struct command *command)
{
	struct srq *srq = named_srq(adapter, command);

	if (!srq || srq->users)
		return TERN_CMD_INVALID;
	srq_free(srq);
	return TERN_CMD_OK;
}

/* Software has copied the RQEs, and the counters go on. */
enum tern_cmd_status srq_resize(struct adapter *adapter,
				struct command *command)
{
	const struct tern_ring_layout *layout = &command->request.queue.ring;
	struct srq *srq = named_srq(adapter, command);
	struct ring ring;

	if (!srq || !ring_decode(&ring, layout, TERN_MAX_QUEUE_DEPTH) ||
	    ring.depth < srq->wq.ring.depth)
		return TERN_CMD_INVALID;
	wq_listen(&srq->wq, &adapter->space);
	srq->wq.ring = ring;
	srq->wq.record = le64toh(layout->record);
	return TERN_CMD_OK;
}

enum tern_cmd_status srq_arm(struct adapter *adapter, struct command *command)
{
	u32 limit = le32toh(command->request.threshold.count);
	struct srq *srq = named_srq(adapter, command);

	if (!srq || limit > srq->wq.ring.depth)
		return TERN_CMD_INVALID;
	srq->limit = limit;
	return TERN_CMD_OK;
}

enum tern_cmd_status srq_query(struct adapter *adapter, struct command *command)
{
	struct srq *srq = named_srq(adapter, command);

	if (!srq)
		return TERN_CMD_INVALID;
	command->result[0] = srq->limit;
	return TERN_CMD_OK;
}

void srq_doorbell(struct srq *srq, u16 pi)
{
	wq_advance(&srq->wq, pi);
	wq_set_quiet(&srq->wq, &srq->adapter->space, true);
	wait_list_wake(&srq->waiters);
}

void srq_consume(struct srq *srq)
{
	srq->wq.ci++;
	if (wq_outstanding(&srq->wq) >= srq->limit)
		return;
	wq_follow_record(&srq->wq, &srq->adapter->space);
	if (wq_outstanding(&srq->wq) >= srq->limit)
		return;
	srq->limit = 0;
	eq_post(&srq->adapter->aeq, &srq->limit_event,
		FIELD_PREP(TERN_AEQE_TYPE, TERN_EVENT_SRQ_LIMIT), srq->number);
}
