// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Any request on the control socket, while the guests are at work. */
#include <json-c/json.h>
#include <stdio.h>

#include "host/control.h"
#include "scene.h"

static const char *const vocabulary[] = {
	"adapters",    "qps",	     "counters",   "link",
	"impair",      "fault",	     "all",	   "a",
	"b",	       "up",	     "down",	   "none",
	"loss=",       "duplicate=", "reorder=",   "delay=",
	"command",     "fail",	     "drop",	   "kind=",
	"nth=",	       "create-qp",  "interrupts", "lose",
	"lose=",       "repeat",     "events",	   "garbage",
	"completions", "qp",	     "cq",	   "freeze",
	"vanish",      "ms",	     "add",	   "c=52:54:00:00:00:",
	"5254.0000.",  "remove",
};

static void compose(FILE *text)
{
	fprintf(text, "{\"cursor\": %llu, \"words\": [\"",
		(unsigned long long)take(take(1) % 9));
	for (int i = take(1) % 20; i; i--) {
		u8 choice = take(1);

		if (choice % 64 < ARRAY_SIZE(vocabulary))
			fputs(vocabulary[choice % 64], text);
		else if (choice % 2)
			fprintf(text, "%d", (int)take(1));
		else
			fputc(take(1), text);
		if (choice < 192 && i > 1)
			fputs("\", \"", text);
	}
	fputs("\"]}", text);
}

void step(void)
{
	char request[1024];
	size_t length = take(1);
	struct json_object *reply;

	post_something(&scene.own, take(1));
	if (length < 192) {
		FILE *text = fmemopen(request, sizeof(request), "w");

		compose(text);
		length = ftell(text);
		fclose(text);
	} else {
		length -= 192;
		take_bytes(request, length);
	}
	reply = control_handle(&fabric, NULL, request, length);
	assert_non_null(json_object_object_get(reply, "rows"));
	json_object_put(reply);
}
