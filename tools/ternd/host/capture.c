// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <pcap/pcap.h>
#include <stdlib.h>

#include "host/capture.h"

static void flush(struct task *task)
{
	struct capture *capture = container_of(task, struct capture, flush);

	if (pcap_dump_flush(capture->file) ||
	    ferror(pcap_dump_file(capture->file)))
		err(EXIT_FAILURE, "cannot write %s", capture->path);
}

static void record(void *context, const u8 *frame, size_t length)
{
	struct pcap_pkthdr header = { .caplen = length, .len = length };
	struct capture *capture = context;

	gettimeofday(&header.ts, NULL);
	pcap_dump((u_char *)capture->file, &header, frame);
	task_queue(capture->sched, &capture->flush);
}

void capture_open(struct capture *capture, struct fabric *fabric,
		  const char *path)
{
	*capture = (struct capture){
		.path = path,
		.format = pcap_open_dead(DLT_EN10MB, SWITCH_MAX_FRAME),
		.sched = &fabric->sched,
		.flush.run = flush,
	};
	if (capture->format)
		capture->file = pcap_dump_open(capture->format, path);
	if (!capture->file)
		err(EXIT_FAILURE, "cannot write %s", path);
	fabric->network.ethernet.monitor = record;
	fabric->network.ethernet.monitor_context = capture;
	task_queue(capture->sched, &capture->flush);
}

void capture_close(struct capture *capture)
{
	if (!capture->file)
		return;
	flush(&capture->flush);
	pcap_dump_close(capture->file);
	pcap_close(capture->format);
}
