// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "base/counters.h"
#include "device/commands.h"
#include "device/faults.h"

#define REPEAT_DELAY NSEC_PER_MSEC

static void raise_late_interrupts(struct timer *timer)
{
	struct faults *faults =
		container_of(timer, struct faults, interrupt_timer);

	for (unsigned int vector = 0; vector < TERN_MAX_VECTORS; vector++)
		if (faults->late_vectors & BIT(vector))
			pci_interrupt(faults->pci, vector);
	faults->late_vectors = 0;
}

void faults_init(struct faults *faults, struct sched *sched, struct pci *pci,
		 u64 *counters)
{
	*faults = (struct faults){
		.sched = sched,
		.pci = pci,
		.counters = counters,
		.interrupt_timer.expire = raise_late_interrupts,
	};
}

void faults_reset(struct faults *faults)
{
	timer_stop(faults->sched, &faults->interrupt_timer);
	faults->late_vectors = 0;
}

enum command_action faults_on_command(struct faults *faults, const char *kind)
{
	struct command_fault *fault = &faults->rules.command;
	enum command_action action = fault->action;

	if (action == COMMAND_RUN ||
	    (fault->kind ? strcmp(kind, fault->kind) != 0 :
			   !strcmp(kind, COMMAND_HEARTBEAT)))
		return COMMAND_RUN;
	if (fault->countdown > 1) {
		fault->countdown--;
		return COMMAND_RUN;
	}
	if (fault->once)
		fault->action = COMMAND_RUN;
	faults->counters[COUNT_FAULTS_INJECTED]++;
	return action;
}

void faults_interrupt(struct faults *faults, unsigned int vector)
{
	struct fault_rules *rules = &faults->rules;

	if (rules->interrupts_to_lose) {
		rules->interrupts_to_lose--;
		faults->counters[COUNT_FAULTS_INJECTED]++;
		return;
	}
	if (!rules->event_delay)
		pci_interrupt(faults->pci, vector);
	if (!rules->event_delay && !rules->repeat_interrupts)
		return;
	faults->counters[COUNT_FAULTS_INJECTED]++;
	faults->late_vectors |= BIT(vector);
	if (!faults->interrupt_timer.armed)
		timer_start(faults->sched, &faults->interrupt_timer,
			    rules->event_delay ?: REPEAT_DELAY);
}
