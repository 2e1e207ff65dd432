// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The driver's details of each object, for "rdma res show -dd". */
#include <net/netlink.h>
#include <rdma/restrack.h>

#include "cq.h"
#include "mr.h"
#include "pd.h"
#include "qp.h"
#include "verbs.h"

/**
 * struct tern_detail - One value that "rdma resource show" prints.
 * @name: its name
 * @value: its value
 */
struct tern_detail {
	const char *name;
	u64 value;
};

static int tern_put_details(struct sk_buff *msg,
			    const struct tern_detail *details, size_t count)
{
	struct nlattr *nest = nla_nest_start(msg, RDMA_NLDEV_ATTR_DRIVER);

	if (!nest)
		return -EMSGSIZE;
	for (size_t i = 0; i < count; i++) {
		if (rdma_nl_put_driver_u64(msg, details[i].name,
					   details[i].value)) {
			nla_nest_cancel(msg, nest);
			return -EMSGSIZE;
		}
	}
	nla_nest_end(msg, nest);
	return 0;
}

/* The counters of user queues are not the kernel's to know. */
static int tern_fill_qp(struct sk_buff *msg, struct ib_qp *ibqp)
{
	const size_t kernel_only = 4;
	struct tern_qp *qp = to_tern_qp(ibqp);
	const struct tern_detail details[] = {
		{ "pd", ibqp->pd ? to_tern_pd(ibqp->pd)->number : 0 },
		{ "send_cqn", tern_cqn(ibqp->send_cq) },
		{ "recv_cqn", tern_cqn(ibqp->recv_cq) },
		{ "sq_slots", qp->sq.queue.depth },
		{ "rq_depth", qp->rq.queue.depth },
		{ "cookie", qp->cookie },
		{ "stopped", READ_ONCE(qp->stopped) },
		{ "sq_pi", READ_ONCE(qp->sq.pi) },
		{ "sq_ci", READ_ONCE(qp->sq.ci) },
		{ "rq_pi", READ_ONCE(qp->rq.pi) },
		{ "rq_ci", READ_ONCE(qp->rq.ci) },
	};

	return tern_put_details(msg, details,
				ARRAY_SIZE(details) -
					(qp->user ? kernel_only : 0));
}

static int tern_fill_cq(struct sk_buff *msg, struct ib_cq *ibcq)
{
	const size_t kernel_only = 1;
	struct tern_cq *cq = to_tern_cq(ibcq);
	const struct tern_detail details[] = {
		{ "hw_cqn", cq->cqn },
		{ "vector", cq->eq->vector },
		{ "pages", cq->queue.mtt.nr_pages },
		{ "ci", READ_ONCE(cq->ci) },
	};

	return tern_put_details(msg, details,
				ARRAY_SIZE(details) -
					(cq->user ? kernel_only : 0));
}

static int tern_fill_mr(struct sk_buff *msg, struct ib_mr *ibmr)
{
	struct tern_mr *mr = to_tern_mr(ibmr);
	const struct tern_detail details[] = {
		{ "type", mr->type },
		{ "pages", mr->mtt.nr_pages },
		{ "page_shift", mr->mtt.page_shift },
		{ "mtt_level", mr->mtt.level },
	};

	return tern_put_details(msg, details, ARRAY_SIZE(details));
}

const struct ib_device_ops tern_restrack_ops = {
	.fill_res_cq_entry = tern_fill_cq,
	.fill_res_mr_entry = tern_fill_mr,
	.fill_res_qp_entry = tern_fill_qp,
};
