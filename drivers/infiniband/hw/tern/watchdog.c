// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The periodic check for a silent adapter, lost interrupts and CQ overruns. */
#include "cmd.h"
#include "cq.h"
#include "device.h"
#include "qp.h"

#define TERN_WATCHDOG_PERIOD HZ
#define TERN_HEARTBEAT_PERIODS 5

static u64 tern_wq_activity(const struct tern_qp *qp, const struct tern_wq *wq)
{
	if (!wq->queue.depth)
		return 0;
	return qp->user ? tern_queue_user_record(&wq->queue) :
			  READ_ONCE(wq->ci);
}

/*
 * The driver cannot see a program's completions. But a program can keep posting
 * only if its requests complete, so its doorbell records stand in for them.
 */
static u64 tern_activity(struct tern_dev *dev)
{
	unsigned long qpn;
	u64 sum = 0;
	void *entry;

	xa_for_each(&dev->qps.table, qpn, entry) {
		struct tern_qp *qp = tern_qp_get(dev, qpn);

		if (!qp)
			continue;
		if (!tern_qp_is_emulated(qp) && !READ_ONCE(qp->stopped))
			sum += tern_wq_activity(qp, &qp->sq) +
			       tern_wq_activity(qp, &qp->rq);
		tern_qp_put(qp);
		cond_resched();
	}
	return sum;
}

static void tern_start_heartbeat(struct tern_dev *dev)
{
	struct tern_heartbeat *beat = &dev->heartbeat;

	tern_cmd_call_init(&beat->call, TERN_CMD_QUERY_FIRMWARE, &beat->cmd);
	beat->pending = true;
	beat->deadline = jiffies + tern_cmd_timeout();
	tern_cmdq_poll(dev, &beat->call);
}

/*
 * Nothing is known of how long the base adapter's firmware can be busy, and a
 * reset would end every connection. So its time starts again while work moves.
 */
static void tern_check_heartbeat(struct tern_dev *dev)
{
	struct tern_heartbeat *beat = &dev->heartbeat;

	if (tern_cmdq_poll(dev, &beat->call)) {
		tern_cmdq_end_call(dev, &beat->call);
		beat->pending = false;
		return;
	}
	if (!tern_has(dev, TERN_CAP_CMD_SPIN)) {
		u64 activity = tern_activity(dev);

		if (activity != beat->activity)
			beat->deadline = jiffies + tern_cmd_timeout();
		beat->activity = activity;
	}
	if (time_after_eq(jiffies, beat->deadline))
		tern_adapter_fail(dev, "a command got no reply");
}

static void tern_watchdog(struct work_struct *work)
{
	struct tern_dev *dev =
		container_of(work, struct tern_dev, watchdog.dwork.work);
	const char *reason = READ_ONCE(dev->fail_reason);

	if (READ_ONCE(dev->failed))
		return;
	if (!reason && PCI_POSSIBLE_ERROR(readl(dev->bar + TERN_REG_STATUS)))
		reason = "the adapter reads as all ones";
	if (reason) {
		tern_adapter_fail(dev, reason);
		return;
	}
	tern_eqs_poll(dev);
	tern_report_overruns(dev);
	/* Programs ring their own doorbells, so silence would go unnoticed. */
	if (dev->heartbeat.pending)
		tern_check_heartbeat(dev);
	else if (!(++dev->periods % TERN_HEARTBEAT_PERIODS))
		tern_start_heartbeat(dev);
	queue_delayed_work(dev->wq, &dev->watchdog.dwork, TERN_WATCHDOG_PERIOD);
}

/**
 * tern_watchdog_start() - Start the periodic check of the adapter.
 * @dev: the adapter
 *
 * Return: 0.
 */
int tern_watchdog_start(struct tern_dev *dev)
{
	tern_init_work(&dev->watchdog, tern_watchdog);
	tern_enable_work(&dev->watchdog, dev->wq);
	tern_mod_work(&dev->watchdog, TERN_WATCHDOG_PERIOD);
	return 0;
}

/**
 * tern_watchdog_stop() - Stop that check, and wait until it has ended.
 * @dev: the adapter
 */
void tern_watchdog_stop(struct tern_dev *dev)
{
	tern_disable_work(&dev->watchdog);
	if (dev->heartbeat.pending)
		tern_cmdq_end_call(dev, &dev->heartbeat.call);
}
