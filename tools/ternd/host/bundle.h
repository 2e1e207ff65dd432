/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * UDP segmentation offload: frames with equal headers cross the host's kernel
 * as one bundle, which is cut up again only where it has to be.
 */
#ifndef TERND_HOST_BUNDLE_H
#define TERND_HOST_BUNDLE_H

#include <linux/virtio_net.h>

#include "net/switch.h"

/* The kernel takes no more in one. */
#define BUNDLE_MAX_FRAMES 64

struct bundle {
	size_t length; /* of @bytes */
	unsigned int frames;
	/* What the Nth IPv4 identification changes in an ICRC, for frames of one length */
	size_t icrc_length;
	__le32 icrc_changes[BUNDLE_MAX_FRAMES];

	/* What a TAP device reads and writes */
	struct virtio_net_hdr header;
	u8 bytes[SWITCH_MAX_FRAME];
};

/* An empty bundle takes any frame, and others only more RoCEv2 packets of its kind. */
bool bundle_add(struct bundle *bundle, const u8 *frame, size_t length);
/* Whether more frames could join it */
bool bundle_is_open(const struct bundle *bundle);
/* Make it fit to be written. */
void bundle_seal(struct bundle *bundle);
/* Forward the frames of one that was read. Returns their number, at least 1. */
unsigned int bundle_forward(struct bundle *bundle, struct ethernet_switch *sw,
			    struct switch_port *from);

#endif
