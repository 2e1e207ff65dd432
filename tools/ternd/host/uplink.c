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
#include <sys/uio.h>
#include <unistd.h>

#include "host/uplink.h"

/* These are TUN_F_USO4 and TUN_F_USO6, which headers before Linux 6.2 lack. */
#define OFFLOADS (TUN_F_CSUM | 0x20 | 0x40)
#define PARTS(bundle, length)                                               \
	((struct iovec[]){ { &(bundle)->header, sizeof((bundle)->header) }, \
			   { (bundle)->bytes, length } })

/* A device that is down refuses frames, as a cable that is out would; the host counts them. */
static void write_bundle(struct uplink *uplink)
{
	struct bundle *bundle = &uplink->outgoing;

	task_cancel(&uplink->flush);
	bundle_seal(bundle);
	bundle->frames = 0;
	if (writev(uplink->watch.fd, PARTS(bundle, bundle->length), 2) < 0)
		return;
}

/* A QP sends less than a full bundle in one turn. */
static void flush(struct task *task)
{
	struct uplink *uplink = container_of(task, struct uplink, flush);

	if (uplink->growing)
		task_queue(uplink->sched, task);
	else
		write_bundle(uplink);
	uplink->growing = false;
}

static void deliver(struct switch_port *port, const u8 *frame, size_t length)
{
	struct uplink *uplink = container_of(port, struct uplink, port);

	while (!bundle_add(&uplink->outgoing, frame, length))
		write_bundle(uplink);
	uplink->growing = uplink->offloads && bundle_is_open(&uplink->outgoing);
	if (uplink->growing)
		task_queue(uplink->sched, &uplink->flush);
	else
		write_bundle(uplink);
}

static void readable(struct watch *watch, u32 events)
{
	struct uplink *uplink = container_of(watch, struct uplink, watch);
	struct bundle *bundle = &uplink->incoming;

	for (unsigned int frames = 0; frames < FRAMES_PER_TURN;) {
		ssize_t length = readv(watch->fd,
				       PARTS(bundle, sizeof(bundle->bytes)), 2);

		if (length >= (ssize_t)sizeof(bundle->header)) {
			bundle->length = MIN(length - sizeof(bundle->header),
					     sizeof(bundle->bytes));
			frames += bundle_forward(bundle, uplink->ethernet,
						 &uplink->port);
			continue;
		}
		/* The guests go on without a device that was deleted. */
		if (errno != EAGAIN) {
			warn("the uplink %s has gone", uplink->name);
			uplink_close(uplink);
		}
		return;
	}
}

void uplink_open(struct uplink *uplink, struct fabric *fabric,
		 struct loop *loop, const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI |
					      IFF_VNET_HDR };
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
	if (ioctl(fd, TUNSETIFF, &request) ||
	    ioctl(fd, TUNSETVNETHDRSZ, &(int){ sizeof(struct virtio_net_hdr) }))
		err(EXIT_FAILURE, "cannot use %s as a TAP device", name);

	*uplink = (struct uplink){
		.name = name,
		.ethernet = &fabric->network.ethernet,
		.port.deliver = deliver,
		.watch = { fd, readable },
		.sched = &fabric->sched,
		.offloads = !ioctl(fd, TUNSETOFFLOAD, OFFLOADS),
		.flush.run = flush,
	};
	switch_add(uplink->ethernet, &uplink->port);
	loop_add(loop, &uplink->watch, EPOLLIN);
}

/* The device would keep its offloads for a next user that cannot handle them. */
void uplink_close(struct uplink *uplink)
{
	if (!uplink->port.deliver)
		return;
	uplink->port.deliver = NULL;
	task_cancel(&uplink->flush);
	ioctl(uplink->watch.fd, TUNSETOFFLOAD, 0);
	close(uplink->watch.fd);
}
