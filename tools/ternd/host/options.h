/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* ternd's command line. */
#ifndef TERND_HOST_OPTIONS_H
#define TERND_HOST_OPTIONS_H

#include "device/fabric.h"

/**
 * struct options - The options that concern the process and not its adapters.
 * @dir: The folder of the sockets.
 * @pcap: The file in which to record frames, or NULL.
 * @uplink: The TAP device of the uplink, or NULL.
 * @threads: The threads that share long copies.
 */
struct options {
	const char *dir;
	const char *pcap, *uplink;
	unsigned int threads;
};

/* Adds the adapters to @fabric and sets it up. Exits on a wrong option. */
void options_parse(struct options *options, struct fabric *fabric, int argc,
		   char **argv);

#endif
