// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The command queue.
 *
 * A caller writes its command into the next position of the ring and waits. The
 * reply names that position, so replies may come in any order. A position stays
 * occupied until its reply has come, even if the caller has left, so a late
 * reply is never taken for another command's. Replies are collected by the
 * interrupt handler and by waiting callers, which covers the start-up and a
 * lost interrupt.
 */
#include <linux/iopoll.h>
#include <linux/moduleparam.h>

#include "tern.h"
#include "trace.h"

#define TERN_CMDQ_DEPTH (TERN_CMDQ_COMMANDS * TERN_CMD_SLOTS)
#define TERN_CMD_MAX_TIMEOUT 3600U
#define TERN_CMD_ATOMIC_TIMEOUT_US (500 * USEC_PER_MSEC)
#define TERN_CMD_ATOMIC_POLL_US 2
/* The extended adapter mostly answers sooner than an interrupt is handled. */
#define TERN_CMD_SPIN_US 100

static unsigned int command_timeout = 15;
module_param(command_timeout, uint, 0644);
MODULE_PARM_DESC(command_timeout,
		 "seconds to wait for a command's reply (1 to 3600)");

/**
 * tern_cmdq_init() - Allocate the rings of the command queue.
 * @dev: the adapter
 * @timed_out: is called, and may sleep, when a command gets no reply
 *
 * Return: 0 or -ENOMEM.
 */
int tern_cmdq_init(struct tern_dev *dev,
		   void (*timed_out)(struct tern_dev *dev, const char *reason))
{
	struct tern_cmdq *cmdq = &dev->cmdq;
	int err;

	cmdq->timed_out = timed_out;
	spin_lock_init(&cmdq->lock);
	init_waitqueue_head(&cmdq->room);
	err = tern_ring_alloc(dev, &cmdq->ring, TERN_CMDQ_DEPTH, TERN_SLOT_SIZE,
			      TERN_REG_CMD_RING_DB);
	if (err)
		return err;
	err = tern_ring_alloc(dev, &cmdq->cq, TERN_CMDQ_DEPTH,
			      sizeof(struct tern_cqe), TERN_REG_CMD_CQ_DB);
	if (err)
		tern_ring_free(dev, &cmdq->ring);
	else
		tern_ring_record(&cmdq->cq, TERN_DB_IDLE);
	return err;
}

/**
 * tern_cmdq_cleanup() - Free the rings of the command queue.
 * @dev: the adapter, which has been stopped
 */
void tern_cmdq_cleanup(struct tern_dev *dev)
{
	tern_ring_free(dev, &dev->cmdq.cq);
	tern_ring_free(dev, &dev->cmdq.ring);
}

static void tern_cmdq_finish(struct tern_cmdq *cmdq, unsigned int position,
			     int err)
{
	struct tern_cmd_call *call = cmdq->calls[position];

	lockdep_assert_held(&cmdq->lock);
	__clear_bit(position, cmdq->outstanding);
	cmdq->calls[position] = NULL;
	if (call) {
		call->err = err;
		complete(&call->done);
	}
}

/* Only the extended adapter's statuses are known. */
static int tern_cmd_errno(const struct tern_dev *dev, u8 status)
{
	if (tern_has(dev, TERN_CAP_CMD_STATUS) && status == TERN_CMD_NO_ROOM)
		return -ENOMEM;
	if (tern_has(dev, TERN_CAP_CMD_STATUS) && status == TERN_CMD_BUSY)
		return -EBUSY;
	return status ? -EIO : 0;
}

static void tern_cmdq_take_reply(struct tern_dev *dev, struct tern_cqe reply)
{
	struct tern_cmdq *cmdq = &dev->cmdq;
	u32 slot = tern_ring_index(&cmdq->ring, be32_to_cpu(reply.counter));
	u8 status = FIELD_GET(TERN_CQE_STATUS, be32_to_cpu(reply.header));
	unsigned int position = slot / TERN_CMD_SLOTS;
	struct tern_cmd_call *call = cmdq->calls[position];

	if (slot % TERN_CMD_SLOTS || !test_bit(position, cmdq->outstanding)) {
		tern_count(dev, TERN_BAD_COMMAND_REPLIES);
		return;
	}
	if (call) {
		for (int i = 0; i < ARRAY_SIZE(reply.result); i++)
			call->result[i / 2] |= (u64)be32_to_cpu(reply.result[i])
					       << (i % 2 * 32);
		trace_tern_cmd_reply(dev, call->code, position, status,
				     call->result[0]);
	}
	if (status)
		tern_count(dev, TERN_COMMAND_ERRORS);
	tern_cmdq_finish(cmdq, position, tern_cmd_errno(dev, status));
}

