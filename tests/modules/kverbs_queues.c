// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* QPs that are never connected, on a CQ that the case polls and arms itself. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/umh.h>

#include "../../drivers/infiniband/hw/tern/cq.h"
#include "kverbs_steps.h"

static char *fault;
module_param(fault, charp, 0600);
MODULE_PARM_DESC(fault,
		 "a shell command to run before an unused QP is stopped");

static struct ib_cq *cq;
static struct ib_qp *qp;
static atomic_t notifications, cq_errors;

static void count_notification(struct ib_cq *notified, void *context)
{
	atomic_inc(&notifications);
}

static void count_cq_error(struct ib_event *event, void *context)
{
	atomic_add(event->event == IB_EVENT_CQ_ERR, &cq_errors);
}

static bool becomes_nonzero(atomic_t *count)
{
	for (int i = 0; i < 500 && !atomic_read(count); i++)
		msleep(20);
	return atomic_read(count);
}

static struct ib_qp *qp_in_init(void)
{
	struct ib_qp_attr init = { .qp_state = IB_QPS_INIT, .port_num = 1 };
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC,
					.send_cq = cq,
					.recv_cq = cq,
					.cap = { DEPTH, 4 * DEPTH, 1, 1 } };
	struct ib_qp *made = ib_create_qp(a->pd, &attr);

	if (!EXPECT(!IS_ERR(made)))
		return NULL;
	EXPECT(!ib_modify_qp(made, &init,
			     IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT |
				     IB_QP_ACCESS_FLAGS));
	return made;
}

static void with_unused_qp(void (*steps)(void))
{
	atomic_set(&notifications, 0);
	atomic_set(&cq_errors, 0);
	cq = ib_create_cq(a->id->device, count_notification, count_cq_error,
			  NULL, &(struct ib_cq_init_attr){ 8 });
	if (!EXPECT(!IS_ERR(cq)))
		return;
	qp = qp_in_init();
	if (qp) {
		steps();
		ib_destroy_qp(qp);
	}
	ib_destroy_cq(cq);
}

static void post_receives(struct ib_qp *to, int first, int count)
{
	for (int id = first; id < first + count; id++)
		EXPECT(!ib_post_recv(to, &(struct ib_recv_wr){ .wr_id = id },
				     NULL));
}

static void stop(void)
{
	EXPECT(!ib_modify_qp(qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_ERR },
			     IB_QP_STATE));
}

static void expect_flushed(int first, int count)
{
	unsigned long deadline = jiffies + 10 * HZ;
	struct ib_wc wc = {};

	for (int id = first; id < first + count && !failed; id++) {
		while (!ib_poll_cq(cq, 1, &wc) &&
		       EXPECT(time_before(jiffies, deadline)))
			usleep_range(100, 200);
		EXPECT(wc.wr_id == id && wc.status == IB_WC_WR_FLUSH_ERR);
	}
	EXPECT(!ib_poll_cq(cq, 1, &wc));
}

static void early_send(void)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND };
	const struct ib_send_wr *bad = NULL;

	EXPECT(ib_post_send(qp, &wr, &bad) == -EINVAL && bad == &wr);
}

static void stop_unused(void)
{
	char shell[] = "/bin/sh", option[] = "-c";
	char *argv[4] = { shell, option, fault };

	post_receives(qp, 0, 3);
	EXPECT(!fault ||
	       !call_usermodehelper(shell, argv, NULL, UMH_WAIT_PROC));
	stop();
	post_receives(qp, 3, 2);
	expect_flushed(0, 5);
	flush_workqueue(to_tern_dev(cq->device)->wq);
	EXPECT(!tern_is_ending(to_tern_dev(cq->device)));
}

static void quiet_destruction(void)
{
	struct ib_qp *other = qp_in_init();

	if (!other)
		return;
	post_receives(other, 100, 4);
	EXPECT(!ib_req_notify_cq(cq, IB_CQ_NEXT_COMP));
	ib_destroy_qp(other);
	msleep(100);
	EXPECT(!atomic_read(&notifications));
	post_receives(qp, 0, 1);
	stop();
	EXPECT(becomes_nonzero(&notifications));
	expect_flushed(0, 1);
}

/* The second of four flushed entries overtakes the first. */
static void error_out_of_order(void)
{
	struct tern_cqe *entries = to_tern_cq(cq)->queue.ring.entries;
	unsigned long deadline = jiffies + PATIENCE;

	post_receives(qp, 0, 4);
	stop();
	while (!tern_ring_cqe(&to_tern_cq(cq)->queue.ring, 3) &&
	       EXPECT(time_before(jiffies, deadline)))
		usleep_range(100, 200);
	swap(entries[0], entries[1]);
	expect_flushed(0, 4);
}

static void overrun(void)
{
	stop();
	for (int round = 0; round < 3; round++) {
		post_receives(qp, 0, cq->cqe);
		expect_flushed(0, cq->cqe);
	}
	EXPECT(!atomic_read(&cq_errors));
	post_receives(qp, 0, cq->cqe + 1);
	EXPECT(becomes_nonzero(&cq_errors));
}

#define WITH_UNUSED_QP(steps)          \
	static void run_##steps(void)  \
	{                              \
		with_unused_qp(steps); \
	}

WITH_UNUSED_QP(early_send)
WITH_UNUSED_QP(stop_unused)
WITH_UNUSED_QP(quiet_destruction)
WITH_UNUSED_QP(error_out_of_order)
WITH_UNUSED_QP(overrun)

const struct kverbs_case queue_cases[] = {
	{ "early_send", run_early_send },
	{ "stop_unused", run_stop_unused },
	{ "quiet_destruction", run_quiet_destruction },
	{ "error_out_of_order", run_error_out_of_order },
	/* This restarts the device, so it is the last of all cases. */
	{ "overrun", run_overrun },
	{}
};
