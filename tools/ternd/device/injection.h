/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Faults that an adapter shows on request. */
#ifndef TERND_DEVICE_INJECTION_H
#define TERND_DEVICE_INJECTION_H

#include "base/scheduler.h"
#include "verbs/eq.h"

enum command_fate {
	FATE_NONE,
	FATE_FAIL,
	FATE_DROP,
	FATE_DELAY,
};

struct command_fault {
	enum command_fate fate;
	const char *kind; /* NULL: any but the driver's heartbeat */
	bool once; /* otherwise every one */
	u64 countdown;
	u64 delay;
};

/* These outlast a reset. */
struct injection {
	struct command_fault command;
	u64 interrupts_to_lose;
	bool repeat_interrupts;
	u64 event_delay;
	bool vanished;
};

/* These do not. */
struct injection_state {
	struct timer command_timer;
	bool command_is_late; /* the next one has waited */
	struct timer interrupt_timer;
	u32 late_vectors;
	struct event garbage[3];
};

void injection_init(struct adapter *adapter);
void injection_reset(struct adapter *adapter);
/* Act on ternctl's words. Returns NULL, or what was expected. */
const char *injection_request(struct adapter *adapter, const char *const *words,
			      size_t count);
/* For the next command. After FATE_DELAY, command_resume() is called. */
enum command_fate injection_command(struct adapter *adapter, const char *kind);
void injection_interrupt(struct adapter *adapter, unsigned int vector);

#endif
