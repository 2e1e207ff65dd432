/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The command queue. */
#ifndef TERND_COMMAND_H
#define TERND_COMMAND_H

#include <tern/cmd.h>

#include "util.h"

struct adapter;

/* Assumed: of the real adapter's statuses only 0 is known. */
enum command_status {
	COMMAND_OK,
	COMMAND_UNKNOWN,
	COMMAND_INVALID,
	COMMAND_NO_ROOM,
};

struct command {
	struct tern_cmd request; /* a private copy */
	u64 result[2];
};

typedef enum command_status command_fn(struct adapter *adapter,
				       struct command *command);

/* A logarithm that is too large gives 0, which no ring accepts. */
static inline u32 command_depth(u32 log_depth)
{
	return log_depth < 32 ? BIT(log_depth) : 0;
}

void command_doorbell(struct adapter *adapter, u64 value);

#endif
