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

/**
 * struct bundle - Frames that cross the TAP device together.
 * @length: The length of @bytes.
 * @frames: The frames that it holds.
 * @icrc_length: The length of the frames for which @icrc_changes holds.
 * @icrc_changes: What the Nth IPv4 identification changes in an ICRC.
 * @header: The start of what the TAP device reads and writes.
 * @bytes: The headers of the first frame, and the payloads of all.
 */
struct bundle {
	size_t length;
	unsigned int frames;
	size_t icrc_length;
	__le32 icrc_changes[BUNDLE_MAX_FRAMES];

	struct virtio_net_hdr header;
	u8 bytes[SWITCH_MAX_FRAME];
};

/*
 * An empty bundle takes any frame. Any other takes only RoCEv2 packets that
 * match its first.
 */
bool bundle_add(struct bundle *bundle, const u8 *frame, size_t length);
/* Return whether more frames could join the bundle. */
bool bundle_is_open(const struct bundle *bundle);
/* Make the bundle fit to be written. */
void bundle_seal(struct bundle *bundle);
/* Forward the frames of a bundle that was read, and return their number. */
unsigned int bundle_forward(struct bundle *bundle, struct ethernet_switch *sw,
			    struct switch_port *from);

#endif