static void tern_cmdq_reap(struct tern_dev *dev)
{
	struct tern_cmdq *cmdq = &dev->cmdq;
	unsigned int taken;

	lockdep_assert_held(&cmdq->lock);
	for (taken = 0; taken < TERN_CMDQ_COMMANDS; taken++, cmdq->cq_ci++) {
		struct tern_cqe *reply = tern_ring_cqe(&cmdq->cq, cmdq->cq_ci);

		if (!reply)
			break;
		tern_cmdq_take_reply(dev, *reply);
	}
	if (taken)
		wake_up_all(&cmdq->room);
}

static void tern_cmdq_arm(struct tern_cmdq *cmdq)
{
	lockdep_assert_held(&cmdq->lock);
	tern_ring_doorbell(&cmdq->cq,
			   FIELD_PREP(TERN_DB_ARM_COUNT, cmdq->events) |
				   FIELD_PREP(TERN_DB_EVENT_COUNT,
					      cmdq->events % 4) |
				   TERN_DB_ARM | (cmdq->cq_ci & TERN_DB_CI));
}

/**
 * tern_cmdq_use_interrupts() - Let replies raise interrupts from now on.
 * @dev: the adapter
 *
 * The base adapter is known to take its first arm only after the completion EQs
 * have been created.
 */
void tern_cmdq_use_interrupts(struct tern_dev *dev)
{
	guard(spinlock_irqsave)(&dev->cmdq.lock);
	WRITE_ONCE(dev->cmdq.armed, true);
	if (!tern_has(dev, TERN_CAP_CMD_SPIN))
		tern_cmdq_arm(&dev->cmdq);
}

/**
 * tern_cmdq_event() - Collect the replies that the command EQ has
 *	announced.
 * @dev: the adapter
 *
 * Context: any.
 */
void tern_cmdq_event(struct tern_dev *dev)
{
	guard(spinlock_irqsave)(&dev->cmdq.lock);
	dev->cmdq.events++;
	tern_cmdq_reap(dev);
	if (!tern_has(dev, TERN_CAP_CMD_SPIN) ||
	    !bitmap_empty(dev->cmdq.outstanding, TERN_CMDQ_COMMANDS))
		tern_cmdq_arm(&dev->cmdq);
}

/**
 * tern_cmdq_abort() - Fail all commands, now and later, with -ENODEV.
 * @dev: the adapter, which has been stopped
 */
void tern_cmdq_abort(struct tern_dev *dev)
{
	struct tern_cmdq *cmdq = &dev->cmdq;
	unsigned int position;

	guard(spinlock_irqsave)(&cmdq->lock);
	cmdq->aborted = true;
	for_each_set_bit(position, cmdq->outstanding, TERN_CMDQ_COMMANDS)
		tern_cmdq_finish(cmdq, position, -ENODEV);
	wake_up_all(&cmdq->room);
}

/* Returns false if the ring is full. */
static bool tern_cmdq_submit(struct tern_dev *dev, struct tern_cmd_call *call)
{
	struct tern_cmdq *cmdq = &dev->cmdq;
	unsigned int position;
	u64 header;

	guard(spinlock_irqsave)(&cmdq->lock);
	if (cmdq->aborted) {
		call->err = -ENODEV;
		complete(&call->done);
		return true;
	}
	position = tern_ring_index(&cmdq->ring, cmdq->pi) / TERN_CMD_SLOTS;
	if (__test_and_set_bit(position, cmdq->outstanding))
		return false;
	cmdq->calls[position] = call;
	call->position = position;

	header = FIELD_PREP(TERN_CMD_EXTRA_SLOTS, TERN_CMD_SLOTS - 1) |
		 FIELD_PREP(TERN_CMD_COOKIE, position) |
		 FIELD_PREP(TERN_CMD_CODE, call->code) |
		 (u16)(cmdq->pi + TERN_CMD_SLOTS);
	call->cmd->header = cpu_to_le64(header);
	tern_ring_write(&cmdq->ring, cmdq->pi, call->cmd, TERN_CMD_SLOTS);
	cmdq->pi += TERN_CMD_SLOTS;
	trace_tern_cmd(dev, call->code, position, call->cmd);
	tern_ring_doorbell(&cmdq->ring, cmdq->pi);
	return true;
}

/**
 * tern_cmdq_poll() - Advance a call without relying on interrupts.
 * @dev: the adapter
 * @call: the call, which is submitted now if it has not been yet
 *
 * Return: whether the call is done.
 */
bool tern_cmdq_poll(struct tern_dev *dev, struct tern_cmd_call *call)
{
	scoped_guard(spinlock_irqsave, &dev->cmdq.lock)
		tern_cmdq_reap(dev);
	if (call->position < 0 && call->err == -ETIMEDOUT)
		tern_cmdq_submit(dev, call);
	return completion_done(&call->done);
}

