/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Faults that an adapter shows on request. */
#ifndef TERND_DEVICE_FAULTS_H
#define TERND_DEVICE_FAULTS_H

#include "base/scheduler.h"
#include "device/pci.h"
#include "verbs/eq.h"

enum command_action {
	COMMAND_RUN,
	COMMAND_FAIL,
	COMMAND_DROP,
	COMMAND_DELAY,
};

/**
 * struct command_fault - What happens to certain commands.
 * @action: What happens.
 * @kind: The kind of command. NULL means any but the driver's heartbeat.
 * @once: It happens to one command, not to every one.
 * @countdown: If @once is set, the number of that command among the next ones.
 * @delay: The nanoseconds of %COMMAND_DELAY.
 */
struct command_fault {
	enum command_action action;
	const char *kind;
	bool once;
	u64 countdown;
	u64 delay;
};

/**
 * struct fault_rules - The faults that were asked for. They outlast a reset.
 * @command: What happens to commands.
 * @interrupts_to_lose: How many of the next interrupts are not raised.
 * @repeat_interrupts: Each interrupt is raised a second time.
 * @event_delay: Each interrupt is raised this many nanoseconds late.
 * @vanished: Reads give all ones and writes do nothing, as after a removal.
 */
struct fault_rules {
	struct command_fault command;
	u64 interrupts_to_lose;
	bool repeat_interrupts;
	u64 event_delay;
	bool vanished;
};

/**
 * struct faults - The faults of one adapter.
 * @rules: What was asked for.
 * @sched: The scheduler that runs @interrupt_timer.
 * @pci: The function that raises the interrupts.
 * @counters: Where the injected faults are counted.
 * @interrupt_timer: Raises @late_vectors when it expires.
 * @late_vectors: A bit for each interrupt that is delayed or repeated.
 * @garbage: The events that garbage_events() posts.
 */
struct faults {
	struct fault_rules rules;
	struct sched *sched;
	struct pci *pci;
	u64 *counters;
	struct timer interrupt_timer;
	u32 late_vectors;
	struct event garbage[3];
};

void faults_init(struct faults *faults, struct sched *sched, struct pci *pci,
		 u64 *counters);
/* Forget the interrupts that are still to come. */
void faults_reset(struct faults *faults);
/* Decide what happens to the next command. */
enum command_action faults_on_command(struct faults *faults, const char *kind);
/* Raise an interrupt as the rules say. */
void faults_interrupt(struct faults *faults, unsigned int vector);

#endif
