// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Passing what the event queues report on to the objects that it concerns. */
#include "cmd.h"
#include "cq.h"
#include "device.h"
#include "qp.h"
#include "srq.h"
#include "trace.h"

static void tern_command_event(struct tern_eq *eq, u32 header, u32 number)
{
	tern_cmdq_event(eq->dev);
}

static void tern_async_event(struct tern_eq *eq, u32 header, u32 number)
{
	enum tern_event type = FIELD_GET(TERN_AEQE_TYPE, header);
	struct tern_dev *dev = eq->dev;
	bool known;

	trace_tern_async_event(dev, type, number);
	if (type == TERN_EVENT_CQ_ERROR)
		known = tern_cq_error(dev, number);
	else if (type == TERN_EVENT_SRQ_LIMIT && tern_has(dev, TERN_CAP_SRQ))
		known = tern_srq_limit_reached(dev, number);
	else
		known = tern_qp_event(dev, number, type);
	if (!known)
		tern_count(dev, TERN_STRAY_EVENTS);
	else if (type < TERN_EVENT_ESTABLISHED)
		tern_count(dev, TERN_ASYNC_ERRORS);
}

static void tern_completion_event(struct tern_eq *eq, u32 header, u32 number)
{
	u32 cqn = FIELD_GET(TERN_CEQE_CQN, header);

	trace_tern_completion_event(eq->dev, eq->vector, cqn);
	if (!tern_cq_notify(eq, cqn))
		tern_count(eq->dev, TERN_STRAY_EVENTS);
}

/**
 * tern_control_events_init() - Set up the events of commands and
 *	asynchronous ones.
 * @dev: the adapter
 *
 * Return: 0 or a negative errno.
 */
int tern_control_events_init(struct tern_dev *dev)
{
	return tern_control_eqs_init(dev, tern_command_event, tern_async_event);
}

static int tern_ceq_create(struct tern_dev *dev, struct tern_eq *eq, u8 vector)
{
	int err;

	xa_init_flags(&dev->vector_cqs[vector], XA_FLAGS_LOCK_IRQ);
	err = tern_ceq_init(dev, eq, vector, tern_completion_event);
	if (err)
		return err;
	err = tern_cmd_create_eq(dev, vector, &eq->ring);
	if (err)
		tern_ceq_cleanup(eq);
	return err;
}

static void tern_ceqs_destroy(struct tern_dev *dev, unsigned int count)
{
	while (count--) {
		struct tern_eq *eq = &dev->ceqs[count];

		tern_cmd_destroy_eq(dev, eq->vector);
		tern_ceq_cleanup(eq);
	}
}

/**
 * tern_completion_events_init() - Create a completion EQ for each vector.
 * @dev: the adapter
 *
 * Return: 0 or a negative errno.
 */
int tern_completion_events_init(struct tern_dev *dev)
{
	for (unsigned int i = 0; i < dev->nr_ceqs; i++) {
		int err = tern_ceq_create(dev, &dev->ceqs[i], i + 1);

		if (err) {
			tern_ceqs_destroy(dev, i);
			return err;
		}
	}
	tern_cmdq_use_interrupts(dev);
	return 0;
}

/**
 * tern_completion_events_cleanup() - Destroy the completion EQs.
 * @dev: the adapter, which has no CQs left
 */
void tern_completion_events_cleanup(struct tern_dev *dev)
{
	tern_ceqs_destroy(dev, dev->nr_ceqs);
}

/**
 * tern_report_failure() - Flush all kernel QPs and raise the fatal event.
 * @dev: an adapter that has just been given up, and whose DMA is off
 */
void tern_report_failure(struct tern_dev *dev)
{
	struct ib_event event = { .device = &dev->ibdev,
				  .event = IB_EVENT_DEVICE_FATAL };

	tern_flush_all(dev);
	if (ib_device_try_get(&dev->ibdev)) {
		ib_dispatch_event(&event);
		ib_device_put(&dev->ibdev);
	}
}
