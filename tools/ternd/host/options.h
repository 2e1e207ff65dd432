/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* ternd's command line. */
#ifndef TERND_HOST_OPTIONS_H
#define TERND_HOST_OPTIONS_H

#include "device/fabric.h"

struct options {
	const char *dir;
	const char *pcap, *uplink; /* or NULL */
	unsigned int threads;
};

/* Adds the adapters to @fabric and sets it up. Exits on a wrong option. */
void options_parse(struct options *options, struct fabric *fabric, int argc,
		   char **argv);

#endif
