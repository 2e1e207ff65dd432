// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* tools/lab/guest/ask does the same, but takes 1.6 s on the debug kernel. */
#include <fcntl.h>
#include <resolv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "ask.h"
#include "harness.h"

const char *own_adapter(void)
{
	static char name[32];

	if (!getenv("LAB_GUEST"))
		skip("only the lab can inject faults");
	snprintf(name, sizeof(name), "guest%s", getenv("LAB_GUEST"));
	return name;
}

/* Returns the line that answers, from its status on. */
static char *exchange(const char *request)
{
	int lock = open("/run/lab/ask.lock", O_WRONLY | O_CREAT, 0644);
	static size_t room;
	static char *line;
	FILE *channel;
	char *rest;

	EXPECT(lock >= 0 && !flock(lock, LOCK_EX));
	channel = fopen("/run/lab/ask", "r+");
	EXPECT(channel);
	EXPECT(dprintf(fileno(channel), "%d %s\n", getpid(), request) > 0);
	do
		EXPECT(getline(&line, &room, channel) > 0);
	while (strtol(line, &rest, 10) != getpid());
	fclose(channel);
	close(lock);
	return rest;
}

char *ask_lab(const char *format, ...)
{
	char words[128], request[2 * sizeof(words)], *answer;
	static unsigned char output[1 << 16];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(words, sizeof(words), format, args) + 1;
	va_end(args);
	EXPECT(length <= (int)sizeof(words));
	for (int i = 0; i < length; i++)
		if (words[i] == ' ')
			words[i] = '\0';
	b64_ntop((unsigned char *)words, length, request, sizeof(request));
	if (strtol(exchange(request), &answer, 10))
		return NULL;
	length = b64_pton(answer, output, sizeof(output) - 1);
	EXPECT(length >= 0);
	output[length] = '\0';
	return (char *)output;
}

long ternd_counter(const char *name)
{
	const char *table = ask_lab("ternctl counters %s", own_adapter());
	char word[64];

	snprintf(word, sizeof(word), " %s ", name);
	table = table ? strstr(table, word) : NULL;
	EXPECT(table);
	return atol(table + strlen(word));
}
