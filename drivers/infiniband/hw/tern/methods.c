// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* What tern's provider asks of the driver to make up for the base adapter's gaps. */
#define UVERBS_MODULE_NAME tern
#include <rdma/uverbs_named_ioctl.h>

#include "context.h"
#include "cq.h"
#include "qp.h"

#define TERN_HANDLE(object)                                           \
	UVERBS_ATTR_IDR(TERN_ATTR_HANDLE, object, UVERBS_ACCESS_READ, \
			UA_MANDATORY)

static struct tern_cq *tern_method_cq(struct uverbs_attr_bundle *attrs)
{
	return to_tern_cq(uverbs_attr_get_obj(attrs, TERN_ATTR_HANDLE));
}

static int
UVERBS_HANDLER(TERN_METHOD_CQ_HOLD_EVENTS)(struct uverbs_attr_bundle *attrs)
{
	tern_cq_hold_events(tern_method_cq(attrs));
	return 0;
}

static int
UVERBS_HANDLER(TERN_METHOD_CQ_RELEASE_EVENTS)(struct uverbs_attr_bundle *attrs)
{
	u32 held = tern_cq_release_events(tern_method_cq(attrs));

	return uverbs_copy_to(attrs, TERN_ATTR_HELD, &held, sizeof(held));
}

static int
UVERBS_HANDLER(TERN_METHOD_CQ_DELIVER_EVENT)(struct uverbs_attr_bundle *attrs)
{
	tern_cq_deliver_event(tern_method_cq(attrs));
	return 0;
}

static int
UVERBS_HANDLER(TERN_METHOD_QP_REFLUSH)(struct uverbs_attr_bundle *attrs)
{
	struct ib_qp *ibqp = uverbs_attr_get_obj(attrs, TERN_ATTR_HANDLE);
	struct tern_qp *qp = to_tern_qp(ibqp);

	/* The handle of an XRC QP can name a stand-in that ib_core has made. */
	if (ibqp->qp_type != IB_QPT_RC || qp->format->flushes_itself)
		return -EOPNOTSUPP;
	return tern_cmd_reflush(qp->dev, qp->qpn,
				tern_queue_user_record(&qp->sq.queue),
				tern_queue_user_record(&qp->rq.queue));
}

DECLARE_UVERBS_NAMED_METHOD(TERN_METHOD_CQ_HOLD_EVENTS,
			    TERN_HANDLE(UVERBS_OBJECT_CQ));
DECLARE_UVERBS_NAMED_METHOD(TERN_METHOD_CQ_RELEASE_EVENTS,
			    TERN_HANDLE(UVERBS_OBJECT_CQ),
			    UVERBS_ATTR_PTR_OUT(TERN_ATTR_HELD,
						UVERBS_ATTR_TYPE(u32),
						UA_MANDATORY));
DECLARE_UVERBS_NAMED_METHOD(TERN_METHOD_CQ_DELIVER_EVENT,
			    TERN_HANDLE(UVERBS_OBJECT_CQ));
DECLARE_UVERBS_NAMED_METHOD(TERN_METHOD_QP_REFLUSH,
			    TERN_HANDLE(UVERBS_OBJECT_QP));

ADD_UVERBS_METHODS(tern_cq_methods, UVERBS_OBJECT_CQ,
		   &UVERBS_METHOD(TERN_METHOD_CQ_HOLD_EVENTS),
		   &UVERBS_METHOD(TERN_METHOD_CQ_RELEASE_EVENTS),
		   &UVERBS_METHOD(TERN_METHOD_CQ_DELIVER_EVENT));
ADD_UVERBS_METHODS(tern_qp_methods, UVERBS_OBJECT_QP,
		   &UVERBS_METHOD(TERN_METHOD_QP_REFLUSH));

const struct uapi_definition tern_methods_uapi[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_CQ, &tern_cq_methods),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_QP, &tern_qp_methods),
	{}
};
