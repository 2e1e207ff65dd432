/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The command queue. */
#ifndef TERND_COMMAND_H
#define TERND_COMMAND_H

#include <tern/cmd.h>

#include "util.h"

struct adapter;

struct command {
	struct tern_cmd request; /* a private copy */
	u64 result[2];
};

typedef enum tern_cmd_status command_fn(struct adapter *adapter,
					struct command *command);

void command_doorbell(struct adapter *adapter, u64 value);

#endif
