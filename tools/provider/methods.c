// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Flushing on the base adapter, with the driver's help.
 *
 * That adapter differs from what the verbs promise in two ways. First, it is not
 * known to flush what is posted to a QP that has already stopped. So once the
 * provider knows that a QP has stopped, each post asks the driver for a flush.
 *
 * Second, a QP must be stopped before it is destroyed, which flushes requests that
 * the program expects to vanish. Pollers pass over those entries, but the first of
 * them would still raise the CQ's event and use up its arm. So the driver holds the
 * CQ's events back during the destruction. If it has held one, the provider looks
 * at the ring afterwards. It has the event delivered if a real completion waits,
 * and otherwise arms the CQ again.
 *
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

static bool needs_hold(struct ibv_cq *cq)
{
	return cq->channel &&
	       !to_context(cq->context)->caps.qp_format.flushes_itself;
}

/**
 * tern_cq_hold_events() - Hold back the events of a CQ while a QP is destroyed.
 * @cq: a CQ of that QP
 */
void tern_cq_hold_events(struct ibv_cq *cq)
{
	if (needs_hold(cq))
		call_cq_method(cq, TERN_METHOD_CQ_HOLD_EVENTS, NULL);
}

/**
 * tern_cq_resume_events() - End a hold, and make up for an event that was held.
 * @cq: the CQ, whose lock is not held
 *
 * An entry that comes after the look at the ring raises an event by the new arm.
 */
void tern_cq_resume_events(struct ibv_cq *cq)
{
	u32 held = false;

	if (needs_hold(cq))
		call_cq_method(cq, TERN_METHOD_CQ_RELEASE_EVENTS, &held);
	if (!held)
		return;
	if (tern_cq_has_completions(to_cq(cq)))
		call_cq_method(cq, TERN_METHOD_CQ_DELIVER_EVENT, NULL);
	else
		tern_cq_rearm(to_cq(cq));
}

/**
 * tern_reflush() - Have the adapter flush what was posted after a QP stopped.
 * @qp: the QP
 */
void tern_reflush(struct ibv_qp *qp)
{
	DECLARE_COMMAND_BUFFER(call, UVERBS_OBJECT_QP, TERN_METHOD_QP_REFLUSH,
			       1);

	fill_attr_in_obj(call, TERN_ATTR_HANDLE, qp->handle);
	execute_ioctl(qp->context, call);
}
