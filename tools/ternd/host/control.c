// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <json-c/json.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "device/adapter.h"
#include "host/control.h"
#include "host/fault_request.h"
#include "host/hotplug.h"
#include "verbs/qp.h"

#define MAX_WORDS 16
#define ROWS_PER_REPLY 1000

/**
 * struct call - One request, and its reply.
 * @fabric: The adapters.
 * @slots: Their sockets, or NULL.
 * @words: The words of the request.
 * @count: The number of @words.
 * @cursor: Where a listing continues: an adapter's number times 2^32, plus a
 *          QPN.
 * @reply: The reply.
 * @rows: The rows of the reply.
 * @row: The row that is being filled.
 */
struct call {
	struct fabric *fabric;
	struct slots *slots;
	const char *words[MAX_WORDS];
	size_t count;
	u64 cursor;
	struct json_object *reply, *rows, *row;
};

static void __attribute__((format(printf, 3, 4)))
add_text(struct json_object *object, const char *key, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	json_object_object_add(object, key, json_object_new_string(text));
}

#define refuse(call, ...) add_text((call)->reply, "error", __VA_ARGS__)

static void add_number(struct call *call, const char *key, u64 value)
{
	json_object_object_add(call->row, key, json_object_new_uint64(value));
}

static void add_fraction(struct call *call, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%g", value);
	json_object_object_add(call->row, key,
			       json_object_new_double_s(value, text));
}

static void start_row(struct call *call)
{
	call->row = json_object_new_object();
	json_object_array_add(call->rows, call->row);
}

static void add_row(struct call *call, const struct adapter *adapter)
{
	start_row(call);
	add_text(call->row, "adapter", "%s", adapter->name);
}

/* Listings. They return whether the next adapter is to follow. */

static bool has_room(struct call *call, const struct adapter *adapter, u32 qpn)
{
	if (json_object_array_length(call->rows) < ROWS_PER_REPLY)
		return true;
	json_object_object_add(
		call->reply, "cursor",
		json_object_new_uint64((u64)adapter->node.port.number << 32 |
				       qpn));
	return false;
}

static const char *adapter_state(const struct adapter *adapter)
{
	if (adapter->faults.rules.vanished)
		return "vanished";
	if (adapter->frozen)
		return "frozen";
	return adapter_is_running(adapter) ? "running" : "reset";
}

static bool list_adapter(struct call *call, struct adapter *adapter)
{
	const struct impairment *impairment =
		&adapter->node.port.link.impairment;
	const u8 *mac = adapter->node.port.mac;

	add_row(call, adapter);
	add_text(call->row, "mac", "%02x:%02x:%02x:%02x:%02x:%02x", mac[0],
		 mac[1], mac[2], mac[3], mac[4], mac[5]);
	add_text(call->row, "mode",
		 config_is_roce(&call->fabric->config) ? "roce" : "iwarp");
	add_text(call->row, "level",
		 call->fabric->config.extended ? "extended" : "base");
	add_text(call->row, "state", "%s", adapter_state(adapter));
	add_text(call->row, "link",
		 adapter->node.port.link.down ? "down" : "up");
	add_fraction(call, "loss", impairment->loss);
	add_fraction(call, "duplicate", impairment->duplicate);
	add_fraction(call, "reorder", impairment->reorder);
	add_number(call, "delay_us", impairment->delay / NSEC_PER_USEC);
	return true;
}

static bool list_qps(struct call *call, struct adapter *adapter)
{
	static const char *const states[] = { "RESET", "INIT", "RTR", "RTS",
					      "SQD",   "SQE",  "ERR" };

	u32 first = adapter->node.port.number == call->cursor >> 32 ?
			    call->cursor :
			    0;

	for (struct qp *qp = qp_next(engine_of(adapter), first); qp;
	     qp = qp_next(engine_of(adapter), qp->qpn + 1)) {
		if (!has_room(call, adapter, qp->qpn))
			return false;
		add_row(call, adapter);
		add_number(call, "qpn", qp->qpn);
		add_text(call->row, "type", "%s", qp->traits->name);
		add_text(call->row, "state", "%s", states[qp->state]);
		add_number(call, "peer_qpn", qp->dest_qpn);
		add_number(call, "send_cqn", qp->sq.cq ? qp->sq.cq->cqn : 0);
		add_number(call, "recv_cqn", qp->rq.cq ? qp->rq.cq->cqn : 0);
		add_number(call, "mtu", qp->mtu);
		add_number(call, "send_psn", qp_progress(qp).send_psn);
		add_number(call, "recv_psn", qp_progress(qp).recv_psn);
		add_number(call, "sq_slots", wq_outstanding(&qp->sq));
		add_number(call, "receives", wq_outstanding(&qp->rq));
		add_number(call, "in_flight", qp_progress(qp).in_flight);
	}
	return true;
}

static void add_counter(struct call *call, const struct adapter *adapter,
			const char *name, u64 value)
{
	add_row(call, adapter);
	add_text(call->row, "counter", "%s", name);
	add_number(call, "value", value);
}

static bool list_counters(struct call *call, struct adapter *adapter)
{
	add_counter(call, adapter, "tx_bytes",
		    adapter->node.engine.stats[TERN_STAT_TX_BYTES]);
	add_counter(call, adapter, "rx_bytes",
		    adapter->node.engine.stats[TERN_STAT_RX_BYTES]);
	for (int i = 0; i < COUNTERS; i++)
		add_counter(call, adapter, counter_names[i],
			    adapter->node.counters[i]);
	return true;
}

