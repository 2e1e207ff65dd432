/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The ring that commands arrive in, and the CQ that takes their replies. */
#ifndef TERND_DEVICE_COMMAND_QUEUE_H
#define TERND_DEVICE_COMMAND_QUEUE_H

#include "verbs/cq.h"

struct adapter;

/**
 * struct command_queue - The command queue.
 * @ring: The slots that the driver fills.
 * @pi: The slots that have been rung.
 * @ci: The slots that have been carried out.
 * @cq: The CQ of the replies.
 * @delay: Runs while a fault delays the next command.
 * @has_waited: The next command has had its delay.
 */
struct command_queue {
	struct ring ring;
	u16 pi, ci;
	struct cq cq;
	struct timer delay;
	bool has_waited;
};

/* Return false if the queue cannot have this depth. */
bool command_queue_start(struct adapter *adapter, u64 ring, u64 cq, u32 depth);
void command_queue_stop(struct adapter *adapter);
void command_doorbell(struct adapter *adapter, u64 value);

#endif
