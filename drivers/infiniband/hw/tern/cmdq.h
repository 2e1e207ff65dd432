/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The command queue. Only this layer knows its rings. */
#ifndef TERN_CMDQ_H
#define TERN_CMDQ_H

#include <linux/wait.h>

#include <tern/cmd.h>

#include "ring.h"

#define TERN_CMDQ_COMMANDS 128

/**
 * struct tern_cmd_call - One command, on the stack of its caller.
 * @done: is completed when @err and @result are final
 * @cmd: the command
 * @code: which command it is
 * @position: its position in the ring, or -1 until it has one
 * @err: its outcome
 * @result: the two results of its reply
 *
 * It is written only under the lock of the queue.
 */
struct tern_cmd_call {
	struct completion done;
	struct tern_cmd *cmd;
	enum tern_cmd_code code;
	int position;
	int err;
	u64 result[2];
};

/**
 * struct tern_cmdq - The command queue.
 * @lock: is also taken in interrupts
 * @ring: the commands
 * @cq: the replies
 * @room: has the callers that wait for a free position
 * @outstanding: the positions whose reply has not come
 * @calls: the caller of each position, or NULL if it has left
 * @pi: the counter of the next slot to fill
 * @cq_ci: the counter of the next reply
 * @events: how many events have been handled, which an arm must repeat
 * @armed: replies can raise interrupts by now
 * @aborted: the adapter has been given up, and all commands fail
 * @timed_out: is called when a command gets no reply. On its return the
 *	adapter must use no memory that the command named.
 */
struct tern_cmdq {
	spinlock_t lock; /* Guards all members that change. */
	struct tern_ring ring, cq;
	wait_queue_head_t room;
	DECLARE_BITMAP(outstanding, TERN_CMDQ_COMMANDS);
	struct tern_cmd_call *calls[TERN_CMDQ_COMMANDS];
	u16 pi;
	u32 cq_ci;
	u8 events;
	bool armed;
	bool aborted;
	void (*timed_out)(struct tern_dev *dev, const char *reason);
};

int tern_cmdq_init(struct tern_dev *dev,
		   void (*timed_out)(struct tern_dev *dev, const char *reason));
void tern_cmdq_cleanup(struct tern_dev *dev);
void tern_cmdq_use_interrupts(struct tern_dev *dev);
void tern_cmdq_event(struct tern_dev *dev);
void tern_cmdq_abort(struct tern_dev *dev);
int tern_cmdq_run(struct tern_dev *dev, enum tern_cmd_code code,
		  struct tern_cmd *cmd, u64 *result);
int tern_cmdq_run_atomic(struct tern_dev *dev, enum tern_cmd_code code,
			 struct tern_cmd *cmd);
/* These serve a caller that cannot wait for its reply. */
unsigned long tern_cmd_timeout(void);
void tern_cmd_call_init(struct tern_cmd_call *call, enum tern_cmd_code code,
			struct tern_cmd *cmd);
bool tern_cmdq_poll(struct tern_dev *dev, struct tern_cmd_call *call);
int tern_cmdq_end_call(struct tern_dev *dev, struct tern_cmd_call *call);

#endif
