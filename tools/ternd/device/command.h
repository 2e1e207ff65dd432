/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The command queue. */
#ifndef TERND_DEVICE_COMMAND_H
#define TERND_DEVICE_COMMAND_H

#include <tern/cmd.h>

#include "base/util.h"

struct adapter;

struct command {
	struct tern_cmd request; /* a private copy */
	u64 result[2];
};

typedef enum tern_cmd_status command_fn(struct adapter *adapter,
					struct command *command);

/* The kind of command by which the driver checks that the adapter lives */
#define COMMAND_HEARTBEAT "query-firmware"

void command_doorbell(struct adapter *adapter, u64 value);
/* Go on with the commands that have been rung. */
void command_resume(struct adapter *adapter);
/* The table's spelling of a kind of command, or NULL if there is none. */
const char *command_kind(const char *text);

#endif