/* Wait a moment for the reply, and ask for an interrupt only if it is late. */
static void tern_cmdq_spin(struct tern_dev *dev, struct tern_cmd_call *call)
{
	ktime_t deadline = ktime_add_us(ktime_get(), TERN_CMD_SPIN_US);

	while (!tern_cmdq_poll(dev, call)) {
		if (ktime_before(ktime_get(), deadline)) {
			cpu_relax();
			continue;
		}
		guard(spinlock_irqsave)(&dev->cmdq.lock);
		if (dev->cmdq.armed && !dev->cmdq.aborted)
			tern_cmdq_arm(&dev->cmdq);
		return;
	}
}

/**
 * tern_cmdq_end_call() - Stop waiting for a call.
 * @dev: the adapter
 * @call: the call, to which nothing refers afterwards
 *
 * Return: its result, or -ETIMEDOUT if it has had no reply.
 */
int tern_cmdq_end_call(struct tern_dev *dev, struct tern_cmd_call *call)
{
	struct tern_cmdq *cmdq = &dev->cmdq;

	guard(spinlock_irqsave)(&cmdq->lock);
	if (call->position >= 0 && cmdq->calls[call->position] == call)
		cmdq->calls[call->position] = NULL;
	return call->err;
}

/**
 * tern_cmd_timeout() - Say how long a reply may take.
 *
 * Return: that time in jiffies.
 */
unsigned long tern_cmd_timeout(void)
{
	return HZ * clamp(READ_ONCE(command_timeout), 1U, TERN_CMD_MAX_TIMEOUT);
}

/**
 * tern_cmd_call_init() - Prepare a call.
 * @call: the call
 * @code: its command
 * @cmd: the command's body, which must last as long as the call
 */
void tern_cmd_call_init(struct tern_cmd_call *call, enum tern_cmd_code code,
			struct tern_cmd *cmd)
{
	*call = (struct tern_cmd_call){
		.cmd = cmd,
		.code = code,
		.position = -1,
		.err = -ETIMEDOUT,
	};
	init_completion(&call->done);
}

/**
 * tern_cmdq_run() - Run a command and wait for its reply.
 * @dev: the adapter
 * @code: which command
 * @cmd: its body; the header is filled in
 * @result: receives the two results, unless NULL
 *
 * A command that gets no reply is reported to the queue's timeout handler, which
 * gives up the adapter.
 *
 * Context: may sleep.
 * Return: 0; -ENOMEM, -EBUSY or -EIO if the adapter refused; or -ENODEV if it
 * has failed.
 */
int tern_cmdq_run(struct tern_dev *dev, enum tern_cmd_code code,
		  struct tern_cmd *cmd, u64 *result)
{
	unsigned long timeout = tern_cmd_timeout();
	unsigned long deadline = jiffies + timeout;
	struct tern_cmd_call call;
	int err;

	tern_cmd_call_init(&call, code, cmd);
	wait_event_timeout(dev->cmdq.room, tern_cmdq_submit(dev, &call),
			   timeout);
	if (tern_has(dev, TERN_CAP_CMD_SPIN))
		tern_cmdq_spin(dev, &call);
	/* Looking now and then covers the start-up and a lost interrupt. */
	do {
		unsigned long interval = READ_ONCE(dev->cmdq.armed) ? HZ : 1;

		if (wait_for_completion_timeout(&call.done, interval))
			break;
	} while (!tern_cmdq_poll(dev, &call) && time_before(jiffies, deadline));

	err = tern_cmdq_end_call(dev, &call);
	if (err == -ETIMEDOUT) {
		dev->cmdq.timed_out(dev, "a command got no reply");
		return -ENODEV;
	}
	if (!err && result)
		memcpy(result, call.result, sizeof(call.result));
	return err;
}

/**
 * tern_cmdq_run_atomic() - Run a command for a caller that cannot sleep.
 * @dev: the adapter
 * @code: which command
 * @cmd: its body, which must not name memory
 *
 * Return: as tern_cmdq_run(), or -ETIMEDOUT after a wait too short to judge
 * the adapter by. The command may then still take effect.
 */
int tern_cmdq_run_atomic(struct tern_dev *dev, enum tern_cmd_code code,
			 struct tern_cmd *cmd)
{
	struct tern_cmd_call call;
	bool done;

	tern_cmd_call_init(&call, code, cmd);
	read_poll_timeout_atomic(tern_cmdq_poll, done, done,
				 TERN_CMD_ATOMIC_POLL_US,
				 TERN_CMD_ATOMIC_TIMEOUT_US, false, dev, &call);
	return tern_cmdq_end_call(dev, &call);
}
