// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <stdint.h>

#include "base/setting.h"
#include "device/commands.h"
#include "device/garbage.h"
#include "device/upgrade.h"
#include "host/fault_request.h"
#include "verbs/qp_state.h"

/* These functions return NULL, or what they expected of their words. */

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
	struct command_fault fault = { COMMAND_DELAY };

	if (delay)
		expected = setting_time(delay, &fault.delay);
	else if (is_word(words[0], "fail"))
		fault.action = COMMAND_FAIL;
	else if (is_word(words[0], "drop"))
		fault.action = COMMAND_DROP;
	else
		expected = "fail, drop or delay=TIME";
	for (size_t i = 1; i < count && !expected; i++)
		expected = set_command_option(&fault, words[i]);
	if (!expected)
		adapter->faults.rules.command = fault;
	return expected;
}

static const char *disturb_interrupts(struct adapter *adapter,
				      const char *const *words, size_t count)
{
	const char *number = setting_value(words[0], "lose");
	u64 to_lose = UINT64_MAX;

	if (is_word(words[0], "repeat"))
		adapter->faults.rules.repeat_interrupts = true;
	else if (number ? setting_number(number, UINT32_MAX, &to_lose) :
			  is_word(words[0], "lose"))
		adapter->faults.rules.interrupts_to_lose = to_lose;
	else
		return "lose, lose=COUNT or repeat";
	return NULL;
}

static const char *delay_events(struct adapter *adapter,
				const char *const *words, size_t count)
{
	const char *delay = setting_value(words[0], "delay");

	return delay ? setting_time(delay, &adapter->faults.rules.event_delay) :
		       "delay=TIME";
}

static const char *write_garbage(struct adapter *adapter,
				 const char *const *words, size_t count)
{
	bool events = is_word(words[0], "events");

	if (!events && !is_word(words[0], "completions"))
		return "completions or events";
	if (!adapter_is_running(adapter))
		return "an adapter that is running";
	(events ? garbage_events : garbage_completions)(adapter);
	return NULL;
}

static const char *fail_qp(struct adapter *adapter, const char *const *words,
			   size_t count)
{
	struct qp *qp = NULL;
	u64 qpn;

	if (setting_number(words[0], UINT32_MAX, &qpn))
		qp = qp_find(engine_of(adapter), qpn);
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

	if (setting_number(words[0], UINT32_MAX, &cqn))
		cq = cq_find(engine_of(adapter), cqn);
	if (!cq)
		return "the number of a CQ that 'ternctl qps' lists";
	cq_fail(cq);
	return NULL;
}

static const char *upgrade(struct adapter *adapter, const char *const *words,
			   size_t count)
{
	const char *time = setting_value(words[0], "time");
	u64 duration = 0;
	const char *expected = time ? setting_time(time, &duration) :
				      "time=TIME";

	if (!expected && !adapter_is_running(adapter))
		expected = "an adapter that is running";
	if (!expected)
		upgrade_start(adapter, duration);
	return expected;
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
	adapter->faults.rules.vanished = true;
	return NULL;
}

static const char *clear(struct adapter *adapter, const char *const *words,
			 size_t count)
{
	adapter->faults.rules = (struct fault_rules){};
	return NULL;
}

const char *fault_request(struct adapter *adapter, const char *const *words,
			  size_t count)
{
	static const struct {
		const char *name;
		const char *(*run)(struct adapter *adapter,
				   const char *const *words, size_t count);
		size_t least, most; /* These count the further words. */
	} faults[] = {
		{ "command", disturb_commands, 1, 3 },
		{ "interrupts", disturb_interrupts, 1, 1 },
		{ "events", delay_events, 1, 1 },
		{ "garbage", write_garbage, 1, 1 },
		{ "qp", fail_qp, 1, 1 },
		{ "cq", fail_cq, 1, 1 },
		{ "upgrade", upgrade, 1, 1 },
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
