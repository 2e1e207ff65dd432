// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* ternd's control client. ternd knows the commands; this shows the answers. */
#include <err.h>
#include <getopt.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host/control.h"

#define EXIT_USAGE 2
#define MAX_COLUMNS 16
#define MAX_REPLY (16U << 20)

static const char usage[] =
	"Usage: ternctl [--dir DIR] [--json] COMMAND\n"
	"Inspect and disturb a running ternd.\n"
	"\n"
	"  adapters [ADAPTER]          list adapters and their links\n"
	"  qps [ADAPTER]               list queue pairs\n"
	"  counters [ADAPTER]          list packets, retries and drops\n"
	"  usage                       show ternd's CPU time and its own memory\n"
	"  add NAME=MAC                add an adapter, and make its sockets\n"
	"  remove ADAPTER              remove one that no virtual machine uses\n"
	"  link ADAPTER up|down        pass or stop frames, in both directions\n"
	"  impair ADAPTER SETTING...   spoil the frames that it sends: loss=PERCENT,\n"
	"                              duplicate=PERCENT, reorder=PERCENT,\n"
	"                              delay=TIME (such as 10ms), or none\n"
	"  fault ADAPTER FAULT         make the adapter misbehave:\n"
	"    command fail|drop|delay=TIME [kind=NAME] [nth=N]\n"
	"    interrupts lose|lose=COUNT|repeat\n"
	"    events delay=TIME\n"
	"    garbage completions|events  write entries that cannot be right\n"
	"    qp NUMBER, cq NUMBER      put it in error\n"
	"    upgrade time=TIME         drop doorbells, and then read their records\n"
	"    freeze                    heed nothing but a reset\n"
	"    vanish                    read as all ones\n"
	"    none                      end the lasting faults\n"
	"\n"
	"ADAPTER is a name, or 'all'. DIR is ternd's --dir (default: .).\n";

static int connect_to(const char *dir)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if ((size_t)snprintf(address.sun_path, sizeof(address.sun_path),
			     "%s/%s", dir,
			     CONTROL_SOCKET) >= sizeof(address.sun_path))
		errx(EXIT_USAGE, "the path %s is too long for a socket", dir);
	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		err(EXIT_FAILURE, "no ternd answers at %s (see --dir)",
		    address.sun_path);
	return fd;
}

static bool receive(int server, void *bytes, size_t length)
{
	return recv(server, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

static struct json_object *ask(int server, struct json_object *request)
{
	const char *question = json_object_to_json_string(request);
	__be32 prefix = htobe32(strlen(question));
	struct json_object *reply;
	size_t length;
	char *text;

	send(server, &prefix, sizeof(prefix), MSG_NOSIGNAL);
	send(server, question, strlen(question), MSG_NOSIGNAL);
	if (!receive(server, &prefix, sizeof(prefix)))
		errx(EXIT_FAILURE, "ternd did not answer");
	length = MIN(be32toh(prefix), MAX_REPLY);
	text = calloc(1, length + 1);
	reply = text && receive(server, text, length) ?
			json_tokener_parse(text) :
			NULL;
	free(text);
	if (!json_object_is_type(json_object_object_get(reply, "rows"),
				 json_type_array))
		errx(EXIT_FAILURE, "ternd's answer makes no sense");
	return reply;
}

static struct json_object *fetch_rows(int server, char **words, int count)
{
	struct json_object *request = json_object_new_object();
	struct json_object *list = json_object_new_array();
	struct json_object *rows = json_object_new_array(), *cursor;

	for (int i = 0; i < count; i++)
		json_object_array_add(list, json_object_new_string(words[i]));
	json_object_object_add(request, "words", list);
	do {
		struct json_object *reply = ask(server, request);
		struct json_object *error =
			json_object_object_get(reply, "error");
		struct json_object *page =
			json_object_object_get(reply, "rows");

		if (error)
			errx(EXIT_USAGE, "%s", json_object_get_string(error));
		for (size_t i = 0; i < json_object_array_length(page); i++)
			json_object_array_add(
				rows, json_object_get(json_object_array_get_idx(
					      page, i)));
		cursor = json_object_get(
			json_object_object_get(reply, "cursor"));
		json_object_object_add(request, "cursor", cursor);
		json_object_put(reply);
	} while (cursor);
	json_object_put(request);
	return rows;
}

/* Widen the columns for one line, or print it. Line 0 is the heading. */
static void lay_out(struct json_object *rows, size_t line, int *widths,
		    bool print)
{
	struct json_object *row =
		json_object_array_get_idx(rows, line ? line - 1 : 0);
	int columns = MIN(json_object_object_length(row), MAX_COLUMNS);
	struct json_object_iterator at = json_object_iter_begin(row);

	for (int i = 0; i < columns; i++, json_object_iter_next(&at)) {
		const char *text =
			line ? json_object_get_string(
				       json_object_iter_peek_value(&at)) :
			       json_object_iter_peek_name(&at);

		if (!print)
			widths[i] = MAX(widths[i], (int)strlen(text));
		else if (i < columns - 1)
			printf("%-*s  ", widths[i], text);
		else
			puts(text);
	}
}

static void print_table(struct json_object *rows)
{
	size_t count = json_object_array_length(rows);
	int widths[MAX_COLUMNS] = {};

	for (int print = 0; print < 2 && count; print++)
		for (size_t line = 0; line <= count; line++)
			lay_out(rows, line, widths, print);
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "dir", required_argument, NULL, 'd' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{},
	};
	struct json_object *rows;
	const char *dir = ".";
	bool json = false;
	int server, option;

	while ((option = getopt_long(argc, argv, "hV", known, NULL)) != -1) {
		switch (option) {
		case 'd':
			dir = optarg;
			break;
		case 'j':
			json = true;
			break;
		case 'h':
			return fputs(usage, stdout) < 0;
		case 'V':
			return puts("ternctl " TERN_VERSION) < 0;
		default:
			errx(EXIT_USAGE, "see 'ternctl --help'");
		}
	}
	if (optind == argc)
		errx(EXIT_USAGE, "no command was given; see 'ternctl --help'");

	server = connect_to(dir);
	rows = fetch_rows(server, argv + optind, argc - optind);
	close(server);
	if (json)
		puts(json_object_to_json_string_ext(rows,
						    JSON_C_TO_STRING_PRETTY));
	else
		print_table(rows);
	json_object_put(rows);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
