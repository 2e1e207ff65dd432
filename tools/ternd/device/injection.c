// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdint.h>
#include <string.h>

#include "base/setting.h"
#include "device/adapter.h"
#include "verbs/qp.h"

#define REPEAT_DELAY NSEC_PER_MSEC
#define GARBAGE_QPS 16
#define NO_SUCH_NUMBER 0xfffff
/* No queue is deep enough to have this many requests outstanding. */
#define FAR_AWAY 0x8000

static struct sched *sched_of(struct adapter *adapter)
{
	return &adapter->fabric->sched;
}

static void end_command_delay(struct timer *timer)
{
	struct adapter *adapter =
		container_of(timer, struct adapter, injected.command_timer);

	adapter->injected.command_is_late = true;
	command_resume(adapter);
}

static void send_late_interrupts(struct timer *timer)
{
	struct adapter *adapter =
		container_of(timer, struct adapter, injected.interrupt_timer);

	for (unsigned int vector = 0; vector < TERN_MAX_VECTORS; vector++)
		if (adapter->injected.late_vectors & BIT(vector))
			pci_interrupt(&adapter->pci, vector);
	adapter->injected.late_vectors = 0;
}

void injection_init(struct adapter *adapter)
{
	adapter->injected = (struct injection_state){
		.command_timer.expire = end_command_delay,
		.interrupt_timer.expire = send_late_interrupts,
	};
}

/* The EQs must have been stopped. */
void injection_reset(struct adapter *adapter)
{
	timer_stop(sched_of(adapter), &adapter->injected.command_timer);
	timer_stop(sched_of(adapter), &adapter->injected.interrupt_timer);
	injection_init(adapter);
}

enum command_fate injection_command(struct adapter *adapter, const char *kind)
{
	struct command_fault *fault = &adapter->injection.command;
	struct injection_state *state = &adapter->injected;
	enum command_fate fate = fault->fate;

	if (state->command_timer.armed)
		return FATE_DELAY;
	if (state->command_is_late) {
		state->command_is_late = false;
		return FATE_NONE;
	}
	if (!fate || (fault->kind ? strcmp(kind, fault->kind) != 0 :
				    !strcmp(kind, COMMAND_HEARTBEAT)))
		return FATE_NONE;
	if (fault->countdown > 1) {
		fault->countdown--;
		return FATE_NONE;
	}
	if (fault->once)
		fault->fate = FATE_NONE;
	adapter->counters[COUNT_FAULTS_INJECTED]++;
	if (fate == FATE_DELAY)
		timer_start(sched_of(adapter), &state->command_timer,
			    fault->delay);
	return fate;
}

void injection_interrupt(struct adapter *adapter, unsigned int vector)
{
	struct injection *injection = &adapter->injection;
	struct injection_state *state = &adapter->injected;

	if (injection->interrupts_to_lose) {
		injection->interrupts_to_lose--;
		adapter->counters[COUNT_FAULTS_INJECTED]++;
		return;
	}
	if (!injection->event_delay)
		pci_interrupt(&adapter->pci, vector);
	if (!injection->event_delay && !injection->repeat_interrupts)
		return;
	adapter->counters[COUNT_FAULTS_INJECTED]++;
	state->late_vectors |= BIT(vector);
	if (!state->interrupt_timer.armed)
		timer_start(sched_of(adapter), &state->interrupt_timer,
			    injection->event_delay ?: REPEAT_DELAY);
}

/* From here on, functions return NULL or what they expected of their words. */

static const char *set_command_option(struct command_fault *fault,
				      const char *word)
{
	const char *kind = setting_value(word, "kind");
	const char *nth = setting_value(word, "nth");

	if (kind) {
		fault->kind = command_kind(kind);
		return fault->kind ?
			       NULL :
			       "a kind of command from the manual, such as create-qp";
	}
	fault->once = true;
	return nth && setting_number(nth, UINT32_MAX, &fault->countdown) ?
		       NULL :
		       "kind=NAME, or nth= and a number from 1";
}

static const char *disturb_commands(struct adapter *adapter,
				    const char *const *words, size_t count)
{
	const char *delay = setting_value(words[0], "delay"), *expected = NULL;
	struct command_fault fault = { FATE_DELAY };

	if (delay)
		expected = setting_time(delay, &fault.delay);
	else if (is_word(words[0], "fail"))
		fault.fate = FATE_FAIL;
	else if (is_word(words[0], "drop"))
		fault.fate = FATE_DROP;
	else
		expected = "fail, drop or delay=TIME";
	for (size_t i = 1; i < count && !expected; i++)
		expected = set_command_option(&fault, words[i]);
	if (!expected)
		adapter->injection.command = fault;
	return expected;
}

static const char *disturb_interrupts(struct adapter *adapter,
				      const char *const *words, size_t count)
{
	const char *number = setting_value(words[0], "lose");
	u64 to_lose = UINT64_MAX;

	if (is_word(words[0], "repeat"))
		adapter->injection.repeat_interrupts = true;
	else if (number ? setting_number(number, UINT32_MAX, &to_lose) :
			  is_word(words[0], "lose"))
		adapter->injection.interrupts_to_lose = to_lose;
	else
		return "lose, lose=COUNT or repeat";
	return NULL;
}

