// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "host/capture.h"
#include "host/control_socket.h"
#include "host/kernel_tcp.h"
#include "host/options.h"
#include "host/uplink.h"

static struct fabric fabric;
static struct slots slots;
static struct control_socket control;
static struct capture capture;
static struct uplink uplink;
static struct kernel_tcp tcp;

/* Each adapter holds its sockets and an eventfd for each vector. */
static void allow_many_files(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

/* Return false if it fails, and the options cannot do without it. */
static bool start_tcp(const struct options *options, struct loop *loop)
{
	const char *failure;

	if (fabric.config.protocol != TERN_PROTOCOL_IWARP ||
	    !fabric.config.extended)
		return true;
	failure = kernel_tcp_open(&tcp, &fabric, loop);
	if (failure)
		warn("iWARP has no wire until unprivileged user namespaces are allowed: %s",
		     failure);
	return !failure || !(fabric.config.wire_only || options->uplink);
}

int main(int argc, char **argv)
{
	struct options options;
	struct loop loop;
	bool ok;

	fabric_init(&fabric, TERN_PROTOCOL_ROCE, ETH_DATA_LEN);
	options_parse(&options, &fabric, argc, argv);
	allow_many_files();
	umask(0077);
	loop_init(&loop, &fabric.sched);
	if (options.uplink)
		uplink_open(&uplink, &fabric, &loop, options.uplink);
	if (options.pcap)
		capture_open(&capture, &fabric, options.pcap);

	slots.loop = &loop;
	slots.dir = options.dir;
	ok = control_socket_open(&control, &fabric, &slots) &&
	     slots_open(&slots, &fabric) && start_tcp(&options, &loop);
	if (ok) {
		/* Only now is it settled what the adapters offer. */
		for (unsigned int i = 0; i < fabric.adapter_count; i++)
			adapter_reset_function(fabric.adapters[i]);
		copier_start(&fabric.engines.copier, options.threads - 1);
		puts("ready");
		fflush(stdout);
		loop_run(&loop);
	}
	slots_close(&slots, &fabric);
	control_socket_close(&control);
	uplink_close(&uplink);
	capture_close(&capture);
	fabric_destroy(&fabric);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
