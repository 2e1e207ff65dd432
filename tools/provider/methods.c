// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * An older driver lacks these methods, and a device that has failed refuses
 * them. Neither is a reason to fail the verb that they are a part of.
 */
#include <infiniband/cmd_ioctl.h>
#include <rdma/ib_user_ioctl_cmds.h>

#include "cq.h"
#include "methods.h"

static void call_cq_method(struct ibv_cq *cq, enum tern_cq_method method,
			   u32 *held)
{
	DECLARE_COMMAND_BUFFER(call, UVERBS_OBJECT_CQ, method, 2);

	fill_attr_in_obj(call, TERN_ATTR_HANDLE, cq->handle);
	if (held)
		fill_attr_out_ptr(call, TERN_ATTR_HELD, held);
	execute_ioctl(cq->context, call);
}

static bool has_base_events(struct ibv_cq *cq)
{
	return cq->channel && !to_cq(cq)->wide;
}

void tern_cq_hold_events(struct ibv_cq *cq)
{
	if (has_base_events(cq))
		call_cq_method(cq, TERN_METHOD_CQ_HOLD_EVENTS, NULL);
}

/* An entry that comes after the look at the ring gives an event by the new arm. */
void tern_cq_resume_events(struct ibv_cq *cq)
{
	u32 held = false;

	if (has_base_events(cq))
		call_cq_method(cq, TERN_METHOD_CQ_RELEASE_EVENTS, &held);
	if (!held)
		return;
	if (tern_cq_has_completions(to_cq(cq)))
		call_cq_method(cq, TERN_METHOD_CQ_DELIVER_EVENT, NULL);
	else
		tern_cq_rearm(to_cq(cq));
}

void tern_reflush(struct ibv_qp *qp)
{
	DECLARE_COMMAND_BUFFER(call, UVERBS_OBJECT_QP, TERN_METHOD_QP_REFLUSH,
			       1);

	fill_attr_in_obj(call, TERN_ATTR_HANDLE, qp->handle);
	execute_ioctl(qp->context, call);
}
