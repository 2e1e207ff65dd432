// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands that create and destroy QPs. */
#include "device/adapter.h"
#include "device/commands.h"
#include "transport/iwarp/shortcut.h"
#include "transport/roce/roce.h"
#include "verbs/srq.h"

static bool decode_queue(const struct engine *engine, struct work_queue *wq,
			 const struct tern_cmd_create_qp *body,
			 enum tern_queue_type queue, bool wide)
{
	u32 stride = wide ? ring_size_from_log(body->log_stride[queue]) :
			    TERN_SLOT_SIZE;
	u32 shape = le32toh(body->shape[queue]);
	u32 config = le32toh(body->config[queue]);
	u32 layout = le32toh(body->layout[queue]);
	struct pages *pages = &wq->ring.pages;

	pages->addr[0] = le64toh(body->addr[queue]);
	for (int i = 1; i < TERN_INLINE_PAGES; i++)
		pages->addr[i] = le64toh(body->more_pages[queue][i - 1]);
	pages->count = FIELD_GET(TERN_QP_PAGES, layout);
	pages->shift = FIELD_GET(TERN_QP_PAGE_SIZE, config) + TERN_PAGE_SHIFT;
	pages->level = layout & TERN_QP_IN_TABLE;
	wq->ring.offset = layout & TERN_QP_OFFSET;
	wq->ring.depth =
		ring_size_from_log(FIELD_GET(TERN_QP_LOG_DEPTH, shape));
	wq->ring.entry_size = stride;
	wq->record = le64toh(body->record[queue]);
	wq->cq = cq_find(engine, FIELD_GET(TERN_QP_CQN, config));
	if (wide && !body->log_stride[queue]) {
		wq->ring.depth = 0;
		return true;
	}
	return wq->cq && stride_is_valid(stride) &&
	       ring_is_valid(&wq->ring, queue == TERN_QUEUE_RECV ?
						limits_of(engine)->rq_depth :
						TERN_MAX_QUEUE_DEPTH);
}

static u32 decode_context(const struct adapter *adapter,
			  const struct tern_cmd_create_qp *body)
{
	u32 context;

	if (!(le32toh(body->config[TERN_QUEUE_SEND]) & TERN_QP_EXTENDED_DB))
		return CONTEXT_KERNEL;
	context = context_of(&adapter->contexts, le16toh(body->sq_db_page),
			     PAGE_NAMED_SQ);
	if (context != context_of(&adapter->contexts, le16toh(body->rq_db_page),
				  PAGE_NAMED_RQ))
		return CONTEXT_NONE;
	return context;
}

static bool decode_wide(struct qp *qp, const struct tern_cmd_create_qp *body)
{
	qp->privileged = le16toh(body->flags) & TERN_QP_PRIVILEGED;
	qp->srq = srq_find(qp->engine, le32toh(body->srqn));
	if (qp->sq.ring.depth && qp->sq.ring.entry_size < TERN_MIN_SQ_STRIDE)
		return false;
	if (qp->sq.ring.depth && !qp->traits->operations)
		return false;
	if (!qp->traits->own_receives)
		return !body->srqn && !qp->rq.ring.depth;
	return !body->srqn || (qp->srq && !qp->srq->xrc_domain && qp->rq.cq &&
			       !qp->rq.ring.depth);
}

static bool decode_base(struct qp *qp)
{
	/* The page on which its SQ is rung can still take this away. */
	qp->privileged = qp->context == CONTEXT_KERNEL;
	return qp->traits->base;
}

static enum tern_cmd_status create(struct adapter *adapter,
				   struct command *command, bool wide)
{
	const struct tern_cmd_create_qp *body = &command->request.create_qp;
	struct engine *engine = engine_of(adapter);
	bool is_roce = config_is_roce(engine->config);
	struct qp model = {
		.engine = engine,
		.traits = qp_traits_of(
			is_roce ? FIELD_GET(TERN_QP_TYPE, le32toh(body->type)) :
				  TERN_QP_RC),
		.qpn = FIELD_GET(TERN_QP_NUMBER, le32toh(body->shape[0])),
		.pd = FIELD_GET(TERN_QP_NUMBER, le32toh(body->shape[1])),
		.context = decode_context(adapter, body),
		.wide = wide,
	};
	enum tern_cmd_status status;

	if (!model.traits || model.context == CONTEXT_NONE ||
	    !decode_queue(engine, &model.sq, body, TERN_QUEUE_SEND, wide) ||
	    !decode_queue(engine, &model.rq, body, TERN_QUEUE_RECV, wide) ||
	    !(wide ? decode_wide(&model, body) : decode_base(&model)))
		return TERN_CMD_INVALID;
	model.transport = is_roce ? roce_transport(model.traits) :
				    &iwarp_shortcut;
	status = qp_create(&model);
	if (!status)
		command->result[0] = model.qpn;
	return status;
}

enum tern_cmd_status cmd_create_qp(struct adapter *adapter,
				   struct command *command)
{
	return create(adapter, command, false);
}

enum tern_cmd_status cmd_create_wide_qp(struct adapter *adapter,
					struct command *command)
{
	return create(adapter, command, true);
}

enum tern_cmd_status cmd_destroy_qp(struct adapter *adapter,
				    struct command *command)
{
	struct qp *qp =
		qp_find(engine_of(adapter), le32toh(command->request.word));

	if (!qp)
		return TERN_CMD_INVALID;
	qp_destroy(qp);
	return TERN_CMD_OK;
}