static const char *delay_events(struct adapter *adapter,
				const char *const *words, size_t count)
{
	const char *delay = setting_value(words[0], "delay");

	return delay ? setting_time(delay, &adapter->injection.event_delay) :
		       "delay=TIME";
}

/* A CQ that might run over is spared: that is another fault. */
static void spoil_cq(const struct qp *qp, const struct work_queue *wq,
		     enum tern_queue_type queue)
{
	u32 counter = qp->srq && queue == TERN_QUEUE_RECV ?
			      FAR_AWAY :
			      (u16)(wq->ci + FAR_AWAY);
	const u32 fields[][3] = {
		{ FIELD_PREP(TERN_CQE_QUEUE, queue), wq->ci, NO_SUCH_NUMBER },
		{ FIELD_PREP(TERN_CQE_QUEUE, queue), counter, qp->qpn },
		{ ~TERN_CQE_OWNER & UINT32_MAX, UINT32_MAX, UINT32_MAX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		struct tern_cqe entry = {
			.header = htobe32(fields[i][0]),
			.counter = htobe32(fields[i][1]),
			.qpn = htobe32(fields[i][2]),
			.length = UINT32_MAX,
		};

		if (wq->cq && cq_is_roomy(wq->cq))
			cq_push(wq->cq, &entry, true);
	}
}

static void spoil_completions(struct adapter *adapter)
{
	struct qp *qp = qp_next(adapter, 0);

	for (int i = 0; qp && i < GARBAGE_QPS; i++) {
		spoil_cq(qp, &qp->sq, TERN_QUEUE_SEND);
		spoil_cq(qp, &qp->rq, TERN_QUEUE_RECV);
		qp = qp_next(adapter, qp->qpn + 1);
	}
	cq_push(&adapter->command_cq,
		&(struct tern_cqe){ .counter = htobe32(1) }, false);
}

static void spoil_events(struct adapter *adapter)
{
	struct event *events = adapter->injected.garbage;
	const struct qp *qp = qp_next(adapter, 0);

	eq_post(&adapter->aeq, &events[0], TERN_AEQE_TYPE, qp ? qp->qpn : 0);
	eq_post(&adapter->aeq, &events[1],
		FIELD_PREP(TERN_AEQE_TYPE, TERN_EVENT_CQ_ERROR), UINT32_MAX);
	eq_post(&adapter->eqs[1], &events[2], NO_SUCH_NUMBER, UINT32_MAX);
}

static const char *write_garbage(struct adapter *adapter,
				 const char *const *words, size_t count)
{
	bool events = is_word(words[0], "events");

	if (!events && !is_word(words[0], "completions"))
		return "completions or events";
	if (!adapter->objects)
		return "an adapter that is running";
	(events ? spoil_events : spoil_completions)(adapter);
	return NULL;
}

static const char *fail_qp(struct adapter *adapter, const char *const *words,
			   size_t count)
{
	struct qp *qp = NULL;
	u64 qpn;

	if (setting_number(words[0], UINT32_MAX, &qpn))
		qp = qp_find(adapter, qpn);
	if (!qp)
		return "the number of a QP that 'ternctl qps' lists";
	qp_fail(qp, TERN_EVENT_QP_FATAL);
	return NULL;
}

static const char *fail_cq(struct adapter *adapter, const char *const *words,
			   size_t count)
{
	struct cq *cq = NULL;
	u64 cqn;

	if (adapter->objects && setting_number(words[0], UINT32_MAX, &cqn))
		cq = cq_find(adapter, cqn);
	if (!cq)
		return "the number of a CQ that 'ternctl qps' lists";
	cq_fail(cq);
	return NULL;
}

static const char *freeze(struct adapter *adapter, const char *const *words,
			  size_t count)
{
	adapter_freeze(adapter);
	return NULL;
}

static const char *vanish(struct adapter *adapter, const char *const *words,
			  size_t count)
{
	adapter_reset(adapter);
	adapter->injection.vanished = true;
	return NULL;
}

static const char *clear(struct adapter *adapter, const char *const *words,
			 size_t count)
{
	adapter->injection = (struct injection){};
	return NULL;
}

const char *injection_request(struct adapter *adapter, const char *const *words,
			      size_t count)
{
	static const struct {
		const char *name;
		const char *(*run)(struct adapter *adapter,
				   const char *const *words, size_t count);
		size_t least, most; /* further words */
	} faults[] = {
		{ "command", disturb_commands, 1, 3 },
		{ "interrupts", disturb_interrupts, 1, 1 },
		{ "events", delay_events, 1, 1 },
		{ "garbage", write_garbage, 1, 1 },
		{ "qp", fail_qp, 1, 1 },
		{ "cq", fail_cq, 1, 1 },
		{ "freeze", freeze },
		{ "vanish", vanish },
		{ "none", clear },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (is_word(words[0], faults[i].name) &&
		    count > faults[i].least && count <= faults[i].most + 1)
			return faults[i].run(adapter, words + 1, count - 1);
	return "one of the forms in 'ternctl --help'";
}
