// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * frame_rate TAP TAP: one process writes frames as long as RoCEv2's at an MTU
 * of 4096, and another reads them. Prints the payload that arrives, in MiB/s.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common.h"

#define PAYLOAD 4096
#define HEADERS 58
#define SECONDS 2

static int open_tap(const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd = open("/dev/net/tun", O_RDWR);

	memccpy(request.ifr_name, name, 0, sizeof(request.ifr_name) - 1);
	if (fd < 0 || ioctl(fd, TUNSETIFF, &request))
		err(EXIT_FAILURE, "%s", name);
	return fd;
}

int main(int argc, char **argv)
{
	/* The frame has local addresses, and the EtherType for experiments. */
	char frame[HEADERS + PAYLOAD] = "\2\0\0\0\0\2\2\0\0\0\0\1\x88\xb5";
	double start, frames = 0;
	int from, to;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: frame_rate TAP TAP");
	from = open_tap(argv[1]);
	to = open_tap(argv[2]);
	if (!fork()) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		while (write(from, frame, sizeof(frame)) > 0)
			;
		err(EXIT_FAILURE, "%s", argv[1]);
	}
	alarm(10 * SECONDS);
	while (read(to, frame, sizeof(frame)) != sizeof(frame))
		;
	for (start = seconds(); seconds() < start + SECONDS;)
		frames += read(to, frame, sizeof(frame)) == sizeof(frame);
	printf("%.0f\n", frames * PAYLOAD / SECONDS / (1 << 20));
	return 0;
}
