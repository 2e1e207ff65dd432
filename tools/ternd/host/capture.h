/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Recording the switch's frames in a pcap file. */
#ifndef TERND_HOST_CAPTURE_H
#define TERND_HOST_CAPTURE_H

#include "device/fabric.h"

/**
 * struct capture - A pcap file that is being written.
 * @path: Its name.
 * @format: libpcap's description of it.
 * @file: The open file.
 * @sched: The scheduler that runs @flush.
 * @flush: Writes out what libpcap has buffered.
 */
struct capture {
	const char *path;
	struct pcap *format;
	struct pcap_dumper *file;
	struct sched *sched;
	struct task flush;
};

/* These end the process if the file cannot be written. */
void capture_open(struct capture *capture, struct fabric *fabric,
		  const char *path);
void capture_close(struct capture *capture);

#endif
