// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "uplink.h"

#define FRAMES_PER_TURN 64

/* A device that is down refuses frames, as a cable that is out would; the host counts them. */
static void deliver(struct port *port, const u8 *frame, size_t length)
{
	struct uplink *uplink = container_of(port, struct uplink, port);

	if (write(uplink->watch.fd, frame, length) < 0)
		return;
}

static void readable(struct watch *watch, u32 events)
{
	struct uplink *uplink = container_of(watch, struct uplink, watch);
	u8 frame[SWITCH_MAX_FRAME];

	for (int i = 0; i < FRAMES_PER_TURN; i++) {
		ssize_t length = read(watch->fd, frame, sizeof(frame));

		if (length >= 0) {
			switch_forward(uplink->ethernet, &uplink->port, frame,
				       length);
			continue;
		}
		/* The guests go on without a device that was deleted. */
		if (errno != EAGAIN) {
			warn("the uplink %s has gone", uplink->name);
			uplink->port.deliver = NULL;
			close(watch->fd);
		}
		return;
	}
}

void uplink_open(struct uplink *uplink, struct fabric *fabric,
		 struct loop *loop, const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int fd;

	/* Asked for a name that is not there, the kernel would make one up. */
	if (!if_nametoindex(name))
		errx(EXIT_FAILURE,
		     "there is no device '%s'; make one with 'ip tuntap add NAME mode tap user USER'",
		     name);
	memccpy(request.ifr_name, name, 0, sizeof(request.ifr_name));
	fd = open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot open /dev/net/tun");
	if (ioctl(fd, TUNSETIFF, &request))
		err(EXIT_FAILURE, "cannot use %s as a TAP device", name);

	*uplink = (struct uplink){
		.name = name,
		.ethernet = &fabric->ethernet,
		.port.deliver = deliver,
		.watch = { fd, readable },
	};
	switch_add(uplink->ethernet, &uplink->port);
	loop_add(loop, &uplink->watch, EPOLLIN);
}