/* Guests' memory is shared, and so does not count. */
static void list_usage(struct call *call)
{
	FILE *status = fopen("/proc/self/statm", "re");
	unsigned long resident = 0, shared = 0;

	/* Memory that is free but still resident would hide later growth. */
	malloc_trim(0);
	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
	if (!status || fscanf(status, "%*u %lu %lu", &resident, &shared) != 2)
		refuse(call, "ternd cannot read its entry in /proc");
	if (status)
		fclose(status);
	start_row(call);
	add_number(call, "cpu_us", clock());
	add_number(call, "memory_kib",
		   (resident - shared) * getpagesize() / 1024);
}

/* Changes. They return false if they refuse, and then change nothing. */

static bool set_link(struct call *call, struct adapter *adapter)
{
	bool down = !strcasecmp(call->words[2], "down");

	if (!down && strcasecmp(call->words[2], "up") != 0) {
		refuse(call, "a link is 'up' or 'down', not '%s'",
		       call->words[2]);
		return false;
	}
	adapter->node.port.link.down = down;
	port_link_changed(&adapter->node.port);
	return true;
}

static bool impair(struct call *call, struct adapter *adapter)
{
	struct impairment impairment = adapter->node.port.link.impairment;

	for (size_t i = 2; i < call->count; i++) {
		const char *word = call->words[i], *expected = NULL;

		if (!strcasecmp(word, "none"))
			impairment = (struct impairment){};
		else
			expected = impairment_set(&impairment, word);
		if (expected) {
			refuse(call, "'%s' should have %s", word, expected);
			return false;
		}
	}
	adapter->node.port.link.impairment = impairment;
	port_link_changed(&adapter->node.port);
	return true;
}

static bool inject(struct call *call, struct adapter *adapter)
{
	const char *expected =
		fault_request(adapter, call->words + 2, call->count - 2);

	if (expected)
		refuse(call, "the fault '%s' needs %s", call->words[2],
		       expected);
	return !expected;
}

static bool remove_adapter(struct call *call, struct adapter *adapter)
{
	const char *reason = hotplug_remove(call->slots, adapter);

	if (reason)
		refuse(call, "cannot remove '%s': %s", adapter->name, reason);
	return !reason;
}

static void add_adapter(struct call *call)
{
	const char *reason =
		hotplug_add(call->fabric, call->slots, call->words[1]);

	if (reason)
		refuse(call, "cannot add '%.100s': %s", call->words[1], reason);
}

/**
 * struct verb - One of ternctl's commands.
 * @name: Its first word.
 * @min_words: The fewest words that it takes.
 * @max_words: The most words that it takes.
 * @run: Is called for each adapter that the request names.
 * @run_once: Is called instead, if the command concerns no adapter.
 */
static const struct verb {
	const char *name;
	size_t min_words, max_words;
	bool (*run)(struct call *call, struct adapter *adapter);
	void (*run_once)(struct call *call);
} verbs[] = {
	{ "adapters", 1, 2, list_adapter },
	{ "qps", 1, 2, list_qps },
	{ "counters", 1, 2, list_counters },
	{ "link", 3, 3, set_link },
	{ "impair", 3, MAX_WORDS, impair },
	{ "fault", 3, MAX_WORDS, inject },
	{ "remove", 2, 2, remove_adapter },
	{ "add", 2, 2, .run_once = add_adapter },
	{ "usage", 1, 1, .run_once = list_usage },
};

static void run_verb(struct call *call, const struct verb *verb)
{
	const char *name = call->count > 1 ? call->words[1] : "all";
	bool all = !strcasecmp(name, "all"), found = false;

	for (u64 i = call->cursor >> 32; i < call->fabric->adapter_count; i++) {
		struct adapter *adapter = call->fabric->adapters[i];

		if (!*adapter->name ||
		    (!all && strcasecmp(name, adapter->name) != 0))
			continue;
		found = true;
		if (!has_room(call, adapter, 0) || !verb->run(call, adapter))
			return;
	}
	if (!found && !all)
		refuse(call, "there is no adapter '%s'", name);
}

static bool read_request(struct call *call, struct json_object *request)
{
	struct json_object *words = json_object_object_get(request, "words");

	if (!json_object_is_type(words, json_type_array))
		return false;
	call->cursor = json_object_get_uint64(
		json_object_object_get(request, "cursor"));
	call->count = json_object_array_length(words);
	if (!call->count || call->count > MAX_WORDS)
		return false;
	for (size_t i = 0; i < call->count; i++)
		call->words[i] =
			json_object_get_string(json_object_array_get_idx(words, i)) ?:
				"";
	return true;
}

static void answer(struct call *call, struct json_object *request)
{
	if (!read_request(call, request)) {
		refuse(call, "a request has from 1 to %d words", MAX_WORDS);
		return;
	}
	for (const struct verb *verb = verbs; verb < verbs + ARRAY_SIZE(verbs);
	     verb++) {
		if (strcasecmp(verb->name, call->words[0]) != 0)
			continue;
		if (call->count < verb->min_words ||
		    call->count > verb->max_words)
			refuse(call,
			       "wrong number of arguments for '%s'; see 'ternctl --help'",
			       verb->name);
		else if (verb->run_once)
			verb->run_once(call);
		else
			run_verb(call, verb);
		return;
	}
	refuse(call, "there is no command '%s'; see 'ternctl --help'",
	       call->words[0]);
}

struct json_object *control_handle(struct fabric *fabric, struct slots *slots,
				   const char *request, size_t length)
{
	struct json_tokener *parser = json_tokener_new();
	struct json_object *parsed =
		json_tokener_parse_ex(parser, request, length);
	struct call call = {
		.fabric = fabric,
		.slots = slots,
		.reply = json_object_new_object(),
		.rows = json_object_new_array(),
	};

	json_object_object_add(call.reply, "rows", call.rows);
	answer(&call, parsed);
	json_object_put(parsed);
	json_tokener_free(parser);
	return call.reply;
}
