/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Streams on the TCP of the host's kernel, which TCP_REPAIR starts midway. */
#ifndef TERND_HOST_KERNEL_TCP_H
#define TERND_HOST_KERNEL_TCP_H

#include "device/fabric.h"
#include "host/relay.h"
#include "transport/iwarp/tcp.h"

/* One adapter can have this many streams. */
#define MAX_STREAMS 16384

/**
 * struct kernel_tcp - The host kernel's TCP.
 * @ops: The operations by which the iWARP transport uses it.
 * @relay: Carries its segments to and from the switch.
 * @loop: The loop that watches its sockets.
 * @counts: The streams of each port.
 */
struct kernel_tcp {
	struct tcp ops;
	struct relay relay;
	struct loop *loop;
	unsigned int counts[NETWORK_MAX_PORTS];
};

/*
 * Give @fabric its TCP. The process must have one thread, and afterwards sees
 * nothing of the host's network. Return NULL, or what failed with errno.
 */
const char *kernel_tcp_open(struct kernel_tcp *tcp, struct fabric *fabric,
			    struct loop *loop);

#endif
